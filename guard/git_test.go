package guard_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

// bash returns what a script prints in the project, whether or not it fails.
func bash(tb testing.TB, g guard.Guard, script string) (string, error) {
	tb.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		tb.Skip(err)
	}
	run := exec.CommandContext(tb.Context(), "bash", "-ec", script)
	run.Dir = g.Root.Dir
	run.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	out, err := run.CombinedOutput()
	return string(out), err
}

// committed returns a guard over two commits, of which the first adds api/.env. Git ignores the .env at the top.
func committed(tb testing.TB, initFlags, then string) guard.Guard {
	tb.Helper()
	g := guarding(tb, hermetic.Files{
		".gitignore": ".env\n", ".env": secret, ".env.example": "KEY=",
		"api/.env": secret + "\n", "api/main.go": "KEY", "src/a.go": "KEY",
	})
	script := "git init -q " + initFlags + "; git add .; git add -f api/.env; git commit -qm one\n" +
		"echo >>src/a.go; git commit -qam two\n" + then
	if out, err := bash(tb, g, script); err != nil {
		tb.Fatalf("%v: %s", err, out)
	}
	return g
}

// agreeWithGit checks that the guard stops just the commands with which git prints the secret.
func agreeWithGit(t *testing.T, g guard.Guard, leaking, harmless []string) {
	t.Helper()
	for leaks, commands := range map[bool][]string{true: leaking, false: harmless} {
		for _, command := range commands {
			if got := judge(g, hosts.Shell, command); strings.HasSuffix(got, ".env") != leaks || !leaks && got != "" {
				t.Errorf("%s\n\tgave %q", command, got)
			}
			if out, _ := bash(t, g, command); strings.Contains(out, secret) != leaks {
				t.Errorf("%s\n\tprinted %.200q", command, out)
			}
		}
	}
}

func TestJudge_StopsGitFromPrintingATrackedSecret(t *testing.T) {
	t.Parallel()
	agreeWithGit(t, committed(t, "", ""), []string{
		`git grep KEY`,
		`git grep -n -e KEY --and -e = HEAD`,
		`git grep -- KEY`,
		`git grep --cached KEY api`,
		`git -C api grep KEY`,
		`git grep KEY -- '*.env'`,
		`git grep KEY -- "$PWD/api"`,
		`git grep KEY -- ':(icase)API' ':^*.go'`,
		`git grep KEY -- ':(glob)**/.e*'`,
		`git grep KEY HEAD:api`,
		`git grep KEY $(git rev-list --all)`,
		`git grep --no-index KEY -- 'a*nv'`,
		`cd src; git grep KEY :/`,
		`git ls-files | xargs grep KEY`,
		`cat $(git ls-files api)`,
		`git ls-files -oi --exclude-standard | xargs cat`,
		`git archive HEAD`,
		`git show :0:api/.env`,
		`git show --stat HEAD:api/.env`,
		`git show "$(git rev-parse HEAD):api/.env"`,
		`git show HEAD~ -- '*.env'`,
		`cd api; git cat-file blob HEAD:./.env`,
		`echo HEAD:api/.env | git cat-file --batch`,
		`git blame -s api/.env`,
		`git blame -n api/.env`,
		`git annotate api/.env`,
		`git log -p`,
		`git log --stat -p -- api`,
		`git log -U1 -5 -- api/.env`,
		`git log -L1,1:api/.env`,
		`cd src; git log -p -3 -- :/api/.env`,
		`git diff-tree -p --root HEAD~ api/.env`,
		`git format-patch --stdout --root HEAD -- api/.env`,
		`git diff --no-index src api`,
		`git show HEAD~`,
		`git show -s -p HEAD~`,
		`git show -2`,
		`cd src; git show $(git rev-parse HEAD~)`,
		`git show $(git rev-parse HEAD~)`,
		`git log -p --since="$(echo 2001-01-01)"`,
		`git log -p --grep two --invert-grep`,
		`git log -p --full-diff -- src`,
		`git reflog -p`,
		`git diff-tree -p HEAD $(git mktree </dev/null)`,
		`git log -p -2`,
		`git log -U3 -M50`,
		`git log -p --since 2001-01-01 -S KEY`,
		`git format-patch --stdout --root HEAD`,
		`git archive HEAD api/.env | tar xO`,
	}, []string{
		`git grep KEY src .env.example`,
		`git grep KEY -- '*.go'`,
		`git grep KEY -- ':(glob)*.env'`,
		`git grep KEY -- ':/!*.env*'`,
		`git grep KEY ':(exclude)api'`,
		`git grep KEY HEAD:src`,
		`git grep -l KEY; git grep -c KEY`,
		`git grep --no-index KEY -- '*.go' src`,
		`cd src; git grep KEY`,
		`cd api; git grep KEY ':/!*.env*'`,
		`git ls-files; git ls-files '*.go' | xargs cat; git ls-files | xargs wc -l`,
		`git ls-files -mo --exclude-standard | xargs cat`,
		`git archive HEAD src; git archive HEAD >/dev/null; git archive HEAD | tar t`,
		`git show; git show HEAD -- api 'api/*'; git show HEAD:api`,
		`git diff; git diff HEAD~; git diff HEAD~ HEAD -- .; git diff --cached`,
		`git log; git log --stat -- api/.env; git log -p -1; git log -p HEAD~..`,
		`cd src; git log -p ':/!*.env*'`,
		`git log -p HEAD ^HEAD~; git grep KEY $(git ls-files src)`,
		`git cat-file -s HEAD:api/.env`,
		`git log -p -- gone.js; git log -p 'HEAD^!'; git log -p -n 1; git log -p --grep two`,
		`git log -p $(git rev-parse HEAD~)..HEAD -- src; git show HEAD:src/a.go; git show -q HEAD~`,
		`git grep KEY -- ':!api/.env'; git diff HEAD~ -- ':(exclude)**/.env'`,
	})
}

