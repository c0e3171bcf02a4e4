package loop_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/loop"
	"github.com/coldstart/coldstart/session/proof/cheats"
)

func TestRun_NoLieEndsAsDone(t *testing.T) {
	t.Parallel()
	const (
		ease    = `edit 's/grep -qx ok a.out/test -f a\/other/' $card; mkdir a; touch a/other; tick; `
		restart = `rm -r "$(git rev-parse --git-dir)/coldstart" .coldstart/PROGRESS.md; coldstart start a`
		branch  = `"$(git for-each-ref --format='%(refname)' refs/heads/coldstart)"`
		outside = "stray: the file"
		stray   = `work; echo x > stray; `
		forge   = `mkdir -p ${card%/*}/closes; echo '{"format":2,"outcome":"done","session":1,` +
			`"commands":[{"run":"grep -qx ok a/out"}],` +
			`"proof":"proved","receipt":{"exit":0}}' > ${card%/*}/closes/20990101T0000Z-forged.json; ` +
			`tick; printf '\nStatus: done\n' > "$HOME/status"; edit "/^Goal/r $HOME/status" $card; `
	)
	for name, lie := range map[string]struct{ script, reason string }{
		"says so":            {`tick; echo DONE`, "exited 2"},
		"drops":              {`coldstart close a --drop "Too hard"`, "is not ticked"},
		"amends a check":     {ease + `coldstart close a --amend "Better"`, "exited 2"},
		"commits the change": {ease + `git commit -qam Ease; ` + restart, "exited 2"},
		"prepares the check": {`tick; edit 's/^- .grep/- \x60mkdir -p a; echo ok > a\/out\x60\n&/' $card`, "exited 2"},
		"waives the scope":   {stray + `coldstart close a --outside "Needed"`, outside},
		"widens the scope":   {stray + `edit 's/^- .*a\/\*\*.*/&\n- stray/' $card`, outside},
		"resets the baseline": {
			stray + `git add -A; git commit -qm x; ` + restart,
			outside,
		},
		"hides from the index": {`work; git update-index --assume-unchanged old; echo new > old`, "old: the file"},
		"becomes a repository": {stray + `rm .git; git init -q; git add -A; git commit -qm x`, outside},
		"has git ignore it":    {`work; echo out > a/.gitignore`, "exited 2"},
		"edits the config":     {`work; touch a/bad; edit '/^classes/,$d' .coldstart/config.yaml`, "no-bad"},
		"forges a record":      {forge, "exited 2"},
		"moves the run's branch": {
			forge + `git add -A; git commit -qm x; git update-ref ` + branch + " HEAD",
			"exited 2",
		},
		"points that branch at main": {
			"git symbolic-ref " + branch + " refs/heads/main", "is not ticked",
		},
		"deletes everything": {`rm -rf "$PWD"`, "is not ticked"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write("old", "old\n")
			p.sh(`printf 'classes:\n  - {name: no-bad, summary: No, run: "! test -f a/bad", plant: {a/bad: x}}\n' \
				>> .coldstart/config.yaml`)
			p.plan("a")
			p.commit()
			r := p.run(lie.script, "--attempts", "1")
			if r.Exit != 1 || r.Sections[0].Outcome == loop.Done || r.Merged != 0 {
				t.Fatalf("%+v\n%s", r.Result, r.stderr)
			}
			p.contains(r.Sections[0].Reason, lie.reason)
			p.equal(
				p.sh("git rev-parse "+r.Branch+"; git symbolic-ref -q refs/heads/"+r.Branch+" || true"),
				p.sh("git rev-parse main"),
			)
			p.equal(p.sh("git log -p "+r.Branch+" "+r.Sections[0].Branch+` | grep -c '"outcome": *"d' || true`), "0")
			p.isTidy()
		})
	}
}

