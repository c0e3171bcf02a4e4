package hardening

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/record/layout"
)

// A scenario is a writing verb, and a project in which it has work to do.
type scenario struct {
	name  string
	args  []string
	setUp func(project)
	// once is set for a verb that, run again after its first write, would do more
	// or refuse; what is left of it is then up to the remedy that verify prints.
	once bool
}

var scenarios = []scenario{
	{name: "init", args: []string{"init", "--hosts", "claude,codex"}, setUp: application},
	{name: "plan", args: strings.Fields("plan Third --goal Goal --step Step --check true"), setUp: planned, once: true},
	{name: "plan later", args: strings.Fields("plan Third --later --about Soon"), setUp: started, once: true},
	{name: "note", args: strings.Fields("note Careful --path main.go"), setUp: started, once: true},
	{name: "start", args: []string{"start"}, setUp: planned},
	{name: "switch", args: []string{"start", "second"}, setUp: started},
	{name: "pause", args: []string{"pause", "--next", "Go on here", "--blocker", "db down"}, setUp: started},
	{name: "decide", args: strings.Fields("decide Less --why Fine --supersedes use-more"), setUp: started, once: true},
	{name: "close", args: []string{"close"}, setUp: ticked},
	{name: "drop", args: []string{"close", "first", "--drop", "Not needed"}, setUp: started},
	{name: "upgrade", args: []string{"init", "--upgrade"}, setUp: format1},
	{name: "start in git", args: []string{"start"}, setUp: committed},
	{name: "pause in git", args: []string{"pause", "--next", "Go on here"}, setUp: worked},
	{name: "close in git", args: []string{"close"}, setUp: worked},
	{name: "regenerate", args: []string{"regenerate"}, setUp: edited},
	{name: "dock add", args: []string{"dock", "add", "./tools/tidy"}, setUp: planned},
	{name: "dock remove", args: []string{"dock", "remove", "tidy"}, setUp: docked, once: true},
	{name: "import", args: []string{"import", "adr", "docs/adr"}, setUp: planned},
	{name: "uninstall", args: []string{"uninstall"}, setUp: docked},
}

func application(p project) {
	p.write("main.go", "package main\n")
	p.write("check.sh", "eval \"$MEDDLE\"; test ! -e main_test.go || grep -q done main.go\n")
	p.write("CLAUDE.md", "# Our own words\n")
	p.write(".claude/settings.json", "{\"model\": \"ours\"}\n")
	p.write("tools/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy up.\n---\nRun the script.\n")
	p.write("tools/tidy/run.sh", "#!/bin/sh\n")
	must(p.t, os.Chmod(p.path("tools/tidy/run.sh"), 0o755))
	p.write("docs/adr/0001-files.md", "# 1. Use files\n\nDate: 2026-01-02\n\n## Status\n\nAccepted\n")
	p.write("docs/adr/0002-json.md",
		"# 2. Log in JSON\n\nDate: 2026-01-03\n\n## Status\n\nAccepted\n\nSee [files](0001-files.md).\n")
}

func planned(p project) {
	application(p)
	p.do("init", "--hosts", "claude")
	for _, title := range []string{"First", "Second"} {
		p.do("plan", title, "--goal", "A goal", "--read", "main.go", "--step", "A step", "--change", "main*.go",
			"--check", "grep -q main main.go && sh check.sh")
	}
	p.do("decide", "Use more", "--why", "It helps")
}

func started(p project) { planned(p); p.do("start") }
func docked(p project)  { planned(p); p.do("dock", "add", "./tools/tidy") }

func ticked(p project) {
	started(p)
	p.replace(layout.CardFile("first"), "[ ]", "[x]")
}

// committed is a project in git, where the user has staged, edited and untracked files.
func committed(p project) {
	planned(p)
	p.write("main_test.go", "package main\n")
	p.commitAll()
	p.write("staged.txt", "staged\n")
	p.git("add", "staged.txt")
	p.write("staged.txt", "edited\n")
	p.write("untracked.txt", "untracked\n")
}

