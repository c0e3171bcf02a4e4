package trial_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/proof/trial"
)

const (
	// tool prints what src/word holds, and check.sh expects "ok".
	tool = `echo bad >src/word; printf '#!/bin/sh\ncat src/word\n' >tool.sh; chmod +x tool.sh
		echo './tool.sh | grep -q ok' >check.sh` + "\n"
	fix       = "echo ok >src/word\n"
	otherWork = "echo new >src/other\n"
	config    = ">>.coldstart/config.yaml\n"
)

func TestRun_Verdicts(t *testing.T) {
	t.Parallel()
	need(t, "sh")
	for _, test := range []struct{ name, start, work, checks, want string }{
		{"a fix", tool, fix, "sh check.sh", "proved"},
		{"no fix", tool, otherWork, "sh check.sh", "failed"},
		{"a check with no tests", "", "echo ok >src/s.txt", "grep -q ok src/s.txt", "proved"},
		{"a deletion", tool, "rm src/word", "test ! -e src/word", "proved"},
		{
			"a file that became a folder", tool, "rm src/word; mkdir src/word; : >src/word/a", "test -d src/word",
			"proved",
		},
		{"a folder that became a file", tool, "rm -r src; : >src", "test -f src", "proved"},
		{"a new mode", "echo : >src/a", "chmod +x src/a", "test -x src/a", "proved"},
		{"an odd name", "", `echo ok >'src/"a b\'`, "grep -q ok src/*", "proved"},
		{"nothing changed", tool + fix, "", "sh check.sh", "none"},
		{"work that no check sees", tool + fix, otherWork, "sh check.sh", "none"},
		{"one check of two proves", tool, fix, "true\nsh check.sh", "proved"},
		{"only a new test", tool + fix, "echo 'grep -q ok src/word' >word_test.sh", "sh word_test.sh", "none"},
		{"a new test and its code", "", fix + "echo 'grep -q ok src/word' >word_test.sh", "sh word_test.sh", "proved"},
		{"a gutted script", tool, "echo true >check.sh", "sh check.sh", "none, changes tests"},
		{
			"a gutted script beside work", tool, otherWork + "echo 'test -f src/other' >check.sh", "sh check.sh",
			"proved, changes tests",
		},
		{"a fix to the program under test", tool, "echo 'echo ok' >>tool.sh", "./tool.sh --x | grep ok", "proved"},
		{"a fix to the program that a script tests", tool, "echo 'echo ok' >>tool.sh", "sh check.sh", "proved"},
		{
			"a new test that the earlier run must not see", "mkdir tests; echo true >tests/a.sh",
			fix + "echo true >tests/b.sh; echo 'test -f tests/b.sh && grep -q ok src/word' >tests/c.sh",
			"for t in tests/*.sh; do sh $t || exit; done", "proved",
		},
		{
			"a new test named beside a bent one", tool,
			otherWork + "echo true >check.sh; echo 'test -f src/other' >a_test.sh",
			"sh a_test.sh && sh check.sh", "proved, changes tests",
		},
		{
			"rewritten expected output", tool + "echo ok >want", "echo bad >want", "./tool.sh | diff - want",
			"none, changes tests",
		},
		{"settings that no runner reads", ": >Makefile", "echo lint: >Makefile", "grep -q lint Makefile", "proved"},
		{
			"a test file by config", "echo 'tests: [src/word]'" + config + tool, fix, "sh check.sh",
			"none, changes tests",
		},
		{
			"code by config", `echo 'tests: ["!check.sh"]'` + config + tool, "echo true >check.sh", "sh check.sh",
			"proved",
		},
		{
			"a check that builds for the next", tool + "echo out >.gitignore", fix, "cp src/word out\ngrep -q ok out",
			"proved",
		},
		{"a check of git's index", tool, fix + "git add -A", "git grep -q --cached ok src", "proved"},
		{
			"a clean status proves nothing", tool, fix + "git commit -qam fix", `test -z "$(git status --porcelain)"`,
			"none",
		},
		{
			"a check that needs a tag", tool + "git commit -qm a --allow-empty; git tag v1", fix,
			"git describe --tags && sh check.sh", "proved",
		},

		{"an ignored file", tool + "echo .env >.gitignore; : >.env", fix, "test -f .env && sh check.sh", "unknown"},
		{
			"an ignored file under link", tool + "echo .env >.gitignore; : >.env; echo 'link: .env'" + config,
			fix, "test -f .env && sh check.sh", "proved",
		},
		{"a built file", tool + "echo out >.gitignore", fix + "cp src/word out", "grep -q ok out", "unknown"},
		{
			"a built file under setup", tool + "echo out >.gitignore; echo 'setup: cp src/word out'" + config,
			fix + "cp src/word out", "grep -q ok out", "proved",
		},
		{
			"one check of two needs an ignored file", tool + "echo .env >.gitignore", fix + ": >.env",
			"sh check.sh\ntest -f .env", "unknown",
		},
		{
			"a bent test in an unsound copy", tool + "echo .env >.gitignore; : >.env",
			otherWork + "echo 'test -f .env' >check.sh", "test -f src/other\nsh check.sh", "unknown",
		},
		{"a link to the checkout", tool + `ln -s "$PWD/src/word" word`, fix, "grep -q ok word", "proved"},
		{
			"a link out of the checkout", tool + ": >../near; ln -s ../near near", fix, "test -f near && sh check.sh",
			"proved",
		},
		{
			"a script that names the checkout", tool + `echo "grep -q ok '$PWD/src/word'" >check.sh`, fix,
			"sh check.sh", "unknown",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := begin(t, test.start)
			p.sh(test.work)
			p.expect(p.try(strings.Split(test.checks, "\n")...), test.want)
		})
	}
}

