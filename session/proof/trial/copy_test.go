package trial_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// inCopy returns a check that needs the fix, and first runs a script if it is in the copy.
func inCopy(script string) string {
	return `if test "$PWD" = "$COLDSTART_COPY"; then ` +
		script + "; fi; grep -q ok src/word"
}

func TestRun_NothingInTheCopyReachesTheCheckout(t *testing.T) {
	t.Parallel()
	need(t, "sh", "find", "cksum")
	p := begin(t, tool+`printf 'node_modules\ndata\n.venv\n' >.gitignore; echo 'link: data'`+config+`
		mkdir -p node_modules/a data .venv/bin ../shared; echo 1 | tee node_modules/a/f data/f ../shared/f >/dev/null
		ln -s "$PWD/src" absolute; ln -s ../project/src roundabout; ln -s "$PWD/src" node_modules/own
		echo "echo x >'$PWD/.venv/installed'" >.venv/bin/pip; : >.venv/pyvenv.cfg
		git commit -qm a --allow-empty; git branch other; git remote add origin "$PWD"`)
	p.sh(fix)
	in := p.input(inCopy(`set -e; sh .venv/bin/pip
		for f in node_modules/a/f node_modules/own/new data/f data/new absolute/word2 roundabout/word3; do
			echo x >$f
		done
		git add -A; git commit -qm copy; git branch -f other; git tag t; git gc -q --prune=now
		! git push -q origin HEAD:x`))
	const state = "find . -type f -exec cksum {} + | grep -v coldstart/ | sort | cksum"
	before := p.sh(state)
	result, err := trial.Run(t.Context(), in)
	must(t, err)
	p.expect(result, "proved")
	recordtest.Equal(t, p.sh(state), before)
}

func TestRun_ARunLeavesNothingForTheNext(t *testing.T) {
	t.Parallel()
	need(t, "chmod")
	p := begin(t, tool+"echo out >.gitignore")
	p.sh(fix)
	check := inCopy(`test -e out -o ! -f check.sh && exit 1; grep -q cat tool.sh || exit 1
		echo x >tool.sh; rm -rf check.sh .git; mkdir -p out/deep; chmod a-w out .`)
	p.expect(p.try(check), "proved")
	p.expect(p.try(check), "proved")
}

func TestRun_AnInterruptLeavesAUsableCopy(t *testing.T) {
	t.Parallel()
	need(t, "sleep")
	p := begin(t, tool)
	p.sh(fix)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(p.dir + ".running"); err == nil {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	in := p.input(inCopy("rm -r src; : >'" + p.dir + ".running'; sleep 60"))
	if _, err := trial.Run(ctx, in); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	p.expect(p.try("sh check.sh"), "proved")
}

func TestRun_TwoAtOnceTakeTurns(t *testing.T) {
	t.Parallel()
	need(t, "sleep")
	p := begin(t, tool)
	p.sh(fix)
	in := p.input(inCopy("sleep 0.1"))
	results := make([]trial.Result, 3)
	var group errgroup.Group
	for i := range results {
		group.Go(func() (err error) { results[i], err = trial.Run(t.Context(), in); return err })
	}
	must(t, group.Wait())
	for _, result := range results {
		p.expect(result, "proved")
	}
}

func TestRun_InOtherKindsOfCheckout(t *testing.T) {
	t.Parallel()
	need(t, "sh")
	const submodule = `git init -q ../lib; echo bad >../lib/word; git -C ../lib add -A; git -C ../lib commit -qm a
		rmdir src; git -c protocol.file.allow=always submodule add -q ../lib src` + "\n"
	for _, test := range []struct{ name, start, work, check, want string }{
		{"work beside a submodule", submodule, ": >new", "test -f new -a -f src/word", "proved"},
		{"work in a submodule", submodule, fix + "git -C src commit -qam b", "grep -q ok src/word", "proved"},
		{"a submodule that was dirty before", submodule + fix, ": >new", "grep -q ok src/word", "none"},
		{"a new submodule", "", submodule, "test -f src/word", "proved"},
		{
			"line ends that git changes", `echo '* eol=crlf' >.gitattributes; printf 'a\r\n' >src/a`,
			`printf 'a\r\nb\r\n' >src/a`, `grep -q $'a\r' src/a`, "none",
		},
		{
			"long object ids", "rm -rf .git; git init -q --object-format=sha256\n" + tool, fix,
			"git status && sh check.sh", "proved",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := begin(t, test.start)
			p.sh(test.work)
			p.expect(p.try(test.check), test.want)
		})
	}
	t.Run("a root below the top level", func(t *testing.T) {
		t.Parallel()
		p := begin(t, "mkdir -p e2e/app/src; cp -R .coldstart e2e/app; : >above; (cd e2e/app\n"+tool+")")
		p.open("e2e/app")
		p.sh("cd e2e/app; : >a_test.sh\n" + fix)
		result := p.try("test -f ../../above && sh check.sh")
		p.expect(result, "proved")
		recordtest.Equal(t, result.ChangedTests, []string{"a_test.sh"})
	})
	t.Run("before the first commit", func(t *testing.T) {
		t.Parallel()
		p := begin(t, tool)
		p.sh("rm -rf .git; git init -q")
		p.open(".")
		p.sh(fix)
		p.expect(p.try("sh check.sh"), "proved")
	})
}

