package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/coldstart/coldstart/record/git"
)

// Later work starts from the index of the last snapshot, which is a copy of the user's. None of its quirks may show.
func TestSnapshots_WorkAlikeFromAnyKindOfIndex(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"plain":            `:`,
		"split":            `git config core.splitIndex true; git update-index --split-index`,
		"version 4":        `git update-index --index-version 4`,
		"untracked cache":  `git config core.untrackedCache true; git status`,
		"assume-unchanged": `git update-index --assume-unchanged x/a; echo hidden > x/a`,
		"intent to add":    `touch new gone; git add -N new gone; rm gone`,
		"staged":           `echo staged > x/a; git add x; echo later > x/a; git rm -q --cached y/a`,
		"sparse":           `git config index.sparse true; git sparse-checkout set x`,
		"conflicted": `git checkout -qb b; save x/a; git checkout -q main; echo x > x/a; git commit -qam x
			! git merge b`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, dir, copied := t.Context(), t.TempDir(), t.TempDir()
			play(t, dir, `git init -q; mkdir x y; save x/a; save y/a; save z; `+script)
			objects := t.TempDir()
			warm := must(git.OpenSnapshots(git.DirsOf(dir), objects))
			cold := must(git.OpenSnapshots(git.DirsOf(dir), objects)) // takes no snapshot, so it reads whole trees
			now := must(warm.Take(ctx))

			version := git.Version{Mode: git.PlainFile, ID: must(warm.Store(ctx, "text"))}
			entries := []git.Entry{{Path: "x/a"}, {Path: "z/below", Version: version}, {Path: "y", Version: version}}
			other := must(cold.Overlay(ctx, now.Tree, entries))
			for _, tree := range []string{now.Tree, now.Head, other} {
				want := must(cold.Overlay(ctx, tree, entries[:2]))
				if got := must(warm.Overlay(ctx, tree, entries[:2])); got != want {
					t.Errorf("the overlay differs in %v", must(cold.Diff(ctx, want, got)))
				}
				got, _, err := warm.Export(ctx, tree, tree, t.TempDir())
				if want, _, _ := cold.Export(ctx, tree, tree, t.TempDir()); err != nil || !slices.Equal(got, want) {
					t.Errorf("the files are %v, %v; want %v", got, err, want)
				}
			}

			template := must(warm.RepoTemplate(ctx))
			some := []git.Edit{{Path: "x/a"}, {Path: "z/b", Mode: git.PlainFile, Content: []byte("b")}}
			for _, edits := range [][]git.Edit{nil, some} {
				gitDir := filepath.Join(copied, ".git")
				if err := template.Create(ctx, gitDir, now.Tree, edits); err != nil {
					t.Fatal(err)
				}
				play(t, copied, `git diff --cached --exit-code
					test -z "$(git status 2>&1 >/dev/null)$(git ls-files -v | grep ^h)"`)
				if err := os.RemoveAll(gitDir); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
