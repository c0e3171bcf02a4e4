package classes

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/checktest"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

func TestMain(m *testing.M) {
	checks.ServeChild(Roster)
	os.Exit(m.Run())
}

// judgeOnly returns the result of one class.
func judgeOnly(t *testing.T, dir, name string) checks.Result {
	t.Helper()
	r := checks.Verify(t.Context(), dir, Roster, checks.Options{Only: []string{name}})
	if r.Exit == 2 {
		t.Fatal(checktest.Summary(r))
	}
	return r.Classes[slices.IndexFunc(r.Classes, func(class checks.Result) bool { return class.Name == name })]
}

// gist returns a result's findings or, if it has none, its notes.
func gist(result checks.Result) string {
	var lines []string
	for _, f := range result.Findings {
		name := strings.TrimPrefix(f.Path, layout.Dir+"/")
		lines = append(lines, fmt.Sprintf("%s %s:%d: %s%s", f.Severity, name, f.Line, f.Message, f.Detail))
	}
	if lines == nil {
		return "ok: " + strings.Join(result.Notes, "; ")
	}
	return strings.Join(lines, "\n")
}

func needing(slugs ...string) string {
	return "---\nneeds: [" + strings.Join(slugs, ", ") + "]\n---\n# T\n"
}

func TestClasses(t *testing.T) {
	const (
		done      = testSession + "Status: done\n"
		otherCard = layout.SectionsDir + "/b/PLAN.md"
		closeFile = layout.SectionsDir + "/a/closes/1.json"
	)
	pointer := func(header string) string { return "---\n" + header + "\n---\n" }
	closed := func(outcome string, session int) string {
		return fmt.Sprintf(`{"format": 1, "outcome": %q, "session": %d, "commands": [{"run": "true"}], "receipt": {}}`,
			outcome, session)
	}
	for _, test := range []struct {
		class string
		files hermetic.Files
		want  string // how the gist begins
	}{
		{"pointer-shape", hermetic.Files{layout.PointerFile: ""}, "error PROGRESS.md:1: the file has no front matter"},
		{
			"pointer-target",
			hermetic.Files{layout.PointerFile: pointer("mode: idle")},
			"ok: the pointer names no open session",
		},
		{
			"pointer-target",
			hermetic.Files{layout.PointerFile: pointer("section: A")},
			`error PROGRESS.md:2: there is no section "A"; did you mean "a"?`,
		},
		{
			"pointer-target",
			hermetic.Files{layout.PointerFile: pointer("section: a\nsession: 7")},
			"ok: the pointer names no open session",
		},
		{
			"pointer-target",
			hermetic.Files{
				layout.PointerFile: pointer("section: a\nsession: 1"), testCard: done + "## Session 2: Two\n",
			},
			"ok: the pointer names no open session",
		},
		{"pointer-target", hermetic.Files{testCard: "# Stub\n"}, "ok: the pointer names no open session"},
		{
			"card-shape",
			hermetic.Files{otherCard: testSession + "### Checks\n- `make` passes\n"},
			"ok: 2 cards checked; " + otherCard + ":5 must be mended before its session",
		},
		{
			"card-shape",
			hermetic.Files{layout.SectionsDir + "/b/notes.md": ""},
			"error sections/b/PLAN.md:0: the file is missing",
		},
		{
			"card-paths",
			hermetic.Files{testCard: testSession + "### Read\n- `gone.go`\n"},
			"ok: 1 path checked; " + testCard + ":5 names gone.go, an application file",
		},
		{
			"card-paths",
			hermetic.Files{testCard: testSession +
				"### Read\n- `.coldstart/sections/*/PLAN.md`\n- https://example.com\n- `app/[id].tsx`\n"},
			"ok: 3 paths checked",
		},
		{
			"card-paths",
			hermetic.Files{testCard: testSession + "### Read\n- `.coldstart/core.md`\n### Changes\n- `**`\n"},
			"error sections/a/PLAN.md:5: \".coldstart/core.md\" does not exist",
		},
		{
			"card-paths",
			hermetic.Files{testCard: testSession +
				"### Changes\n- `.coldstart/n.md`\n## Session 2: T\n### Read\n- `.coldstart/n.md`\n"},
			"ok: ",
		},
		{
			"card-paths",
			hermetic.Files{testCard: testSession + "### Changes\n- `src/{a,b`\n"},
			`error sections/a/PLAN.md:5: "src/{a,b" is not a path or glob`,
		},
		{
			"card-paths",
			hermetic.Files{testCard: testSession + "### Changes\n- `" + strings.Repeat("{a}", 9) + "`\n"},
			`error sections/a/PLAN.md:5: the glob`,
		},
		{"card-paths", hermetic.Files{testCard: done + "### Read\n- `/etc/hosts`\n"}, "ok: 0 paths"},
		{
			"one-goal",
			hermetic.Files{testCard: "# A\n## Session 1: One\nGoal: Read and write.\nOne job: one format\n"},
			"ok: ",
		},
		{"one-goal", hermetic.Files{otherCard: "# B\n## Session 1: One\nGoal: Read and write.\n"}, "ok: "},
		{
			"one-goal",
			hermetic.Files{testCard: hermetic.Gone},
			`error PROGRESS.md:2: not judged, because there is no section "a"`,
		},
		{
			"one-goal",
			hermetic.Files{layout.PointerFile: pointer("section: b")},
			`error PROGRESS.md:2: not judged, because there is no section "b"`,
		},
		{
			"card-shape",
			hermetic.Files{layout.PointerFile: "", testCard: testSession + "### Checks\n- `make` passes\n"},
			"error PROGRESS.md:1: not judged",
		},
		{
			"conflict-markers",
			hermetic.Files{layout.ConfigFile: harnessConfig, layout.RegistryFile: hermetic.Gone},
			"error registry.tsv:0: not judged",
		},
		{
			"text-encoding",
			hermetic.Files{layout.ConfigFile: harnessConfig, layout.RegistryFile: hermetic.Gone},
			"error registry.tsv:0: not judged",
		},
		{
			"links",
			hermetic.Files{layout.RegistryFile: "**\tasset\tAll\n", ".coldstart/n.md": "[a](gone)"},
			"ok: 0 relative links checked; 1 Markdown file of the kind asset not read",
		},
		{"done-evidence", hermetic.Files{testCard: done, closeFile: closed("done", 1)}, "ok: 1 done session checked"},
		{
			"done-evidence",
			hermetic.Files{testCard: done, closeFile: closed("imported", 1)},
			"ok: 1 done session checked; 1 session imported",
		},
		{
			"done-evidence",
			hermetic.Files{testCard: done, closeFile: closed("done", 2)},
			"warning sections/a/PLAN.md:4: session 1 is marked done",
		},
		{
			"done-evidence",
			hermetic.Files{testCard: done, closeFile: closed("paused", 1)},
			"warning sections/a/PLAN.md:4: session 1 is marked done",
		},
		{
			"section-order",
			hermetic.Files{testCard: needing("b"), otherCard: needing("a")},
			"error sections/b/PLAN.md:2: needs forms a cycle: b → a → b",
		},
	} {
		if got := gist(judgeOnly(t, checktest.Project(t, test.files), test.class)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s on %q:\n got %s\nwant %s", test.class, test.files, got, test.want)
		}
	}
}