func TestJudge_StopsADiffOnlyOfASecretThatWasEdited(t *testing.T) {
	t.Parallel()
	diffs := []string{
		`git diff`, `git diff HEAD -- api`, `cd src; git diff-files -p`, `git add -p`, `git stash -p`,
		`git diff -- $(git diff --name-only)`, `git diff HEAD --diff-filter MD --src-prefix a/`,
		`git status -vv`, `git commit -av --dry-run`,
	}
	others := []string{
		`git diff --stat`, `git diff src`, `git diff --cached`, `cd src; git diff ':/!*.env*'`,
		`git diff --check`, `git status -v`, `git show`,
	}
	for then, leaks := range map[string]bool{
		"echo A=1 >>api/.env": true,
		"rm api/.env":         true,
		"echo KEY=hunter3 >api/.env; touch -t 200101010000 api/.env":                                   true,
		"touch -t 200101010000 api/.env":                                                               false,
		"git update-index --split-index; echo A=1 >>api/.env":                                          true,
		"git config core.autocrlf true; rm api/.env; git checkout api; touch -t 200101010000 api/.env": false,
		"git update-index --assume-unchanged api/.env; echo A=1 >>api/.env":                            false,
		"git update-index --skip-worktree api/.env; echo A=1 >>api/.env":                               false,
	} {
		t.Run(then, func(t *testing.T) {
			t.Parallel()
			if g := committed(t, "", then); leaks {
				agreeWithGit(t, g, diffs, others)
			} else {
				agreeWithGit(t, g, nil, diffs)
			}
		})
	}
}

func TestJudge_KnowsWhatGitTracksInEachKindOfCheckout(t *testing.T) {
	t.Parallel()
	const submodule = "git rm -q --cached api/.env; git init -q lib; cp .env lib; git -C lib add .env\n" +
		"git -C lib commit -qm one; git submodule -q add ./lib lib"
	for name, c := range map[string]struct{ initFlags, then, leaking, harmless string }{
		"staged":         {"", "cp .env src; git add -f src/.env", "git diff --cached", "git diff"},
		"just untracked": {"", "git rm -q --cached api/.env", "git diff HEAD", "git diff"},
		"stashed":        {"", "echo A=1 >>api/.env; git stash -q", "git stash show -p", "git stash show; git diff"},
		"only in history": {
			"", "git rm -q --cached api/.env; git commit -qm three; echo >>src/a.go; git commit -qam four",
			"git format-patch --stdout HEAD~2", "git format-patch --stdout HEAD~; git format-patch --stdout -1",
		},
		"stash list": {"", "echo A=1 >>api/.env; git stash -q", "git stash list -p", "git stash list"},
		"stashed whole": {
			"", "echo >.gitignore; git commit -qam all; git stash -qu", "git stash show -p -u", "git stash show -p",
		},
		"merged": {
			"", "git checkout -qb f; echo >>api/.env; git commit -qam f; git checkout -q -; git merge -q --no-ff f",
			"git show -m", "git show",
		},
		"sparse": {
			"", "git sparse-checkout init --cone; git sparse-checkout set src", "git log -p", "git show",
		},
		"SHA-256":     {"--object-format=sha256", "touch -t 200101010000 api/.env", "git grep KEY", "git diff"},
		"split index": {"", "git update-index --split-index", "git grep KEY", "git grep KEY src"},
		"untracked":   {"", "git rm -q --cached api/.env; rm .gitignore", "git grep --untracked KEY", "git grep KEY"},
		"worktree":    {"", "git worktree add -q w; git rm -q --cached api/.env", "cd w; git grep KEY", "git grep KEY"},
		"submodule":   {"", submodule, "git grep --recurse-submodules KEY", "git grep KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agreeWithGit(t, committed(t, c.initFlags, c.then), []string{c.leaking}, []string{c.harmless})
		})
	}
}

