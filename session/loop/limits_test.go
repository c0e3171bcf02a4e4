package loop_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
)

func TestRun_RefusesBadInputWithoutCallingAnAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.commit()
	r := p.run("work")
	p.expect(r, 0)
	p.plan("a")
	p.contains(p.run("work").stderr, "sections/a/PLAN.md", "not committed")
	p.commit()
	p.write("loose.sh", "true")
	p.env = append(p.env, "PATH="+filepath.Dir(p.sh("command -v git")))
	for args, want := range map[string]string{
		"":                                     "give either --agent",
		"--agent claude --agent-command x":     "give either --agent",
		"--agent cursor":                       "use --agent-command",
		"--agent-command no-such-agent":        `"no-such-agent" cannot be run`,
		"--agent-command ./loose.sh":           "is not committed",
		"--agent-command 'x":                   "--agent-command does not parse",
		"--agent codex --max-cost 1":           "codex reports no cost",
		"--agent-command true --max-cost 1":    "reports no cost",
		"--agent-command true --agent-arg x":   "goes with --agent",
		"--agent-command true --jobs 0":        "--jobs must be more than 0",
		"--agent-command true --for -1s":       "--for must be more than 0",
		"--agent claude --max-cost NaN":        "--max-cost must be more than 0",
		"--agent-command true --attempts many": "--attempts",
		"--agent-command true b":               `no section "b"`,
	} {
		r := p.start(append([]string{testbin.Path(t), "run", "--format", "json"}, strings.Fields(args)...)...)()
		if p.contains(r.stderr, want); r.Exit == 0 {
			t.Errorf("%s: exit 0", args)
		}
	}
	p.equal(p.calls()+p.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main")
}

func TestRun_DryRunGivesTheOrderAndMakesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.plan("b", "--needs a")
	p.plan("c", "--change a/shared")
	p.plan("d")
	p.commit()
	p.fakeHost("claude", "exit 1")
	output := p.sh("coldstart run --agent Claude --agent-arg --model=small --jobs 4 --dry-run")
	p.contains(
		output,
		"claude -p --output-format stream-json",
		"Bash(grep -qx ok b/out:*),Bash(coldstart look:*)",
		"'--model=small'",
	)
	p.equal(p.sh("coldstart run --agent claude --jobs 4 --dry-run | grep '^[0-9]'"),
		"1. a, session 1\n1. d, session 1\n2. b, session 1\n2. c, session 1")
	p.equal(p.calls()+p.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main")
	p.isTidy()
}

// fakeHost puts a script first on the PATH, under a host's name.
func (p *project) fakeHost(name, script string) {
	p.write(filepath.Join(p.home, "bin", name), "#!/bin/sh\n"+prelude+script)
	p.env = append(p.env, "PATH="+filepath.Join(p.home, "bin")+":"+p.sh(`echo "$PATH"`))
}

func TestRun_BoundsItsAttempts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, slug := range []string{"busy", "idle", "limited", "nesting"} {
		p.plan(slug)
	}
	p.commit()
	r := p.run(`case $s.$n in
		busy.*) mkdir -p busy; echo $n > busy/out ;;
		idle.*) echo "Please log in" >&2; exit 3 ;;
		limited.1) echo "Error: 429 Too Many Requests. Try again in 1s."; exit 1 ;;
		limited.2) work ;;
		nesting.*) coldstart run --agent-command true ;;
	esac`, "--jobs", "4")
	p.expect(r, 1, "busy failed 3", "idle failed 2", "limited done 1", "nesting failed 2")
	p.contains(r.Sections[1].Reason, "two attempts changed nothing", "exited 3: Please log in")
	p.contains(r.stderr, "limited: rate limited; trying again in 1s")
	p.equal(p.sh("git show "+r.Sections[0].Branch+":busy/out"), "3")
	p.isTidy()
}

func TestRun_StopsAnAgentThatOutstaysALimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []struct{ flag, value, script, reason string }{
		{"--silence", "300ms", "sleep 600", "stopped after 300ms of silence"},
		{"--attempt-time", "300ms", "while echo busy; do sleep 0.05; done", "stopped after 300ms"},
		{"--rate-wait", "1s", "exit 75", "a rate limit outlasts --rate-wait 1s"},
		{"--for", "1s", "sleep 600", "the time of --for is up"},
	} {
		t.Run(limit.flag, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.plan("a")
			p.commit()
			r := p.run(limit.script, "--attempts", "1", limit.flag, limit.value)
			if p.contains(r.Sections[0].Reason, limit.reason); r.Exit != 1 {
				t.Errorf("exit %d", r.Exit)
			}
			p.isTidy()
		})
	}
}

func TestRun_StopsAtTheCostThatTheHostReports(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, slug := range []string{"a", "b", "c"} {
		p.plan(slug)
	}
	p.commit()
	p.fakeHost("claude", `echo "$*" | grep -o 'max-budget-usd [0-9.]*' >> "$HOME/budgets"
		work; echo '{"type":"result","total_cost_usd":0.5}'`)
	r := p.start(testbin.Path(t), "run", "--format", "json", "--agent", "claude", "--max-cost", "1")()
	p.expect(r, 1, "a done 1", "b done 1", "c not-started 0")
	p.equal(p.sh(`cat "$HOME/budgets"`), "max-budget-usd 1.0000\nmax-budget-usd 0.5000")
	p.equal(r.Stopped, "--max-cost 1 is spent")
}
