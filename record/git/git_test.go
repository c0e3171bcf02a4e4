package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record/git"
)

// play runs a script in a folder. In it, `save FILE` commits a new line of a file.
func play(t *testing.T, dir, script string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec",
		`save() { echo line >> "$1"; git add -- "$1"; git commit -qm "$1"; }; `+script)
	command.Dir, command.Env = dir, append(testbin.GitEnv(), "PATH="+os.Getenv("PATH"))
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func wantNames(t *testing.T, got []string, err error, want string) {
	t.Helper()
	if slices.Sort(got); err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}

func TestStatus_NamesEachDirtyFileFromTheFolder(t *testing.T) {
	t.Parallel()
	const submodule = `git init -q ../../lib; (cd ../../lib; save x)
		git -c protocol.file.allow=always submodule add -q "$PWD/../../lib"; git commit -qam lib; `
	for name, c := range map[string]struct{ script, want string }{
		"unborn":  {`touch 'größe notes.md' ../above`, "größe notes.md"},
		"renamed": {`save a; git mv a 'b c'`, "a, b c"},
		"conflicted": {
			`save a; git checkout -qb b; save a; git checkout -q main; echo x > a; git commit -qam x; ! git merge b`,
			"a",
		},
		"nested repository": {`git init -q in; touch in/x`, "in, in/x"},
		"nested worktree":   {`save a; git worktree add -q in; touch in/x`, ""},
		"edited submodule": {
			submodule + `git config submodule.app/lib.ignore all; echo >> lib/x; touch lib/y`,
			"lib/x, lib/y",
		},
		"moved submodule": {submodule + `cd lib; save x; touch y`, "lib, lib/y"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			play(t, dir, `git init -q top; mkdir top/app; cd top/app; `+c.script)
			status, err := git.Repo(filepath.Join(dir, "top", "app")).Status(t.Context(), "app/")
			wantNames(t, append(status.Dirty, status.Nested...), err, c.want)
		})
	}
}

func TestStatus_BelowIsTheStatusOfThatFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	play(t, dir, `git init -q; mkdir app apple; save app/a; echo | tee app/a app/b apple/c; git init -q app/in`)
	got := must(git.Repo(dir).Status(t.Context(), "")).Below("app/")
	if diff := cmp.Diff(must(git.Repo(filepath.Join(dir, "app")).Status(t.Context(), "app/")), got); diff != "" {
		t.Error(diff)
	}
}