func TestJudge_StopsAPatchOfWhatTheScriptItselfStages(t *testing.T) {
	t.Parallel()
	for command, leaks := range map[string]bool{
		`git add -A && git diff --cached`:                            true,
		`cd src; git add .; git commit -qm new; git show`:            true,
		`git commit -qm new api; git show`:                           true,
		`git checkout -qb f && git diff f`:                           true,
		`git stash -q && git stash show -p`:                          true,
		`git add api/main.go && git diff --cached ':!*.lock'`:        false,
		`echo dist >>.gitignore && git add src && git diff --cached`: true,
		`git add -A; git status -v ':/!*.env*'`:                      true,
		`git commit -qam new; git show`:                              true,
		`git add -A && git diff --cached ':/!*.env*'`:                false,
		`git add -A && git commit -m new; git show --stat`:           false,
		`touch b; git add b; git diff --cached`:                      false,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			if g := committed(t, "", "echo /.env >.gitignore; cp .env src; echo >>api/.env"); leaks {
				agreeWithGit(t, g, []string{command}, nil)
			} else {
				agreeWithGit(t, g, nil, []string{command})
			}
		})
	}
}

func TestJudge_AsksGitWithoutRunningOrWritingAnything(t *testing.T) {
	t.Parallel()
	g := committed(t, "", `git checkout -qb side HEAD~; echo side >src/a.go; git commit -qam side; git checkout -q -
		git merge -q -X ours side
		printf '#!/bin/sh\ntouch %s/ran\n' "$PWD" >.git/run; chmod +x .git/run
		mkdir -p .git/hooks .git/info; cp .git/run .git/hooks/post-index-change
		for key in diff.external diff.any.textconv core.fsmonitor filter.any.clean filter.other.process \
			merge.any.driver; do
			git config $key "$PWD/.git/run"
		done
		git config filter.any.required true; git config log.diffMerges remerge
		printf '* diff=any filter=any merge=any\n*.go filter=other\n' >.git/info/attributes
		echo >>src/a.go; echo >>api/.env; touch -t 200101010000 .env.example api/main.go`)
	index, _ := os.ReadFile(g.Root.Abs(".git/index")) // it is compared below
	for _, command := range []string{
		`git diff --ext-diff --textconv`, `git log -p -S KEY`, `git grep --open-files-in-pager='touch ran' KEY`,
		`git -c diff.external='touch ran' diff HEAD~`, `git diff -p -- --output=ran`, `git log -p --outp=ran`,
		`git diff -- --output=ran --`, `git stash show -p -- --output=ran`, `git log -p -S '' --output=ran`,
		`git add -A; git diff --cached`, `git ls-files -m | xargs cat`, `git status -vv`, `git show -m`,
	} {
		judge(g, hosts.Shell, command)
		if made, _ := filepath.Glob(filepath.Join(g.Root.Dir, "ran*")); made != nil {
			t.Fatalf("%s\n\tmade %s", command, made)
		}
	}
	if after, err := os.ReadFile(g.Root.Abs(".git/index")); err != nil || !bytes.Equal(after, index) {
		t.Errorf("the index changed: %v", err)
	}
	if got := judge(g, hosts.Shell, "git diff") + "|" + judge(g, hosts.Shell, "git diff src"); got != "rule api/.env|" {
		t.Errorf("without its filters, git's answer gave %q", got)
	}
}

func TestJudge_AsksGitAboutEachShapeOfPattern(t *testing.T) {
	t.Parallel()
	g := committed(t, "", "echo >>api/.env")
	for _, pattern := range []string{"api", "api/**", "**/*.{env,key}", "a?i/.*", "*/.*", "[a]pi/.env"} {
		text := "---\nwhen: read\nmatch: ['" + pattern + "']\neffect: deny\nfires: [a]\npasses: [b]\n---\nWhy.\n"
		g.Rules = []*record.Rule{record.ParseRule(layout.RuleFile("a"), "a", []byte(text))}
		for _, command := range []string{"git diff", "cd src; git diff", "cd api; git grep KEY"} {
			if got := judge(g, hosts.Shell, command); got != "rule api/.env" {
				t.Errorf("%s, under %s\n\tgave %q", command, pattern, got)
			}
		}
	}
}

// Git's manual says that this searches tracked files too, though some versions skip those that are ignored.
func TestJudge_TakesAnUntrackedSearchForOneOfTrackedFilesToo(t *testing.T) {
	t.Parallel()
	if got := judge(committed(t, "", ""), hosts.Shell, "git grep --untracked KEY"); got != "rule api/.env" {
		t.Errorf("gave %q", got)
	}
}

func TestJudge_NamesTheFilesOfANestedWorktreeAsTheProjects(t *testing.T) {
	t.Parallel()
	g := committed(t, "", "git worktree add -q w")
	for _, command := range []string{"cd w; git grep KEY", "grep -r KEY w"} {
		if got := judge(g, hosts.Shell, command); got != "rule api/.env" {
			t.Errorf("%s\n\tgave %q", command, got)
		}
	}
}

func BenchmarkJudge_GitGrep(b *testing.B) {
	for _, files := range []string{"1000", "10000", "100000"} {
		b.Run(files, func(b *testing.B) {
			g := committed(b, "", `id=$(git rev-parse :src/a.go)
				seq `+files+` | sed "s|.*|100644 $id\tsrc/some/folder/file&.go|" | git update-index --index-info`)
			for b.Loop() {
				judge(g, hosts.Shell, "git grep KEY")
			}
		})
	}
}
