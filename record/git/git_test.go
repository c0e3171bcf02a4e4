package git_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record/git"
)

// play runs a script in a folder. In it, `save FILE` commits a new line of a file.
func play(t *testing.T, dir, script string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", `save() { echo line >> "$1"; git add -- "$1"; git commit -qm "$1"; }; `+script)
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
	const submodule = `git init -q ../../lib; (cd ../../lib; save x); git -c protocol.file.allow=always submodule add -q "$PWD/../../lib"; git commit -qam lib; `
	for name, c := range map[string]struct{ script, want string }{
		"unborn":            {`touch 'größe notes.md' ../above`, "größe notes.md"},
		"renamed":           {`save a; git mv a 'b c'`, "a, b c"},
		"conflicted":        {`save a; git checkout -qb b; save a; git checkout -q main; echo x > a; git commit -qam x; ! git merge b`, "a"},
		"nested repository": {`git init -q in; touch in/x`, "in, in/x"},
		"nested worktree":   {`save a; git worktree add -q in; touch in/x`, ""},
		"edited submodule":  {submodule + `git config submodule.app/lib.ignore all; echo >> lib/x; touch lib/y`, "lib/x, lib/y"},
		"moved submodule":   {submodule + `cd lib; save x; touch y`, "lib, lib/y"},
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

func TestOnlyPulled_TellsWorkMadeHereFromWorkThatArrived(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, want string }{
		"fast-forward":    {`git pull -q; save mine`, "theirs"},
		"merge":           {`save mine; git pull -q --no-rebase --no-edit`, "theirs"},
		"rebase":          {`save mine; git pull -q --rebase`, "theirs"},
		"detached":        {`git fetch -q; git checkout -q origin/main; save mine`, "theirs"},
		"edited after":    {`git pull -q; save theirs`, ""},
		"amended":         {`git pull -q; touch mine; git add mine; git commit -q --amend --no-edit`, ""},
		"cherry-picked":   {`save mine; git fetch -q; git cherry-pick origin/main`, ""},
		"squashed":        {`git fetch -q; git merge -q --squash origin/main; git commit -qm all`, ""},
		"hid in a merge":  {`save mine; git pull -q --no-rebase --no-commit; save first`, "theirs"},
		"own branch":      {`git checkout -qb side; save mine; git checkout -q main; git merge -q side`, ""},
		"went back":       {`git reset -q --hard HEAD~`, ""},
		"carries a pause": {`(cd ../up; mkdir own; touch own/pause work; git add .; git commit -qm pause); git pull -q`, "theirs"},
		"without reflog":  {`git pull -q; git reflog expire --expire=now --all`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			play(t, dir, `git init -q up; cd up; save first; save second; git clone -q . ../here; save theirs`)
			repo := git.Repo(filepath.Join(dir, "here"))
			start, err := repo.Head(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			play(t, string(repo), c.script)
			pulled, err := repo.OnlyPulled(t.Context(), start, "own")
			wantNames(t, slices.Collect(maps.Keys(pulled)), err, c.want)
		})
	}
}
