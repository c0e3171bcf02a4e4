package session_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

func TestMain(m *testing.M) {
	for _, variable := range testbin.GitEnv() { // for the verbs that run in this process
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // the names are valid
	}
	os.Exit(testbin.Main(m))
}

// A project is a temporary mount, driven through the real binary.
type project struct {
	t   *testing.T
	dir string
	env []string
}

func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir(), env: testbin.Env(t, t.TempDir())}
	p.succeed("init", "--hosts", "none")
	return p
}

// newRepository returns a project whose fresh record is committed on main.
func newRepository(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.git("init", "-q")
	p.commit()
	return p
}

// clone returns another checkout, made with these flags.
func (p *project) clone(flags ...string) *project {
	p.t.Helper()
	other := &project{t: p.t, dir: p.t.TempDir(), env: p.env}
	p.git(append([]string{"clone", "-q", "--template=", "file://" + filepath.ToSlash(p.dir), other.dir}, flags...)...)
	return other
}

func (p *project) tryGit(args ...string) (output string, exit int) {
	command := exec.Command("git", args...)
	command.Dir, command.Env = p.dir, p.env
	return finished(command)
}

func (p *project) git(args ...string) string {
	p.t.Helper()
	output, exit := p.tryGit(args...)
	if exit != 0 {
		p.t.Fatalf("git %q exited %d:\n%s", args, exit, output)
	}
	return strings.TrimSpace(output)
}

func (p *project) commit() {
	p.t.Helper()
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", "Step")
}

// says runs a verb, which must succeed and print the text.
func (p *project) says(text string, args ...string) {
	p.t.Helper()
	if output := p.succeed(args...); !strings.Contains(output, text) {
		p.t.Errorf("%q did not print %q:\n%s", args, text, output)
	}
}

// replace edits a file as a person would.
func (p *project) replace(name, old, replacement string) {
	p.t.Helper()
	text := p.read(name)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s does not hold %q:\n%s", name, old, text)
	}
	p.write(name, strings.Replace(text, old, replacement, 1))
}

// readyToClose returns a project whose one started session has its step ticked.
func readyToClose(t *testing.T, check string) *project {
	t.Helper()
	p := newProject(t)
	p.succeed("plan", "Job", "--goal", "It works", "--step", "Work", "--check", check)
	p.succeed("start")
	p.replace(layout.CardFile("job"), "[ ]", "[x]")
	return p
}

func (p *project) command(args ...string) *exec.Cmd {
	command := exec.Command(testbin.Path(p.t), args...)
	command.Dir, command.Env = p.dir, p.env
	return command
}

func (p *project) run(args ...string) (output string, exit int) { return finished(p.command(args...)) }

func finished(command *exec.Cmd) (output string, exit int) {
	var both bytes.Buffer
	command.Stdout, command.Stderr = &both, &both
	if err := command.Run(); err != nil {
		if _, ran := errors.AsType[*exec.ExitError](err); !ran {
			return err.Error(), -1
		}
	}
	return both.String(), command.ProcessState.ExitCode()
}

func (p *project) succeed(args ...string) string {
	p.t.Helper()
	output, exit := p.run(args...)
	if exit != 0 {
		p.t.Fatalf("%q exited %d:\n%s", args, exit, output)
	}
	return output
}

func (p *project) read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	p.check(err)
	return string(content)
}

func (p *project) write(name, content string) {
	p.t.Helper()
	p.check(os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o777))
	p.check(os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o666))
}

func (p *project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) open() *store.Root {
	p.t.Helper()
	root, err := store.Locate(p.dir)
	p.check(err)
	p.t.Cleanup(func() { p.check(root.Close()) })
	return root
}

func (p *project) load() *record.Tree {
	p.t.Helper()
	tree, err := record.Load(p.t.Context(), p.open())
	p.check(err)
	return tree
}

// tracked returns the content of every file of the record but the local ones.
func (p *project) tracked() map[string]string {
	p.t.Helper()
	contents := make(map[string]string)
	for _, file := range p.load().Files {
		contents[file.Path] = p.read(file.Path)
	}
	return contents
}

func outcomes(tree *record.Tree, outcome record.Outcome) int {
	count := 0
	for _, entry := range tree.Closes {
		if entry.Outcome == outcome {
			count++
		}
	}
	return count
}