func TestRun_AnNpmWorkspaceUsesTheCopysCode(t *testing.T) {
	t.Parallel()
	need(t, "node", "npm")
	p := begin(t, `echo node_modules >.gitignore; mkdir -p packages/calc node_modules/dependency
		echo '{"workspaces": ["packages/*"], "scripts": {"test": "node --test"}}' >package.json
		echo 'exports.add = (a, b) => a - b' >packages/calc/index.js; ln -s ../packages/calc node_modules/calc
		echo 'module.exports = require("calc")' >node_modules/dependency/index.js
		echo 'require("node:test")("sum", () =>
			require("assert").equal(require("dependency").add(2, 3), 5))' >a.test.js`)
	p.sh(`echo 'exports.add = (a, b) => a + b' >packages/calc/index.js`)
	p.expect(p.try("npm test"), "proved")
}

func TestRun_AnInstalledPythonProjectUsesTheCopysCode(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	// Each puts into the folder of installed packages what one kind of install does.
	for name, install := range map[string]string{
		"editable by path": `echo "$PWD/src" >../site/calc.pth`,
		"editable by finder": `echo 'import finder' >../site/calc.pth; cat >../site/finder.py <<EOF
import importlib.util, sys
class Finder:
    def find_spec(name, path, target=None):
        return importlib.util.spec_from_file_location(name, "$PWD/src/calc/__init__.py") if name == "calc" else None
sys.meta_path.append(Finder)
EOF`,
		"copied": "cp -R src/calc ../site",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := begin(t, `mkdir src/calc ../site; : >src/calc/__init__.py; echo 'two = 1' >src/calc/numbers.py`)
			p.sh("echo 'two = 2' >src/calc/numbers.py\n" + install)
			site := filepath.Join(filepath.Dir(p.dir), "site")
			p.expect(p.try(`python3 -B -c "import site; site.addsitedir('`+site+`')
from calc.numbers import two; assert two == 2"`), "proved")
		})
	}
}

// These tests change the environment, so they cannot run beside the others.

func TestRun_PathsInVariablesLeadToTheCopy(t *testing.T) {
	p := begin(t, `printf '#!/bin/sh\necho bad\n' >src/mytool; chmod +x src/mytool
		mkdir ../bin; ln -s "$PWD/src/mytool" ../bin/linked`)
	p.sh("echo 'echo ok' >>src/mytool")
	folders := []string{p.dir + "/src", p.dir + "/../bin", os.Getenv("PATH")}
	t.Setenv("PATH", strings.Join(folders, string(filepath.ListSeparator)))
	p.expect(p.try("mytool | grep ok"), "proved")
	p.expect(p.try("'"+p.dir+"/src/mytool' | grep ok"), "proved")
	p.expect(p.try("linked | grep ok"), "unknown")
}

func TestRun_KeepsFewCopies(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData", "TMPDIR"} {
		t.Setenv(name, home)
	}
	cache, err := os.UserCacheDir()
	must(t, err)
	kept := func() int {
		found, err := filepath.Glob(filepath.Join(cache, "coldstart/copies/*/checkout"))
		must(t, err)
		return len(found)
	}
	var projects []*project
	for range 10 {
		p := begin(t, "")
		p.sh(fix)
		p.expect(p.try("test -f src/word"), "proved")
		projects = append(projects, p)
	}
	recordtest.Equal(t, kept(), 8)
	must(t, os.RemoveAll(filepath.Join(projects[8].dir, ".git")))
	must(t, trial.RemoveCopies(t.Context(), projects[9].dir, projects[0].dir))
	recordtest.Equal(t, kept(), 6)
}

func TestRun_KeepsNoCopyInsideTheCheckout(t *testing.T) {
	p := begin(t, tool)
	p.sh(fix)
	t.Setenv("TMPDIR", t.TempDir())
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, p.dir)
	}
	p.expect(p.try(`case $PWD in '`+p.dir+`'/*) exit 1;; esac; sh check.sh`), "proved")
}

func TestRun_GitComparesFilesInTheCopyAsInTheCheckout(t *testing.T) {
	t.Parallel()
	p := begin(t, tool+`git config core.autocrlf true; git config core.filemode false
		printf 'a\r\n' >notes.txt; git add notes.txt; git update-index --chmod=+x notes.txt`)
	p.sh(fix)
	p.expect(p.try("git diff --quiet -- notes.txt && grep -q ok src/word"), "proved")
}
