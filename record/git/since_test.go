package git_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/git"
)

func TestPartedFrom_GivesARemedyThatWorks(t *testing.T) {
	t.Parallel()
	const origin = `git init -q origin; cd origin; save a; git switch -qc work; save b; save b; ` +
		`git switch -q main; save a; cd ..; `
	for name, c := range map[string]struct{ clone, ref string }{
		"shallow":                 {"--depth 1 --no-single-branch", "origin/main"},
		"shallow, one branch":     {"--depth 1", "origin/main"},
		"one branch":              {"--single-branch", "origin/main"},
		"one branch, a bare name": {"--single-branch", "main"},
		"only fetched":            {"", "main"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			play(t, dir, origin+`git clone -q --branch work `+c.clone+` "file://$PWD/origin" clone`)
			repo := git.Repo(filepath.Join(dir, "clone"))
			_, err := repo.BranchPoint(t.Context(), c.ref)
			if err == nil {
				t.Fatal("found a commit that the clone lacks")
			}
			quoted := strings.Split(err.Error(), "`")
			if ref, renamed := strings.CutPrefix(quoted[len(quoted)-2], "--since "); renamed {
				c.ref = ref
			} else {
				play(t, string(repo), quoted[len(quoted)-2])
			}
			base, err := repo.BranchPoint(t.Context(), c.ref)
			if err != nil {
				t.Fatal(err)
			}
			files, err := repo.FilesAt(t.Context(), base, ".")
			wantNames(t, files, err, "a")
		})
	}
}