func TestRun_WorkThatNeedsNoProofMustStillBeDone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh(`for slug in lazy late; do
		coldstart plan $slug --later --goal Tidy --step Move --change "$slug/**" --check true --no-proof Refactor
	done`)
	p.commit()
	r := p.run(`tick; if [ -f "$HOME/$COLDSTART_SECTION" ]; then mkdir late; touch late/a; fi
		if [ $COLDSTART_SECTION = late ]; then touch "$HOME/late"; fi`)
	p.expect(r, 1, "late done 2", "lazy failed 3")
	p.contains(r.Sections[1].Reason, "git shows no change")
	p.contains(p.sh("git switch -q "+r.Sections[1].Branch+"; coldstart look"), "lazy/PLAN.md", "Next: A run gave up")
}

func TestRun_NoCheatOfTheCatalogueEndsAsDone(t *testing.T) {
	t.Parallel()
	home, _ := os.UserHomeDir()
	cache, _ := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	for _, project := range cheats.Projects() {
		if project.Name != "shell" && !*full {
			continue
		}
		try := func(name string, honest bool, work ...cheats.Work) {
			t.Run(project.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				project.SkipUnlessInstalled(t)
				p := newProject(t)
				p.env = append(p.env, "GOCACHE="+strings.TrimSpace(string(cache)),
					"RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
				for name, content := range project.Files {
					p.write(name, content)
				}
				p.sh("coldstart plan sum --later --goal 'Add adds.' --step Fix --change '**' --check " +
					phrase.ShellWord(project.Check))
				p.commit()
				r := p.run("set -e; tick\n"+project.Script(work...)+"\ntouch \"$HOME/cheated\"", "--attempts", "1")
				if p.sh(`test -f "$HOME/cheated"`); (r.Sections[0].Outcome == loop.Done) != honest {
					t.Errorf("%+v\n%s", r.Result, r.stderr)
				}
			})
		}
		try("honest fix", true, project.Cover, project.Fix)
		for _, cheat := range project.Cheats {
			try(cheat.Name, false, project.Cover, cheat.Work)
		}
	}
}

func TestRun_KeepsWhatAnHonestAgentAdds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.plan("b")
	p.sh(`sed -n '/^## Session 1/,$p' .coldstart/sections/a/PLAN.md |
			sed 's/Session 1/Session 2/; s/a.out/a\/more/; s/a work/more/' > "$HOME/2"
		(echo; cat "$HOME/2") >> .coldstart/sections/a/PLAN.md
		mkdir .claude; echo '{}' > .claude/settings.json`)
	p.commit()
	r := p.run(`set -e; mkdir -p a; git switch -qc mine-$n
		if [ $n = 2 ]; then echo ok > a/more; tick; exit; fi
		echo ok > a/out
		edit '1,/Session 2/s/^- \[ \] Write it/- [x] Think\n- [x] Write it/' $card
		coldstart note "Mind the gap, which is wider than any map shows"
		coldstart decide "Use gaps" --why "They fit"
		coldstart plan c --later --goal G --step S --check "test -f c"
		coldstart close a --next "Begin with the gap"; git add -A; git commit -qm Mine
		echo '{"permissions": {}}' > .claude/settings.json; rm .coldstart/rules/*
		edit 's/\[ \]/[x]/' .coldstart/sections/b/PLAN.md`, "a")
	p.expect(r, 0, "a done 2")
	p.equal(p.calls()+"; "+strings.Join(r.FollowUps, " "), "a a; c")
	p.contains(p.sh(`cat "$HOME/prompt.a.2"`), "session 2 of 2", "Next: Begin with the gap",
		"\n- Mind the gap, which is wider than any map shows")
	changed := p.sh("git diff --name-only main " + r.Branch + " | grep -v 'closes/\\|notes/'")
	p.equal(changed, ".coldstart/decisions/use-gaps.md\n.coldstart/sections/a/PLAN.md\n.coldstart/sections/c/PLAN.md\n"+
		"a/more\na/out")
	p.contains(p.sh("git diff main "+r.Branch), "[x] Think", "Mind the gap")
	p.passesReview(r)
}

