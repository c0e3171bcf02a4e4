package trial_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/proof/trial"
	"github.com/coldstart/coldstart/shell"
)

// TestMain keeps the copies out of the user's cache, and git away from their settings.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "coldstart-trial-")
	if err != nil {
		panic(err)
	}
	buildCache, _ := exec.Command("go", "env", "GOCACHE").Output() // Go itself runs these tests
	ownHome, _ := os.UserHomeDir()                                 // where rustup keeps its compilers
	for _, variable := range append(testbin.GitEnv(), "GOCACHE="+strings.TrimSpace(string(buildCache)),
		"RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(ownHome, ".rustup")),
		"HOME="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home) {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // the names are sound
	}
	m.Run()
	if err := mirror.RemoveAll(home); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// A project is a checkout in which a session has begun.
type project struct {
	testing.TB
	dir    string
	root   *store.Root
	before string
}

// begin runs a script in a new repository, commits what it made, and notes that as the start.
func begin(tb testing.TB, script string) *project {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	p := &project{TB: tb, dir: filepath.Join(dir, "project")}
	must(tb, os.Mkdir(p.dir, 0o755))
	p.sh("git init -q; mkdir -p src .coldstart; echo 'format: 1' >.coldstart/config.yaml\n" +
		script + "\ngit add -A; git commit -qm start --allow-empty")
	p.open(".")
	return p
}

// open makes a folder the project's root, and notes the present state as the start.
func (p *project) open(folder string) {
	p.Helper()
	var err error
	p.root, err = store.Open(filepath.Join(p.dir, folder))
	must(p, err)
	root := p.root
	p.Cleanup(func() { must(p, root.Close()) })
	p.before = p.input().After
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// sh runs a script in the checkout, and returns its output.
func (p *project) sh(script string) string {
	p.Helper()
	var output shell.Tail
	command := shell.Command{Line: "set -e\n" + script, Dir: p.dir, Stdout: &output, Stderr: &output}
	if exit, err := command.Run(context.Background()); exit != 0 {
		p.Fatalf("exit %d, %v: %s\n%s", exit, err, script, &output)
	}
	return output.String()
}

func (p *project) input(checks ...string) trial.Input {
	p.Helper()
	config, err := record.ReadConfig(p.root)
	must(p, err)
	snapshots, err := p.root.Snapshots(p.Context())
	must(p, err)
	now, err := snapshots.Take(p.Context())
	must(p, err)
	return trial.Input{
		Root: p.root, Config: config, Snapshots: snapshots, Before: p.before, After: now.Tree, Checks: checks,
	}
}

func (p *project) try(checks ...string) trial.Result {
	p.Helper()
	result, err := trial.Run(p.Context(), p.input(checks...))
	must(p, err)
	return result
}

// gist returns a result in a word or two.
func gist(result trial.Result) string {
	switch {
	case result.Failed():
		return "failed"
	case result.Earlier != nil:
		return string(result.Verdict) + ", changes tests"
	}
	return string(result.Verdict)
}

func (p *project) expect(result trial.Result, want string) {
	p.Helper()
	if got := gist(result); got != want {
		p.Fatalf("got %q, want %q\n%+v\nearlier: %+v", got, want, result, result.Earlier)
	}
}

// need skips a test on a machine that lacks one of the programs.
func need(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			tb.Skipf("%s is not installed", program)
		}
	}
}