func TestClasses_FailOnAFileThatTheyCouldNotJudge(t *testing.T) {
	const utf16 = "\xff\xfe#\x00"
	for name, dependents := range map[string]string{
		layout.RegistryFile: "registry-rows file-classified text-encoding conflict-markers",
		layout.PointerFile:  "text-encoding conflict-markers pointer-shape pointer-target one-goal links anchors",
		testCard: "text-encoding conflict-markers pointer-target card-shape card-paths one-goal " +
			"done-evidence section-order links anchors",
		testDecision: "text-encoding conflict-markers decision-shape decision-chain links anchors",
	} {
		r := checks.Verify(t.Context(), checktest.Project(t, hermetic.Files{name: utf16}), Roster, checks.Options{})
		if diff := cmp.Diff(strings.Fields(dependents), r.Named(checks.Failed)); diff != "" || r.Exit != 1 {
			t.Errorf("%s: exit %d; failed classes (-want +got):\n%s", name, r.Exit, diff)
		}
		for _, class := range r.Classes {
			if class.Status == checks.Failed && class.Findings[0].Path != name {
				t.Errorf("%s blames %s, not %s", class.Name, class.Findings[0].Path, name)
			}
		}
	}
}

func TestFileClassified_LeavesIgnoredFilesAlone(t *testing.T) {
	dir := checktest.Project(t, fileClassified().SelfTest.Clean, hermetic.Files{
		".gitignore": "*.log\n", ".coldstart/run.log": "", ".coldstart/.DS_Store": "", ".coldstart/stray.txt": "",
	})
	checktest.CommitAll(t, dir)
	const want = "error stray.txt:0: no row of the registry matches this file"
	if got := gist(judgeOnly(t, dir, "file-classified")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPortableNames(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems cannot hold these names")
	}
	files := hermetic.Files{}
	for _, name := range []string{
		"Core.md", "Docs/a", "docs/b", "docs/c", "caf\u00e9", "cafe\u0301", "aux.txt",
		"what?", "dir./x", "größe notes.txt", "\xff",
	} {
		files[layout.Dir+"/"+name] = ""
	}
	dir := checktest.Project(t, files)
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, layout.Dir, "out")); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range judgeOnly(t, dir, "portable-names").Findings {
		got = append(got, strings.TrimPrefix(f.Path, layout.Dir+"/"))
	}
	diff := cmp.Diff([]string{"Core.md", "aux.txt", "caf\u00e9", "dir.", "docs", "out", "what?", "\xff"}, got)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMapDrift_ShowsADiffAndOrphans(t *testing.T) {
	dir := checktest.Project(t)
	generated, err := os.ReadFile(filepath.Join(dir, layout.RootMap))
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		layout.RootMap:                   string(generated) + "by hand\n",
		layout.SectionsDir + "/a/MAP.md": string(generated),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := gist(judgeOnly(t, dir, "map-drift"))
	if !strings.Contains(got, "\n-by hand") || !strings.Contains(got, "sections/a/MAP.md:0: the file was generated") {
		t.Errorf("got %s", got)
	}
}