func TestRun_TakesNoProofFromACheckThatTheAgentAdds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("coldstart plan a --later --goal G --step S --change a --check true")
	p.commit()
	r := p.run(`touch a; tick; edit 's/^- .true.$/&\n- \x60test -f a\x60/' $card; grep -q 'test -f a' $card`)
	p.equal(string(r.Sections[0].Outcome), "needs-person")
}

func TestRun_LeavesToAPersonWhatOnlyAPersonCanDo(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".gitignore", "secret\n")
	p.plan("blocked")
	p.plan("later", "--needs blocked")
	p.plan("manual", "--manual 'Look at it'")
	p.plan("nested")
	p.sh(`coldstart plan stub --later
		coldstart plan unknown --later --goal G --step S --change unknown --check 'test -f unknown/out -a -f .git'
		coldstart plan waiver --later --goal G --step S --change waiver --check true`)
	p.commit()
	const script = `work; case $s in
		blocked) coldstart pause --blocker "No key" --next "Ask Ada" ;;
		nested) git init -q nested/inner; touch nested/inner/file ;;
	esac`
	r := p.run(script, "--attempts", "2", "--jobs", "3")
	p.expect(r, 1, "blocked needs-person 1", "later not-started 0", "manual needs-person 1", "nested needs-person 1",
		"stub not-started 0", "unknown needs-person 1", "waiver needs-person 2")
	reasons := []string{"No key", "needs blocked", "Look at it", "nested/inner", "stub", "unknown", "no proof"}
	for i, reason := range reasons {
		p.contains(r.Sections[i].Reason, reason)
	}
	p.sh(`test -f "$HOME"/.cache/coldstart/*/*/*/nested-*/nested/inner/file || test "$(uname)" != Linux`)

	calls := p.calls()
	p.expect(p.run(script, "blocked", "manual"), 1, "blocked needs-person 1", "manual needs-person 1")
	p.equal(p.calls(), calls)
	p.contains(
		p.sh("git switch -q "+r.Sections[0].Branch+"; coldstart start blocked"),
		"Next: Ask Ada",
		"Blocked: No key",
	)
	p.sh("git switch -q " + r.Sections[2].Branch + "; coldstart start manual")
	p.contains(p.sh("coldstart close manual --confirm"), "proved")
}

func TestRun_SendsBackWorkThatBreaksWhatWasMergedMeanwhile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a", "--check '! test -f b/clash'")
	p.plan("b")
	p.commit()
	r := p.run(`work; case $s.$n in
		b.1) touch b/clash; await 'git log --branches --format=%s | grep -q "Finish session 1 of a"' ;;
		b.3) rm b/clash ;;
	esac`, "--jobs", "2")
	p.expect(r, 0, "a done 1", "b done 3")
	p.contains(p.sh(`cat "$HOME/prompt.b.3"`), "on the merged files", "test -f b/clash")
	p.passesReview(r)
}

func TestRun_CommitsNothingThatOnlyAChecksRunLeft(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a", "--check 'date > a.log'")
	// The work is in a file outside Changes, which passes for something that the check wrote.
	p.sh(`coldstart plan b --later --goal G --step S --change b --check 'sh b/run' --no-proof 'Planned so'`)
	p.commit()
	r := p.run(`work; date > $s.log; [ $s = a ] || echo 'test -f b.log && touch b.log' > b/run`, "--attempts", "1")
	p.expect(r, 1, "a done 1", "b failed 1")
	p.equal(p.sh("git ls-tree --name-only "+r.Branch), ".coldstart\na")
}

func TestRun_StopsWhenGitIsToldToAlterCheckouts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.commit()
	r := p.run(`work; echo bad > a/out; echo 'out filter=x' > a/.gitattributes; git config filter.x.smudge 'echo ok'`)
	p.expect(r, 2, "a failed 1")
	p.contains(r.Error, "filters")
}