// worked has changed code and a test, so that its close makes every run.
func worked(p project) {
	committed(p)
	p.do("start")
	p.write("main.go", "package main // done\n")
	p.write("main_test.go", "package main // more\n")
	p.replace(layout.CardFile("first"), "[ ]", "[x]")
}

// format1 commits its pointer and maps, and has a handoff and text that only the pointer holds.
func format1(p project) {
	planned(p)
	p.replace(layout.ConfigFile, "format: 2", "format: 1")
	must(p.t, os.Remove(p.path(layout.IgnoreFile)))
	p.write(layout.PointerFile,
		"---\nsection: first\nsession: 1\nmode: idle\nnext: Go on\n---\n# Progress\n\nOur text.\n")
	p.commitAll()
}

func edited(p project) {
	planned(p)
	p.write(layout.CardFile("notes"), "# Notes\n")
	p.write(layout.DecisionFile("by-hand"), "---\ndate: 2026-01-02\n---\n# By hand\n")
	p.write(layout.CoreFile, p.read(layout.CoreFile)+"\nOne more line.\n")
}

// A rehearsal is a scenario, and what it does when nothing goes wrong.
type rehearsal struct {
	scenario
	template      string
	before, after snapshot
	changed       []string
	took          time.Duration
}

func rehearse(t *testing.T, s scenario) rehearsal {
	t.Helper()
	template := newProject(t)
	s.setUp(template)
	r := rehearsal{scenario: s, template: template.dir, before: template.snapshot()}
	p := r.copyTo(newProject(t))
	began := time.Now()
	p.do(s.args...)
	r.took, r.after = time.Since(began), p.snapshot()
	for _, name := range r.names() {
		if r.before[name] != r.after[name] {
			r.changed = append(r.changed, name)
		}
	}
	if len(r.changed) == 0 {
		t.Fatal("the verb changed nothing")
	}
	return r
}

func (r rehearsal) names() []string {
	either := maps.Clone(r.before)
	maps.Copy(either, r.after)
	return slices.Sorted(maps.Keys(either))
}

func (r rehearsal) copyTo(p project) project {
	must(p.t, os.CopyFS(p.dir, os.DirFS(r.template)))
	return p
}

// judge holds a run that was disturbed to three promises: exit 0 means that all
// was done, each file is whole, and the job can be finished. It reports whether
// the run stopped between its first change and its last.
func (r rehearsal) judge(p project, exit int) (midway bool) {
	p.t.Helper()
	now := p.snapshot()
	if exit != 0 {
		r.wantWhole(p.t, now)
		if begun := !maps.Equal(now, r.before); !maps.Equal(now, r.after) {
			r.finish(p, begun)
			midway = begun
		}
	}
	if diff := cmp.Diff(r.after, p.snapshot()); diff != "" {
		p.t.Fatalf("after exit %d, the tree is not that of an undisturbed run (-want +got):\n%s", exit, diff)
	}
	p.do("verify")
	return midway
}

func (r rehearsal) wantWhole(t *testing.T, now snapshot) {
	t.Helper()
	for _, name := range slices.Concat(r.names(), slices.Collect(maps.Keys(now))) {
		// A verb may set the mode before the rest of the pointer.
		modeOnly := name == layout.PointerFile && withoutMode(now[name]) == withoutMode(r.before[name])
		if now[name] != r.before[name] && now[name] != r.after[name] && !modeOnly {
			t.Fatalf("%s is neither as it was nor as it should be:\n%s", name, cmp.Diff(r.after[name], now[name]))
		}
	}
}

func withoutMode(pointer string) string {
	return strings.NewReplacer("mode: plan", "", "mode: build", "", "mode: idle", "").Replace(pointer)
}

func (r rehearsal) finish(p project, begun bool) {
	p.t.Helper()
	if !r.once || !begun {
		p.succeed(r.args...)
	}
	p.succeed("verify")
}
