package loop_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/session/loop"
)

// planTwelve lays out three layers of four sections, each of which needs two of the layer before.
func (p *project) planTwelve() {
	for i := range 12 {
		var needs []string
		if layer := i / 4 * 4; layer > 0 {
			needs = []string{fmt.Sprintf("--needs s%02d --needs s%02d", i-4, layer-4+(i+1)%4)}
		}
		p.plan(fmt.Sprintf("s%02d", i), needs...)
	}
	p.commit()
}

// Sections s00 and s01 each add the same decision, in other words. With one job, s00 first
// gives up, so that its work is older than that of s01 when the run is repeated.
const conflicting = `
decision=.coldstart/decisions/one-format.md
case $s.$n in
s00.1|s01.1) mkdir -p ${decision%/*}
	printf -- '---\ndate: 2026-01-01\n---\n\n# One format\n\nBecause of %s\n' $s > $decision
	touch "$HOME/$s" ;;
s0[01].*) edit '/^[<=>]\{7\}/d' $decision ;;
esac
case $s.$n.$JOBS in
s00.1.1) exit ;;
s00.1.4) await 'test -f "$HOME/s01"' ;;
s01.1.4) await 'test -f "$HOME/s00"' ;;
esac
for need in $(sed -n 's/^needs: \[\(.*\), \(.*\)\]/\1 \2/p' $card); do test -f $need/out || exit; done
work`

func TestRun_TakesTwelveSectionsThroughAConflictToOneBranch(t *testing.T) {
	t.Parallel()
	for _, jobs := range []string{"1", "4"} {
		t.Run(jobs, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.env = append(p.env, "JOBS="+jobs)
			p.planTwelve()
			if jobs == "1" {
				p.expect(p.run(conflicting, "s00", "s01", "--attempts", "1"), 1, "s00 failed 1", "s01 done 1")
			}
			r := p.run(conflicting, "--jobs", jobs)
			notDone := func(section loop.Section) bool { return section.Outcome != loop.Done }
			if r.Exit != 0 || r.Merged != 12 || slices.ContainsFunc(r.Sections, notDone) {
				t.Fatalf("%+v\n%s", r.Result, r.stderr)
			}
			if n := strings.Count(r.stderr, "one-format.md: this conflicts"); n != 1 {
				t.Errorf("%d conflicts, want 1\n%s", n, r.stderr)
			}
			p.contains(
				p.sh("git show "+r.Branch+":.coldstart/decisions/one-format.md"),
				"Because of s00",
				"Because of s01",
			)
			p.equal(p.sh("git for-each-ref --format='%(refname:short)' refs/heads"), r.Branch+"\nmain")
			p.passesReview(r)
		})
	}
}

func TestRun_HandsTheRefusalAndTheNotesToTheNextAttempt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.commit()
	r := p.run(`if [ $n = 1 ]; then
		coldstart note "The oven runs hot"; coldstart pause --next "Turn it down"; tick; echo stray > stray
	else rm stray; work; fi`)
	p.expect(r, 0, "a done 2")
	p.contains(p.sh(`cat "$HOME/prompt.a.1"`), "Goal: Make a work", "Next: Write it", "coldstart pause a --blocker")
	second := p.sh(`cat "$HOME/prompt.a.2"`)
	p.contains(
		second,
		"Next: Turn it down",
		"- The oven runs hot",
		"grep -qx ok a/out",
		"stray: the file changed",
		"fix: undo the change",
	)
	if strings.Contains(second, "--outside") {
		t.Errorf("the prompt offers a waiver:\n%s", second)
	}
	p.contains(p.sh("cat "+r.Sections[0].Log), "Goal: Make a work")
	p.passesReview(r)
}

func TestRun_KeepsTheHandoffsForOtherSessions(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.plan("b")
	p.plan("c")
	p.plan("d")
	p.sh(`coldstart pause c --next "Ask Kim" --blocker "No key"; coldstart start a; coldstart pause`)
	p.commit()
	r := p.run(`set -e
		if [ $n = 1 ]; then coldstart pause c --unblock --next "Try the spare"; coldstart start a; exit; fi
		work; coldstart close a --next "Mind the gap"; coldstart start d
		edit '/^next:/d; s/^mode:/next: Typed by hand\
&/' .coldstart/PROGRESS.md`, "a")
	p.expect(r, 0, "a done 2")
	p.passesReview(r)
	p.sh("git switch -q " + r.Branch)
	p.contains(p.sh("coldstart start b"), "Next: Mind the gap")
	p.contains(p.sh("coldstart start c"), "Try the spare", "Ask Kim", "Blocked: No key")
	p.contains(p.sh("coldstart start d"), "Next: Typed by hand")
}

func TestRun_KeepsTheHandoffForAStubThatFollows(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.plan("b")
	p.sh(`printf '\n## Session 2: More\n' >> .coldstart/sections/a/PLAN.md`)
	p.commit()
	r := p.run(`work; coldstart close a --next "Mind the gap"`, "a")
	p.expect(r, 1, "a needs-person 1")
	p.contains(p.sh("git switch -q "+r.Branch+"; coldstart show a"), "Mind the gap")
}

func TestRun_AfterARefusalTheNextActionIsToFixIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.commit()
	p.expect(p.run(`if [ $n = 1 ]; then tick; else work; fi`), 0, "a done 2")
	p.contains(p.sh(`cat "$HOME/prompt.a.2"`), "Next: Fix the problems")
}
