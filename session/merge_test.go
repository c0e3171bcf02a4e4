package session_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session"
)

// A branch is one checkout of a team, and the handoffs that were accepted in it.
type branch struct {
	*model
	due map[string]record.Handoff // by workFile
}

func TestMerge_KeepsEveryHandoffOfBothBranches(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			ours := &branch{newModel(newProject(t), seed), make(map[string]record.Handoff)}
			ours.writeCards()
			ours.git("init")
			ours.succeed("regenerate")
			ours.succeed("start", "a")
			ours.commit()
			clone := &project{t: t, dir: filepath.Join(t.TempDir(), "clone"), env: ours.env}
			ours.git("clone", ".", clone.dir)
			theirs := &branch{newModel(clone, ^seed), make(map[string]record.Handoff)}
			ours.wander("ours")
			theirs.wander("theirs")
			ours.log = append(ours.log, theirs.log...)
			ours.pull(clone.dir, seed%3 == 0)
			ours.checkMerged(theirs)
		})
	}
}

func (b *branch) git(args ...string) string {
	b.t.Helper()
	command := exec.Command("git", append([]string{"-c", "core.editor=true"}, args...)...)
	command.Dir, command.Env = b.dir, b.env
	output, exit := finished(command)
	if exit != 0 && !strings.Contains(output, "CONFLICT") {
		b.fail("git failed: %s", output)
	}
	return output
}

func (b *branch) commit() {
	b.git("add", "--all")
	b.git("commit", "--allow-empty", "--message", "work")
}

// wander makes a few moves, each with words of its own, and commits each.
func (b *branch) wander(name string) {
	for i := range 1 + b.random.IntN(5) {
		words, here := fmt.Sprintf("<%s %d>", name, i), b.look()
		switch move := b.random.IntN(9); {
		case move < 3 || here.State != session.Resumable:
			b.start()
		case move < 6:
			blocker := words + " blocks " + here.Section
			_, err := session.Pause(b.ctx, b.root, session.PauseOptions{Next: words, Blockers: []string{blocker}})
			b.accepted("pause "+words, err)
		case move < 7:
			_, err := session.Plan(b.ctx, b.root, session.PlanOptions{Title: []string{"", words}[b.random.IntN(2)]})
			b.did("plan", err)
		default:
			options := session.CloseOptions{Next: words, Reasons: record.Reasons{Outside: "no matter", Drop: []string{"", "given up"}[move%2]}}
			if here.Mode != record.Plan && options.Drop == "" {
				b.write(workFile(here.Section, here.Session), "")
				b.tick(here)
			}
			_, err := session.Close(b.ctx, b.root, options)
			b.accepted("close "+words+options.Drop, err)
		}
		b.commit()
	}
}

func (b *branch) accepted(move string, err error) {
	if now := b.look(); b.did(move+" to "+workFile(now.Section, now.Session), err) {
		b.due[workFile(now.Section, now.Session)] = record.Handoff{Next: now.Next, Blockers: now.Blockers}
	}
}

// pull merges or rebases, and meets each conflict with one regenerate. Where one
// branch closed a session that the other dropped, a person mends the card after it.
func (b *branch) pull(from string, rebase bool) {
	b.log = append(b.log, fmt.Sprint("pull, rebasing: ", rebase))
	for output := b.git("pull", fmt.Sprint("--rebase=", rebase), "--no-edit", from, "main"); strings.Contains(output, "CONFLICT"); {
		b.log = append(b.log, output)
		b.succeed("regenerate")
		for name := range strings.FieldsSeq(b.git("diff", "--name-only", "--diff-filter=U", "*PLAN.md")) {
			b.git("checkout", "--ours", name)
		}
		if b.commit(); !rebase {
			break
		}
		output = b.git("rebase", "--continue")
	}
	b.succeed("regenerate") // two new cards can merge into a map that neither would write
}

func (b *branch) checkMerged(theirs *branch) {
	if b.random.IntN(2) == 0 {
		b.check(os.RemoveAll(b.root.Abs(layout.LocalDir))) // as a third person finds it
	}
	if state := b.look().State; state == session.SessionOver || state == session.CloseCut {
		b.succeed("close")
	}
	b.succeed("verify")
	for _, slug := range slices.Concat([]string{b.look().Section}, modelSections) {
		now, err := session.Start(b.ctx, b.root, slug)
		if !b.did(fmt.Sprintf("start %s gives %q, %q", slug, now.Next, now.Blockers), err) {
			continue
		}
		for _, side := range []*branch{b, theirs} {
			due := side.due[workFile(now.Section, now.Session)]
			for _, words := range append(strings.Split(due.Next, "; also: "), due.Blockers...) {
				if !strings.HasPrefix(words, "Step") && !strings.Contains(now.Next, words) && !slices.Contains(now.Blockers, words) {
					b.fail("%s was lost", words)
				}
			}
		}
		for _, blocker := range now.Blockers {
			if !strings.HasSuffix(blocker, " blocks "+now.Section) {
				b.fail("%s strayed into another section", blocker)
			}
		}
	}
}