func TestLinksAndAnchors_ResolveAsGitHubDoes(t *testing.T) {
	const page = "# The `run_all` flag\n## Café\n## Notes\n## Notes\n<a name=\"Old\"></a>\n"
	verdicts := map[string]string{
		"sections/a/PLAN.md": "", "./sections//a/": "", "sections": "", "..": "", "/": "", "": "",
		"MAP.md?raw=true": "", "my%20page.md": "", "my page.md": "", "100%.md": "",
		"/app/.coldstart/CORE.md": "", "/lib/README.md": "", "../../lib": "",
		"https://example.com/gone": "", "mailto:a@example.com": "", "//example.com/x": "", "../../../../issues/4": "",
		"../gone.go": "note", "../MAIN.go": "note", "/gone/x.md#y": "note", "../main.go/x": "note",
		"gone.md": "links", "gone.md#x": "links", "Sections/a/PLAN.md": "links", "sections/a/plan.md": "links",
		"../../../x": "links", "/../x": "links", `sections\a\PLAN.md`: "links",
		"/app/.coldstart/gone": "links", "../.coldstart/core.md": "links",

		"#": "", "#top": "", "#the-run_all-flag": "", "#caf%C3%A9": "", "#notes-1": "", "#NOTES": "", "#old": "",
		"#user-content-notes": "", "MAP.md#map-of-the-record": "", "../main.go#L10": "", "../main.go#L1-L2": "",
		"CORE.md?plain=1#L1": "", "/lib#usage": "", "/lib/#readme": "",
		"#notes-2": "anchors", "#cafe": "anchors", "MAP.md#gone": "anchors", "CORE.md#L1": "anchors",
		"/lib/README.md#gone": "anchors", "/lib#gone": "anchors",
	}
	var targets []string
	for target := range verdicts {
		targets = append(targets, target)
	}
	text := page + "[x](<" + strings.Join(targets, ">)\n[x](<") + ">)\n"
	top := checktest.Project(t, hermetic.Files{"lib/README.md": "# Usage\n"})
	dir := filepath.Join(top, "app")
	mount := checktest.Project(t, hermetic.Files{
		"main.go": "", ".coldstart/my page.md": "", ".coldstart/100%.md": "",
		".coldstart/page.md": text,
	})
	if err := os.Rename(mount, dir); err != nil {
		t.Fatal(err)
	}
	checktest.CommitAll(t, top)

	got := make(map[string]string)
	for _, target := range targets {
		got[target] = ""
	}
	at := func(line int) string { return targets[line-1-strings.Count(page, "\n")] }
	for _, name := range []string{"links", "anchors"} {
		result := judgeOnly(t, dir, name)
		for _, f := range result.Findings {
			got[at(f.Line)] += name
		}
		for _, note := range result.Notes {
			var line int
			if _, err := fmt.Sscanf(note, ".coldstart/page.md:%d", &line); err == nil {
				got[at(line)] += "note"
			}
		}
	}
	if diff := cmp.Diff(verdicts, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLinks_AHarnessRootAnswersForEveryFile(t *testing.T) {
	dir := checktest.Project(t, hermetic.Files{
		layout.ConfigFile: harnessConfig, ".gitignore": "bin/\n", "bin/tool": "",
		"README.md": "[a](gone.go) [b](bin/tool) [c](.gitignore)\n",
	})
	checktest.CommitAll(t, dir)
	if got := judgeOnly(t, dir, "links"); len(got.Findings) != 2 {
		t.Errorf("want the missing and the ignored file, got %s", gist(got))
	}
}

func TestLinks_TakeAnyDepthOfPath(t *testing.T) {
	dir := checktest.Project(t,
		hermetic.Files{".coldstart/deep.md": "[a](../" + strings.Repeat("a/", 200_000) + "#b)\n"})
	if got := judgeOnly(t, dir, "links"); got.Status != checks.OK || len(got.Notes) != 2 {
		t.Errorf("got %s with %d notes, want a note of the missing file", got.Status, len(got.Notes))
	}
}

func FuzzFollow(f *testing.F) {
	for _, seed := range []string{"a.md#b", "/../x", "%2e%2e/%2e%2e/%2e%2e/x?y#%zz", "//h", "%2Fetc", "a:b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) {
		to, relative := (&site{prefix: "app/"}).follow(layout.CoreFile, target)
		if relative && !to.leaves() &&
			(strings.HasPrefix(to.file, "/") || slices.Contains(strings.Split(to.file, "/"), "..")) {
			t.Errorf("%q leads out unnoticed, to %q", target, to.file)
		}
	})
}

func TestBeside_AgreesWithJoin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom([]string{"a.md", "a/b.md", "a/b/c.md"}).Draw(t, "file")
		target := rapid.StringMatching(`(\.\.|\.|x)(/(\.\.|\.|x|)){0,5}`).Draw(t, "target")
		if got, want := resolveFrom(file, target), path.Join(path.Dir(file), target); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestJudgeGraph_FindsACycleExactlyWhenNoOrderExists(t *testing.T) {
	slugs := strings.Fields("a b c d e f")
	rapid.Check(t, func(t *rapid.T) {
		var nodes []node
		for _, slug := range slugs {
			nodes = append(nodes, node{slug: slug, edges: rapid.SliceOfN(rapid.SampledFrom(slugs), 0, 1).Draw(t, slug)})
		}
		ready := map[string]bool{}
		for range nodes {
			for _, n := range nodes {
				if !slices.ContainsFunc(n.edges, func(slug string) bool { return !ready[slug] }) {
					ready[n.slug] = true
				}
			}
		}
		p := &checks.Pass{}
		if judgeGraph(p, nodes, "needs", "section"); (len(p.Findings()) == 0) != (len(ready) == len(nodes)) {
			t.Fatalf("ready %v, findings %v", ready, p.Findings())
		}
	})
}

func TestVerbRefs_ReadsCommandsAsDocsWriteThem(t *testing.T) {
	program := projections.Verb{
		Name: "coldstart", Flags: []projections.Flag{{Name: "root", Value: "DIR"}},
		Subcommands: []projections.Verb{
			{Name: "start", Aliases: []string{"go"}},
			{Name: "plan", Flags: []projections.Flag{{Name: "check", Value: "C"}}},
			{Name: "dock", Subcommands: []projections.Verb{{Name: "add"}, {Name: "list"}}},
		},
	}
	for line, want := range map[string]string{
		"coldstart --root app go rate-limit":                    "",
		"coldstart VERB --anything":                             "",
		"coldstart plan 'a --b' [--check C]… --check='x --y' #": "",
		"coldstart dock list|add | jq -r .":                     "",
		"cd coldstart && ls -l # coldstart nope":                "",
		"coldstart v0.1.0, tree 9f2c1ab":                        "",
		"$ coldstart start; go tool coldstart stop":             `coldstart has no verb "stop"`,
		"- run: coldstart start [--check C]":                    `coldstart start has no flag "--check"`,
		"coldstart dock list|drop":                              `coldstart dock has no verb "drop"`,
	} {
		var faults []string
		for _, args := range calls(program.Name, line) {
			faults = append(faults, usageFault(program, args))
		}
		if got := strings.Join(faults, ""); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestVerbRefs_ReadsMageTargets(t *testing.T) {
	for line, want := range map[string]string{
		`go tool mage verify -only=a dev:bench # and more`: "",
		`mage cs:verify -title="Fix login"`:                "",
		`mage -w DIR anything`:                             "",
		`mage verify board`:                                "board",
		`$ go tool mage dev:gone`:                          "dev:gone",
		`mage bench`:                                       "bench",
	} {
		if got := unknownTarget([]string{"verify", "dev:bench"}, calls("mage", line)[0]); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// BenchmarkJudge measures the classes alone, on a loaded tree of 10,000 documents.
func BenchmarkJudge(b *testing.B) {
	const pairs = 5000
	files := hermetic.Files{"server/router.go": ""}
	for i := range pairs {
		links := fmt.Sprintf("[a](/.coldstart/decisions/d%d.md#why) [b](/.coldstart/sections/s%[1]d/PLAN.md) "+
			"[c](/server/router.go) [d](#t) [e](https://example.com)\n", i/2)
		files[layout.DecisionFile(fmt.Sprint("d", i))] = "---\ndate: 2027-01-02\n---\n# T\n## Why\n" + links
		files[layout.CardFile(fmt.Sprint("s", i))] = needing("a") + links +
			"## Session 1: One\nGoal: G\n### Read\n- `server/router.go`\n"
	}
	root, err := store.Open(checktest.Project(b, files))
	if err != nil {
		b.Fatal(err)
	}
	tree, err := record.Load(b.Context(), root)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if r := checks.Judge(b.Context(), tree, Roster, checks.Options{}); r.Exit != 0 {
			b.Fatal(r.Claim())
		}
	}
}
