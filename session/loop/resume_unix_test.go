//go:build unix

package loop_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// awaitFile returns the content of a file in the home, once it has some.
func (p *project) awaitFile(name string) string {
	for ; ; time.Sleep(20 * time.Millisecond) {
		if content, _ := os.ReadFile(filepath.Join(p.home, name)); len(content) > 0 {
			return strings.TrimSpace(string(content))
		}
	}
}

func (p *project) awaitDeath(pid string) {
	p.tb.Helper()
	id, _ := strconv.Atoi(pid)
	for range 500 {
		// Where nothing reaps orphans, one stays as a zombie.
		status, _ := os.ReadFile("/proc/" + pid + "/stat")
		if errors.Is(syscall.Kill(id, 0), syscall.ESRCH) || strings.Contains(string(status), ") Z") {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	p.tb.Errorf("the agent %s is still running", pid)
}

// halfway does half of b's work and then hangs. A later attempt can only finish what that one began.
const halfway = `case $s.$n in
	b.1) mkdir b; echo ok > b/half; coldstart pause --next "Rename it"; echo $$ > "$HOME/pid"; sleep 600 ;;
	b.*) mv b/half b/out; tick ;;
	*) work ;;
esac`

// stopHalfway starts a run, signals it once its agent hangs, and returns its exit code when both have ended.
func (p *project) stopHalfway(signal syscall.Signal) int {
	p.tb.Helper()
	command := p.command(p.agent(halfway)...)
	if err := command.Start(); err != nil {
		p.tb.Fatal(err)
	}
	pid := p.awaitFile("pid")
	_, _ = command.Process.Signal(signal), command.Wait()
	p.awaitDeath(pid)
	return command.ProcessState.ExitCode()
}

func TestRun_CarriesOnAfterASignal(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.plan("a")
			p.plan("b", "--needs a")
			p.commit()
			if exit := p.stopHalfway(signal); signal == syscall.SIGINT {
				p.equal(fmt.Sprint(exit), "2")
				p.equal(p.sh("git show $(git rev-parse --branches='coldstart/work-*'):b/half"), "ok")
				p.isTidy()
			}
			p.sh("git commit -q --allow-empty -m 'Something else'")
			r := p.run(halfway)
			p.expect(r, 0, "a done 1", "b done 1")
			p.equal(p.calls(), "a b b")
			p.contains(p.sh(`cat "$HOME/prompt.b.2"`), "Next: Rename it")
			p.equal(p.sh("git for-each-ref --format='%(refname:short)' refs/heads"), r.Branch+"\nmain")
			p.passesReview(r)
		})
	}
}

func TestRun_PutsAwayAKilledRunWhosePlanHasChanged(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("b")
	p.commit()
	p.stopHalfway(syscall.SIGKILL)
	p.plan("c")
	p.commit()
	r := p.run(halfway)
	p.expect(r, 0, "b not-started 0", "c done 1")
	p.equal(p.sh("git show "+strings.TrimPrefix(r.Sections[0].Reason, "it was begun in ")+":b/half"), "ok")
	p.isTidy()
}

func TestRun_NeverOverwritesAPersonsCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.commit()
	r := p.run("tick", "--attempts", "1")
	p.sh("git switch -q " + r.Sections[0].Branch + "; git commit -q --allow-empty -m Mine")
	mine := p.sh("git rev-parse HEAD; git switch -q main")
	p.expect(p.run("work"), 1, "a needs-person 1")
	p.equal(p.sh("git rev-parse "+r.Sections[0].Branch), mine)
	p.sh("git branch -D " + r.Sections[0].Branch)
	p.expect(p.run("work"), 0, "a done 2")
}

func TestRun_KeepsWhatAPersonCommitsToAKilledRunsBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("b")
	p.commit()
	p.stopHalfway(syscall.SIGKILL)
	first := p.sh("git for-each-ref --format='%(refname:short)' 'refs/heads/coldstart/run-*'")
	mine := p.sh("git switch -q " + first + "; git commit -q --allow-empty -m Mine; git rev-parse HEAD")
	p.sh("git switch -q main")
	r := p.run(halfway)
	p.expect(r, 0, "b done 1")
	p.equal(p.sh("git rev-parse "+first), mine)
	p.passesReview(r)
}

func TestRun_MovesNoBranchThatAPersonIsOn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.commit()
	wait := p.start(p.agent(`echo up > "$HOME/up"; await 'test -e "$HOME/go"'; work`)...)
	p.awaitFile("up")
	p.sh(`git switch -q $(git for-each-ref --format='%(refname:short)' refs/heads/coldstart); touch "$HOME/go"`)
	r := wait()
	p.expect(r, 0, "a done 1")
	p.equal(p.sh("git status --porcelain; git switch -q main"), "")
	p.passesReview(r)
}

