package loop_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/session/loop"
)

var full = flag.Bool("full", false, "try every cheat of the catalogue, and 100 kills")

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// A project is a repository with a record, and a home of its own.
type project struct {
	tb        testing.TB
	dir, home string
	env       []string
}

func newProject(tb testing.TB) *project {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("the scripted agents need sh")
	}
	p := &project{tb: tb, dir: tb.TempDir(), home: tb.TempDir()}
	p.env = append(testbin.Env(tb, p.home), "TMPDIR="+tb.TempDir())
	p.sh("git init -q; coldstart init --hosts none")
	return p
}

func (p *project) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.tb.Context(), args[0], args[1:]...)
	command.Dir, command.Env = p.dir, p.env
	return command
}

// sh runs a script that must succeed, and returns its output.
func (p *project) sh(script string) string {
	p.tb.Helper()
	output, err := p.command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		p.tb.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p *project) write(name, content string) {
	p.tb.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.dir, name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		p.tb.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o777); err != nil {
		p.tb.Fatal(err)
	}
}

// plan adds a section whose work is to write "ok" into SLUG/out.
func (p *project) plan(slug string, flags ...string) {
	p.tb.Helper()
	p.sh(fmt.Sprintf("coldstart plan %[1]s --later --goal 'Make %[1]s work' --step 'Write it' --change '%[1]s/**' "+
		"--check 'grep -qx ok %[1]s/out' %[2]s", slug, strings.Join(flags, " ")))
}

func (p *project) commit() { p.tb.Helper(); p.sh("git add -A; git commit -qm Plan") }

// prelude opens each agent's script. $n counts its calls for the section, and the prompts are kept in its home.
const prelude = `s=$COLDSTART_SECTION card=.coldstart/sections/$COLDSTART_SECTION/PLAN.md
echo $s >> "$HOME/calls"; n=$(grep -cx $s "$HOME/calls"); cat > "$HOME/prompt.$s.$n"
edit() { sed "$1" "$2" > "$HOME/edit.$$" && cat "$HOME/edit.$$" > "$2"; }
tick() { edit 's/\[ \]/[x]/' $card; }
work() { mkdir -p $s; echo ok > $s/out; tick; }
await() { until eval "$1"; do sleep 0.02; done; }
`

// agent returns the arguments of a run whose agent is the script.
func (p *project) agent(script string, args ...string) []string {
	file := filepath.Join(p.home, "agent.sh")
	p.write(file, prelude+script)
	return append([]string{testbin.Path(p.tb), "run", "--format", "json", "--agent-command", "sh " + file}, args...)
}

// A report is what a run printed.
type report struct {
	loop.Result
	Exit   int
	Error  string
	stderr string
}

func (p *project) run(script string, args ...string) report {
	p.tb.Helper()
	return p.start(p.agent(script, args...)...)()
}

// start begins a run, and returns what waits for its end.
func (p *project) start(args ...string) (wait func() report) {
	p.tb.Helper()
	var stdout, stderr bytes.Buffer
	command := p.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Start(); err != nil {
		p.tb.Fatal(err)
	}
	return func() report {
		p.tb.Helper()
		_ = command.Wait() // the exit code is compared below
		r := report{stderr: stderr.String()}
		if err := json.Unmarshal(stdout.Bytes(), &r); err != nil || r.Exit != command.ProcessState.ExitCode() {
			p.tb.Fatalf("the run ended with %v: %v\n%s%s", command.ProcessState, err, &stdout, &stderr)
		}
		return r
	}
}

// expect compares a run with its exit code and its sections, each as "SLUG OUTCOME ATTEMPTS".
func (p *project) expect(r report, exit int, sections ...string) {
	p.tb.Helper()
	var got []string
	for _, section := range r.Sections {
		got = append(got, fmt.Sprint(section.Slug, " ", section.Outcome, " ", section.Attempts))
	}
	if r.Exit != exit || strings.Join(got, ", ") != strings.Join(sections, ", ") {
		p.tb.Fatalf("exit %d with %q, want %d with %q\n%+v\n%s", r.Exit, got, exit, sections, r.Result, r.stderr)
	}
}

func (p *project) contains(text string, parts ...string) {
	p.tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.tb.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (p *project) equal(got, want string) {
	p.tb.Helper()
	if got != want {
		p.tb.Errorf("got %q, want %q", got, want)
	}
}

// calls lists the sections that an agent was called for, in order.
func (p *project) calls() string {
	content, _ := os.ReadFile(filepath.Join(p.home, "calls"))
	return strings.Join(strings.Fields(string(content)), " ")
}

// isTidy checks that a run left no worktree, and the checkout as it was.
func (p *project) isTidy() {
	p.tb.Helper()
	// A kill can leave the tiny trees of the classes' self-tests, which are no copy of the project.
	p.equal(p.sh(`git worktree list | wc -l | tr -d ' '; git status --porcelain; git branch --show-current
		find "$HOME" "$TMPDIR" -name PLAN.md ! -path "$TMPDIR/coldstart-[0-9]*"`), "1\nmain")
}

// passesReview checks a run's branch as a reviewer would.
func (p *project) passesReview(r report) {
	p.tb.Helper()
	p.isTidy()
	p.sh("git switch -q " + r.Branch + "; coldstart verifystrict; coldstart audit --since main; git switch -q main")
}
