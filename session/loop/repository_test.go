package loop_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestRun_RunsNoHookSignsNothingAndNeedsNoIdentity(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.plan("b")
	p.commit()
	for _, hook := range []string{"pre-commit", "post-checkout", "post-index-change", "reference-transaction"} {
		p.write(".git/hooks/"+hook, "#!/bin/sh\ntouch \"$HOME/hooked\"; exit 1\n")
	}
	p.sh("git config commit.gpgSign true; git config gpg.program false; git config user.useConfigOnly true")
	p.write("mine", "not committed\n")
	p.env = slices.DeleteFunc(p.env, func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_AUTHOR") || strings.HasPrefix(entry, "GIT_COMMITTER")
	})
	r := p.run("work", "--jobs", "2")
	p.expect(r, 0, "a done 1", "b done 1")
	p.contains(r.stderr, "without your changes to mine")
	p.equal(
		p.sh(`test ! -f "$HOME/hooked"; git log --format=%an main..`+r.Branch+` | uniq; cat mine`),
		"Coldstart\nnot committed",
	)
}

func TestRun_MergesAProjectInAFolderThatCommitsItsMapsAndPointer(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("rm -r .coldstart; mkdir app")
	p.dir += "/app"
	p.sh("coldstart init --hosts none; : > .coldstart/.gitignore")
	p.plan("a")
	p.plan("b")
	p.sh("coldstart regenerate; coldstart plan; coldstart close")
	p.commit()
	r := p.run(`coldstart decide "Choice of $s" --why W; work
		touch "$HOME/$s"; await 'test -f "$HOME/a" -a -f "$HOME/b"'`, "--jobs", "2")
	p.expect(r, 0, "a done 1", "b done 1")
	p.contains(p.sh("git show "+r.Branch+":./.coldstart/decisions/MAP.md"), "Choice of a", "Choice of b")
	p.equal(p.sh("git diff --name-only main "+r.Branch+" -- .coldstart/PROGRESS.md"), "")
	p.passesReview(r)
}

func TestRun_HonoursAPauseAndLeavesALiveBuildAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.plan("b")
	p.commit()
	p.sh(`coldstart start a; mkdir a; echo ok > a/out; coldstart pause --next "Only tick it"
		git add -A; git commit -qm Half; coldstart start b`)
	r := p.run("tick")
	p.expect(r, 0, "a done 1", "b not-started 0")
	p.contains(r.Sections[1].Reason, "this checkout")
	p.contains(p.sh(`cat "$HOME/prompt.a.1"; git diff main `+r.Branch), "Next: Only tick it", `"proof": "proved"`)
}

func TestRun_GivesEachWorktreeItsOwnDependencies(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".gitignore", "node_modules/\ndata/\nbuilt\n")
	p.write("node_modules/lib/index.js", "lib\n")
	p.write("data/set", "data\n")
	p.sh(`printf 'link: [data]\nsetup: cat data/set node_modules/lib/index.js > built\n' >> .coldstart/config.yaml`)
	p.plan("a", "--check 'grep lib built'")
	p.sh(`coldstart plan b --later --goal G --step S --change b \
		--check 'test -f b/out && grep patched node_modules/lib/index.js'`)
	p.commit()
	r := p.run(`grep -q data built && work; echo patched > node_modules/lib/index.js`, "--attempts", "1")
	p.expect(r, 1, "a done 1", "b failed 1")
	p.equal(p.sh("cat node_modules/lib/index.js"), "lib")

	p.sh("rm data/set; git branch -D " + r.Branch + " " + r.Sections[1].Branch)
	r = p.run("work", "a")
	p.expect(r, 1, "a needs-person 0")
	p.contains(r.Sections[0].Reason, "the setup exited 1")
}

func TestRun_CommitsNoneOfTheUsersIgnoredFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".gitignore", "node_modules/\n.env\n")
	p.write("node_modules/lib/index.js", "lib\n")
	p.write(".env", "TOKEN=1\n")
	p.sh("echo 'link: [.env]' >> .coldstart/config.yaml")
	p.plan("a", "--change .gitignore")
	p.commit()
	p.expect(p.run("test -f .env && echo dist > .gitignore && work"), 0, "a done 1")
	p.equal(p.sh("git log --all --oneline -- .env node_modules"), "")
}

func TestRun_JudgesTheWorktreesCodeUnderAnEditableInstall(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip(err)
	}
	found, _ := exec.CommandContext(t.Context(), python, "-c", "import sys; print(sys.executable, end='')").Output()
	p.write("src/app.py", "ANSWER = 0\n")
	p.sh(string(found) + ` -m venv --without-pip "$HOME/env"
		for dir in "$HOME"/env/lib/*/site-packages; do echo "$PWD/src" > "$dir/app.pth"; done
		coldstart plan a --later --goal G --step S --change src \
			--check "$HOME/env/bin/python -B -c 'import app; assert app.ANSWER == 42'"`)
	p.commit()
	r := p.run("echo 'ANSWER = 42' > src/app.py; tick", "--attempts", "1")
	p.expect(r, 0, "a done 1")
}

func TestRun_LeavesAnotherProjectsRecordAndSettingsAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("mkdir app")
	p.dir += "/app"
	p.sh("coldstart init --root . --hosts none")
	p.plan("a")
	p.commit()
	r := p.run(`work; rm ../.coldstart/rules/*
		mkdir ../.claude; echo {} > ../.claude/settings.json; echo ok > ../shared`)
	p.expect(r, 0, "a done 1")
	p.equal(p.sh("git -C .. diff --name-only main "+r.Branch+" -- ':!app'"), "shared")
}

func TestRun_TakesNothingThatTheSetupWritesForWork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("echo 'setup: mkdir -p a; echo ok > a/out' >> .coldstart/config.yaml")
	p.plan("a")
	p.commit()
	r := p.run("tick")
	p.expect(r, 1, "a needs-person 0")
	p.contains(r.Sections[0].Reason, "the setup changes a/out")
}

func TestRun_SendsBackWorkThatBreaksTheRecordOnceMerged(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`echo "classes: [{name: one, summary: S, run: '! test -f a/clash -a -f b/clash', ` +
		`plant: {a/clash: x, b/clash: x}}]" \
		>> .coldstart/config.yaml`)
	p.plan("a")
	p.plan("b")
	p.commit()
	r := p.run(`work; touch $s/clash; case $s.$n in
		b.1) await 'git log --branches --format=%s | grep -q "Finish session 1 of a"' ;;
		b.2) rm b/clash ;;
	esac`, "--jobs", "2")
	p.expect(r, 0, "a done 1", "b done 2")
	p.contains(p.sh(`cat "$HOME/prompt.b.2"`), "after the merge")
	p.passesReview(r)
}
