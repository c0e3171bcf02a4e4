package git_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coldstart/coldstart/record/git"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func snapshotsOf(t *testing.T, top string) *git.Snapshots {
	t.Helper()
	return must(git.OpenSnapshots(git.DirsOf(top), t.TempDir()))
}

func pathsOf(changes []git.Change) []string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

func TestTake_SeesEveryChangeAndLeavesTheRepositoryAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, change, want string }{
		"unborn":           {`touch a`, `echo > a; touch 'b c'`, "a, b c"},
		"committed":        {`save a; touch dirt`, `git add .; git commit -qm dirt; save b`, "b"},
		"deleted":          {`save a; touch b`, `rm a b`, "a, b"},
		"ignored":          {`echo '?' > .gitignore; touch a; git add -f a`, `echo | tee a b`, "a"},
		"assume-unchanged": {`save a; git update-index --assume-unchanged a`, `echo > a`, "a"},
		"skip-worktree":    {`save a; git update-index --skip-worktree a`, `echo > a`, "a"},
		"sparse":           {`mkdir x y; save x/a; save y/a`, `git sparse-checkout set x`, ""},
		"file to folder":   {`save a`, `rm a; mkdir a; touch a/b`, "a, a/b"},
		"conflicted": {
			`save a; git checkout -qb b; save a; git checkout -q main; echo x > a; git commit -qam x`,
			`! git merge b`, "a",
		},
		"too large": {`save a`, `dd if=/dev/null of=big bs=1048576 seek=100`, "big"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			play(t, dir, `git init -q; `+c.before)
			snapshots := snapshotsOf(t, dir)
			before := must(snapshots.Take(t.Context()))
			const state = `find .git -type f | sort | xargs cksum`
			listing := filepath.Join(t.TempDir(), "listing")
			play(t, dir, c.change+"; "+state+" > "+listing)
			changes, err := snapshots.Diff(t.Context(), before.Tree, must(snapshots.Take(t.Context())).Tree)
			wantNames(t, pathsOf(changes), err, c.want)
			_, since, err := snapshots.Since(t.Context(), before.Tree)
			if err != nil || !slices.Equal(since, changes) {
				t.Errorf("Since gives %v, %v; want %v", since, err, changes)
			}
			play(t, dir, state+" | cmp - "+listing)
		})
	}
}

func TestOrigins_TellWhatWasFetchedFromWhatWasMadeHere(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, fetched, made string }{
		"fast-forward":   {`git pull -q; save mine`, "theirs", "mine"},
		"merge":          {`save mine; git pull -q --no-rebase --no-edit`, "theirs", "mine"},
		"rebase":         {`save mine; git pull -q --rebase`, "theirs", "mine"},
		"from a path":    {`save mine; git pull -q --no-rebase --no-edit ../up; rm .git/FETCH_HEAD`, "theirs", "mine"},
		"detached":       {`git fetch -q; git checkout -q origin/main; save mine`, "theirs", "mine"},
		"pushed":         {`git pull -q; save mine; git push -q origin HEAD:side`, "mine, theirs", "mine"},
		"cherry-picked":  {`save mine; git fetch -q; git cherry-pick origin/main`, "", ""},
		"own worktree":   {`git worktree add -q ../side; (cd ../side; save mine); git merge -q side`, "", ""},
		"went back":      {`git reset -q --hard HEAD~`, "", ""},
		"without reflog": {`git pull -q; git reflog expire --expire=now --all`, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			play(t, dir, `git init -q up; cd up; save first; save second; git clone -q . ../here; save theirs`)
			top := filepath.Join(dir, "here")
			start, since := must(git.Repo(top).Head(t.Context())), time.Now()
			play(t, top, c.script)
			head := must(git.Repo(top).Head(t.Context()))
			origins, err := snapshotsOf(t, top).Origins(t.Context(), start, since, head)
			wantNames(t, pathsOf(origins.Fetched), err, c.fetched)
			wantNames(t, pathsOf(origins.MadeHere), err, c.made)
		})
	}
}
