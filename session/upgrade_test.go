package session_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/setup"
)

// released returns one folder of the project that the last release of format 1 wrote.
func released(t *testing.T, folder string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/format1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := make(map[string]string)
	for _, file := range archive.Files {
		if name, found := strings.CutPrefix(file.Name, folder+"/"); found {
			files[name] = string(file.Data)
		}
	}
	return files
}

// oldProject returns that project as it was left, with a session in flight.
func oldProject(t *testing.T) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir(), env: testbin.Env(t, t.TempDir())}
	p.git("init", "-q")
	for name, content := range released(t, "committed") {
		p.write(name, content)
	}
	p.commit()
	oldHead, head := strings.TrimSpace(released(t, "said")["head"]), p.git("rev-parse", "HEAD")
	for name, content := range released(t, "edited") {
		p.write(name, strings.ReplaceAll(content, oldHead, head))
	}
	return p
}

// readsAsReleased compares look and the board with what the released binary printed.
func (p *project) readsAsReleased() {
	p.t.Helper()
	said := released(p.t, "said")
	if got := p.succeed("look"); got != said["look"] {
		p.t.Errorf("look says:\n%swant:\n%s", got, said["look"])
	}
	// The released board called the merged section ready, though its start said that it was blocked.
	board := strings.NewReplacer("Ready (2)", "Ready (1)", "Blocked (2)", "Blocked (3)",
		"merged  merged", "merged  blocked: Right blocker  merged").Replace(said["board"])
	got := p.succeed("board")
	if !slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(board))) {
		p.t.Errorf("the board says:\n%swant, in any order:\n%s", got, board)
	}
}

func (p *project) resumesAsReleased() {
	p.t.Helper()
	for _, slug := range []string{"paused", "parked", "merged", "shared"} {
		p.says(released(p.t, "said")["start-"+slug], "start", slug)
	}
}

func TestFormat1_ReadsTheSameBeforeAndAfterTheUpgrade(t *testing.T) {
	for name, upgrade := range map[string]bool{"before": false, "after": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := oldProject(t)
			if upgrade {
				p.succeed("init", "--upgrade")
			}
			p.succeed("verifystrict")
			p.readsAsReleased()
			p.resumesAsReleased()

			// The session in flight is still judged from its start, where its file was missing.
			p.says("Next: Typed by hand", "start", "flight")
			p.replace(layout.CardFile("flight"), "[ ] Build flight\n- [ ] Try", "[x] Build flight\n- [x] Try")
			p.says(`"proof": "proved"`, "close", "--format", "json")
		})
	}
}

func TestUpgrade_KeepsWhatIsTheUsersAndRewritesNoRecord(t *testing.T) {
	t.Parallel()
	p := oldProject(t)
	before := p.tracked()
	if p.says("would write", "init", "--upgrade", "--dry-run"); !maps.Equal(before, p.tracked()) {
		t.Error("the dry run wrote")
	}
	p.succeed("init", "--upgrade")
	after := p.tracked()
	for name, content := range before {
		role, slug := layout.RoleOf(name)
		kept := slices.Contains([]layout.Role{layout.CloseRole, layout.CardRole, layout.DecisionRole}, role)
		if (kept || slug == "coldstart-close") && after[name] != content {
			t.Errorf("%s was rewritten", name)
		}
	}
	for _, capability := range library.Capabilities() {
		name := layout.SkillFile(capability.Name)
		if capability.Name == "go" && after[name] != string(capability.Content) {
			t.Errorf("%s was not refreshed", name)
		}
	}
	tree := p.load()
	if len(tree.Notes) != 1 || !strings.Contains(after[tree.Notes[0].Path], "[the design](../../docs/design.md)") {
		t.Errorf("the pointer's text did not become one note with a working link: %v", tree.Notes)
	}
	if len(tree.Rules) != len(library.Rules()) || tree.Pointer.Mode != record.Build {
		t.Errorf("%d rules, and the mode is %s", len(tree.Rules), tree.Pointer.Mode)
	}
	if p.says("already set up", "init", "--upgrade"); !maps.Equal(after, p.tracked()) {
		t.Error("a second upgrade wrote")
	}
	p.commit()
	if tracked := p.git("ls-files", layout.PointerFile, layout.SectionsMap, layout.DecisionsMap); tracked != "" {
		t.Errorf("git still tracks %s", tracked)
	}
}

func TestUpgrade_StoppedAtAnyWriteIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	// New records have random names, so they are counted by folder.
	summary := func(p *project) map[string]int {
		counts := map[string]int{p.git("ls-files", layout.PointerFile, layout.SectionsMap): 1, p.succeed("look"): 1}
		for name, content := range p.tracked() {
			if role, slug := layout.RoleOf(name); role == layout.CloseRole {
				counts[slug]++
			} else if role != layout.PointerRole {
				counts[name+content]++
			}
		}
		return counts
	}
	whole := oldProject(t)
	whole.succeed("init", "--upgrade")
	want := summary(whole)
	for n := 0; ; n++ {
		p := oldProject(t)
		root := p.open()
		failAt(root, n)
		_, err := setup.Init(t.Context(), root, setup.InitOptions{Upgrade: true})
		if err == nil && n >= 10 {
			return
		} else if err == nil || !errors.Is(err, errInjected) && !strings.Contains(err.Error(), errInjected.Error()) {
			t.Fatalf("write %d: got %v", n, err)
		}
		if p.succeed("init", "--upgrade"); !maps.Equal(summary(p), want) {
			t.Fatalf("write %d: the second upgrade ended differently:\n%s", n, p.git("status", "--short", "-uall"))
		}
		p.succeed("verify")
	}
}

func TestUpgrade_ReachesTeammatesAndEarlierBranches(t *testing.T) {
	t.Parallel()
	p := oldProject(t)
	teammate, branch := p.clone(), p.clone()
	branch.git("switch", "-qc", "earlier")
	for name, content := range released(t, "branch") {
		branch.write(name, content)
	}
	branch.commit()
	// The upgrade files the handoff that the branch has since replaced.
	p.git("restore", layout.PointerFile)
	p.succeed("init", "--upgrade")
	p.commit()

	teammate.git("pull", "-q")
	teammate.succeed("verifystrict")
	teammate.says(released(t, "said")["start-shared"], "look")
	teammate.resumesAsReleased()

	// Git stops at the pointer and the map, which one side changed and the other removed.
	branch.tryGit("pull", "-q", "--no-rebase", "origin", "main")
	branch.says("Git no longer tracks", "init", "--upgrade")
	branch.commit()
	p.git("pull", "-q", "--ff-only", branch.dir, "earlier")
	for _, checkout := range []*project{branch, p} {
		checkout.succeed("verifystrict")
		if said := checkout.succeed("look"); !strings.HasSuffix(said, "Next: On the branch\nRead: only the card\n") {
			t.Errorf("the branch's handoff did not replace the earlier one:\n%s", said)
		}
	}
	if notes := p.load().Notes; len(notes) != 1 {
		t.Errorf("the pointer's text is in %d notes", len(notes))
	}
}