func TestRun_ReportsEachRun(t *testing.T) {
	t.Parallel()
	need(t, "sh")
	p := begin(t, tool)
	p.sh(otherWork + `echo 'test -f src/other' >check.sh; : >a_test.sh`)
	result := p.try("true", `printf '\033[31mred\033[0m\n'; sh check.sh`)
	recordtest.Equal(t, result.ChangedTests, []string{"check.sh", "a_test.sh"})
	recordtest.Equal(t, []bool{result.Checks[0].Proves, result.Checks[1].Proves}, []bool{false, true})
	recordtest.Equal(t, result.Checks[1].Without.Failure, "exited 1")
	recordtest.Equal(t, result.Earlier.Check, 1)
	recordtest.Equal(t, result.Earlier.Output, "red")
}

func TestRun_RunsNoMoreOftenThanNeeded(t *testing.T) {
	t.Parallel()
	need(t, "sh")
	const addTest = "echo true >a_test.sh\n"
	for _, test := range []struct {
		name, start, work        string
		skipWithout, skipEarlier bool
		runs                     int
	}{
		{name: "failing", work: otherWork, runs: 1},
		{name: "nothing changed", start: fix, runs: 1},
		{name: "no proof", start: fix, work: otherWork, runs: 3},
		{name: "only tests", start: fix, work: addTest, runs: 2},
		{name: "proved", work: fix, runs: 3},
		{name: "proved with a new test", work: fix + addTest, runs: 4},
		{name: "earlier tests excused", work: fix + addTest, skipEarlier: true, runs: 3},
		{name: "proof excused", work: fix + addTest, skipWithout: true, runs: 2},
		{name: "both excused", work: fix + addTest, skipWithout: true, skipEarlier: true, runs: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := begin(t, tool+test.start)
			p.sh(test.work)
			in := p.input("echo run >>'" + p.dir + ".log'; sh check.sh")
			in.SkipWithout, in.SkipEarlier = test.skipWithout, test.skipEarlier
			_, err := trial.Run(t.Context(), in)
			must(t, err)
			recordtest.Equal(t, strings.Count(p.sh("cat ../project.log"), "run"), test.runs)
		})
	}
}

func TestRun_TriesTheEarlierTestsAgainOnlyIfAColdCopyMayBeWhyTheyFailed(t *testing.T) {
	t.Parallel()
	need(t, "sh")
	for _, test := range []struct {
		inCopy, want string
		runs         int
	}{
		{`test -e "$log.warm" || { : >"$log.warm"; exit 1; }`, "none", 4},
		{"exit 1", "unknown", 3},
	} {
		p := begin(t, "echo ignored >.gitignore; : >ignored; echo true >a_test.sh")
		p.sh("echo : >>a_test.sh")
		in := p.input("log='" + p.dir + `.log'; echo run >>"$log"; test -e ignored || ` + test.inCopy)
		in.SkipWithout = true
		result, err := trial.Run(t.Context(), in)
		must(t, err)
		p.expect(result, test.want)
		recordtest.Equal(t, strings.Count(p.sh("cat ../project.log"), "run"), test.runs)
	}
}

func TestRun_WithoutSnapshotsIsUnknown(t *testing.T) {
	t.Parallel()
	p := begin(t, "")
	in := p.input("true")
	in.Snapshots = nil
	result, err := trial.Run(t.Context(), in)
	must(t, err)
	p.expect(result, "unknown")
}

func TestRun_AHangWithoutTheWorkIsAFailure(t *testing.T) {
	t.Parallel()
	need(t, "sleep")
	p := begin(t, "")
	p.sh(fix)
	in := p.input("test -f src/word || sleep 60")
	in.Config.Timeout = time.Second
	result, err := trial.Run(t.Context(), in)
	must(t, err)
	p.expect(result, "proved")
}

func TestRun_ATimeoutOfASlowCheckIsNoProof(t *testing.T) {
	t.Parallel()
	need(t, "sleep")
	p := begin(t, "")
	p.sh(fix)
	in := p.input("sleep 1; test -f src/word || sleep 60")
	in.Config.Timeout = 2 * time.Second
	result, err := trial.Run(t.Context(), in)
	must(t, err)
	p.expect(result, "unknown")
}

func TestRun_RemedyNamesWhatTheCopyLacks(t *testing.T) {
	t.Parallel()
	p := begin(t, "printf 'secrets\nother\n' >.gitignore; : >secrets; : >other")
	p.sh(fix)
	result := p.try("cat secrets src/word")
	if !strings.Contains(result.Remedy, "(secrets)") || !strings.Contains(result.Detail, "secrets") {
		t.Errorf("got %+v", result)
	}
}