func TestRun_KeepsWhatAPersonCommitsWhileItRuns(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		branch, work, want string
		exit               int
	}{
		{"run-*", "work", "a done 2", 0},
		{"work-*/a", "work", "a done 2", 0},
		{"work-*/a", "mkdir a; echo no > a/out", "a failed 2", 1},
	} {
		t.Run(test.branch+" "+test.want, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.plan("a")
			p.commit()
			p.run("tick", "--attempts", "1")
			script := `echo up > "$HOME/up"; await 'test -e "$HOME/go"'; ` + test.work
			wait := p.start(p.agent(script, "--attempts", "1")...)
			p.awaitFile("up")
			branch := p.sh("git for-each-ref --format='%(refname:short)' 'refs/heads/coldstart/" + test.branch + "'")
			mine := p.sh("git switch -q " + branch + `; git commit -q --allow-empty -m Mine; git rev-parse HEAD
				git switch -q main; touch "$HOME/go"`)
			r := wait()
			p.expect(r, test.exit, test.want)
			p.equal(p.sh("git rev-parse "+branch), mine)
			p.sh("git cat-file -e " + cmp.Or(r.Sections[0].Branch, r.Branch) + ":a/out")
		})
	}
}

func TestRun_TwoRunsNeverTakeTheSameSection(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, slug := range []string{"a", "b", "c", "d"} {
		p.plan(slug)
	}
	p.commit()
	args := p.agent(`await '[ $(wc -l < "$HOME/calls") -ge 2 ]'; work`)
	first, second := p.start(args...), p.start(args...)
	one, other := first(), second()
	calls := strings.Fields(p.calls())
	slices.Sort(calls)
	p.equal(
		fmt.Sprint(calls, one.Exit, other.Exit, one.Merged+other.Merged, one.Branch == other.Branch),
		"[a b c d] 0 0 4 false",
	)
	p.isTidy()
}

// Each attempt adds a mark to its work, and says so outside once that is written.
// All those marks must reach the branch.
const marking = `mkdir -p $s; touch $s/mark.$n; echo $s/mark.$n >> "$HOME/marks"
echo $$ >> "$HOME/pids"; sleep 0.05; work`

func TestRun_SurvivesKillsAtRandomPoints(t *testing.T) {
	t.Parallel()
	rounds, kills := 1, 4
	if *full {
		rounds, kills = 10, 10
	}
	for round := range rounds {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			for i := range kills {
				p.plan(fmt.Sprint("s", i))
			}
			p.commit()
			random := rand.New(rand.NewPCG(1, uint64(round)))
			args := p.agent(marking, "--jobs", "2", "--attempts", "100")
			for range kills {
				p.kill(args, 1+random.IntN(120), random.IntN(2) == 0)
			}
			r := p.start(args...)()
			if r.Exit != 0 || r.Merged != kills {
				t.Fatalf("%+v\n%s", r.Result, r.stderr)
			}
			p.contains(p.sh("git ls-tree -r --name-only "+r.Branch), strings.Fields(p.awaitFile("marks"))...)
			p.equal(p.sh("git fsck --no-dangling; find .git -name '*.lock' ! -path '*/coldstart/claims.lock'"), "")
			p.equal(p.sh("git for-each-ref --format='%(refname:short)' refs/heads"), r.Branch+"\nmain")
			p.passesReview(r)
		})
	}
}

// kill starts a run, and kills it, or its whole process group, soon after so many calls of git.
// Counting those spreads the kills over the work, however fast the machine is.
func (p *project) kill(args []string, calls int, group bool) {
	p.tb.Helper()
	trace := filepath.Join(p.tb.TempDir(), "trace")
	command := p.command(args...)
	command.Env = append(slices.Clip(p.env), "GIT_TRACE="+trace)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		p.tb.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for seen := 0; seen < calls && len(ended) == 0; time.Sleep(3 * time.Millisecond) {
		content, _ := os.ReadFile(trace)
		seen = strings.Count(string(content), "built-in")
	}
	target := command.Process.Pid
	if group {
		target = -target
	}
	if len(ended) > 0 || syscall.Kill(target, syscall.SIGKILL) != nil {
		p.tb.Errorf("the run ended before its kill: %v", <-ended)
		return
	}
	if <-ended == nil {
		p.tb.Error("the run outlived its kill")
	}
	pids, _ := os.ReadFile(filepath.Join(p.home, "pids"))
	for pid := range strings.FieldsSeq(string(pids)) {
		p.awaitDeath(pid)
	}
	_ = os.Remove(filepath.Join(p.home, "pids")) // an id may be used again
}
