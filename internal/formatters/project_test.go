package formatters_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// A project is a git repository with Coldstart wired to every host.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T, files recordtest.Files) project {
	t.Helper()
	t.Parallel()
	needTools(t)
	p := project{t, t.TempDir(), testbin.Env(t, t.TempDir())}
	recordtest.Put(t, p.dir, files)
	var names []string
	for _, host := range hosts.All() {
		names = append(names, host.Name)
	}
	p.run("git", "init")
	p.coldstart("init", "--hosts", strings.Join(names, ","))
	return p
}

func (p project) run(program string, args ...string) {
	p.Helper()
	command := exec.CommandContext(p.Context(), program, args...)
	command.Dir, command.Env = p.dir, p.env
	if out, err := command.CombinedOutput(); err != nil {
		p.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

func (p project) coldstart(args ...string) {
	p.Helper()
	p.run(testbin.Path(p), args...)
}

func (p project) commit() {
	p.Helper()
	p.run("git", "add", "--all")
	p.run("git", "commit", "--message", "Work")
}

// files returns every file outside git's own folder, ignored or not.
func (p project) files() recordtest.Files {
	p.Helper()
	files := recordtest.Files{}
	recordtest.Must(p.T, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".git/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(p.dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

func (p project) edit(name, old, replacement string) {
	p.Helper()
	recordtest.Put(p.T, p.dir, recordtest.Files{name: strings.Replace(p.files()[name], old, replacement, 1)})
}

// startWork plans and starts a session of the section "work".
func (p project) startWork() {
	p.Helper()
	p.coldstart("plan", "Work", "--goal", "It  *works*.", "--step", "Write __it__", "--change", "done.txt",
		"--check", "test -f done.txt")
	p.coldstart("close")
	p.commit()
	p.coldstart("start", "work")
}

func (p project) finishWork() {
	p.Helper()
	recordtest.Put(p.T, p.dir, recordtest.Files{"done.txt": "done\n"})
	p.edit(layout.CardFile("work"), "[ ] Write", "[x] Write")
	p.coldstart("close", "work")
}

func TestEverythingWritten_IsClean(t *testing.T) {
	p := newProject(t, nil)
	p.coldstart("dock", "add", "coldstart-decide")
	p.startWork()
	p.coldstart("decide", "Keep it simple!", "--why", "See https://a.example.\n* Not a list", "--path", "**/*.go")
	p.coldstart("note", "Mind the *gap*.  It is at https://a.example/a_b.", "--path", "**/*.go")
	p.coldstart("plan", "Later!", "--later", "--about", "1. Tidy __up__")
	p.coldstart("pause", "--next", `Say "hi": it's #1`, "--blocker", strings.Repeat("long ", 20), "--blocker", "b")
	wantClean(t, p.files())

	p.coldstart("start", "work")
	p.finishWork()
	p.coldstart("plan", "A stub.", "--needs", "work")
	wantClean(t, p.files())
}

func TestFormatting_FailsNoVerificationAndNoClose(t *testing.T) {
	p := newProject(t, recordtest.Files{
		"CLAUDE.md":             "Mine\n====\n* a\n* b",
		".claude/settings.json": `{"permissions":{"allow":["Read","Edit"]}}`,
	})
	p.edit(layout.CoreFile, "\n", "\n* Mine,  with *stars*\n\n")
	p.coldstart("regenerate")
	p.run(prettier, "--no-config", "--write", ".")
	p.coldstart("verifystrict")

	p.startWork()
	p.edit(layout.CardFile("work"), "### Steps\n", "###  Steps\n* [x] Typed  *by* __hand__\n")
	p.coldstart("pause")
	p.coldstart("start", "work")
	p.run(prettier, "--no-config", "--write", ".")
	p.coldstart("verifystrict")
	p.finishWork()
}
