package importer_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/importer"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/history"
)

func TestRun_BreaksCyclesAndReportsWhatDangles(t *testing.T) {
	p := newProject(t, files{
		"backlog/tasks/a.md": task("task-1", "dependencies: [task-2, task-1, task-9, task-4]", ""),
		"backlog/tasks/b.md": task("task-2", "dependencies: [task-3]", ""),
		"backlog/tasks/c.md": task("task-3", "dependencies: [task-1]\nparent_task_id: task-3", ""),
		"backlog/tasks/d.md": task("task-4", "", "one"),
		"backlog/tasks/e.md": task("task-4", "", "another"),
	})
	report := p.run("backlog")
	equal(t, "the notes", remarks(report.Notes), []string{
		`backlog/tasks/a.md: task-1 depends on "task-1", which would close a cycle; kept as text only`,
		`backlog/tasks/a.md: task-1 depends on "task-9", which is not among what was imported; kept as text only`,
		`backlog/tasks/a.md: task-1 depends on "task-4", which is the id of more than one item; kept as text only`,
		`backlog/tasks/c.md: task-3 depends on "task-1", which would close a cycle; kept as text only`,
	})
	equal(t, "the needs", p.card("task-1-t").Needs, []string{"task-2-t"})
	equal(t, "the sections", report.Counts.Sections, 5)
	p.holds(layout.CardFile("task-1-t"), "task-9")
}

func TestRun_NeverTakesAUsersName(t *testing.T) {
	p := newProject(t, files{
		".coldstart/sections/Login/PLAN.md": "# Mine\n",
		"specs/login/spec.md":               "# Theirs\n",
		"specs/LOGIN!/spec.md":              "# Also theirs\n",
	})
	report := p.run("speckit")
	equal(t, "the sections", len(p.load().Cards), 3)
	equal(t, "the counts", report.Counts, importer.Counts{Sections: 2, Open: 2, Sessions: 2, AddedSteps: 2, Files: 2})
}

func TestRun_KeepsLettersOfAnyScriptInSlugs(t *testing.T) {
	p := newProject(t, files{".beads/issues.jsonl": `{"id":"a","title":"Cafe\u0301"}
{"id":"b","title":"⚠️ खोज सुधार"}
{"id":"../c","title":"???"}`})
	p.run("beads")
	var slugs []string
	for _, card := range p.load().Cards {
		slugs = append(slugs, card.Slug)
	}
	equal(t, "the slugs", slugs, []string{"a-café", "b-खोज-सुधार", "c"})
}

func TestRun_MakesNamesPortable(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the source cannot be made here")
	}
	p := newProject(t, files{
		"specs/con/tasks.md": "- [ ] See [a](PLAN.md), [b](plan.md), [c](what%3F.md#q), " +
			"[d](closes/x.json), [e](docs/a.md), [f](aux/)\n",
		"specs/con/PLAN.md":        "upper\n",
		"specs/con/plan.md":        "lower\n",
		"specs/con/what?.md":       "# Q\n",
		"specs/con/closes/x.json":  `{"format": 1, "outcome": "imported", "session": 1}`,
		"specs/con/Docs/a.md":      "one\n",
		"specs/con/docs/a.md":      "two\n",
		"specs/con/aux/a\xff.txt.": "",
	})
	report := p.run("speckit")
	equal(t, "the dead links", remarks(report.DeadLinks), nil)
	equal(t, "the files", report.Counts.Files, 7)
	equal(t, "the close records", len(p.load().Closes), 0)
	p.holds(report.Imported[0].Path, "[a](PLAN-imported-2.md), [b](plan-imported.md), [c](what.md#q), "+
		"[d](closes-imported/x.json), [e](Docs/a-imported.md)")
}

func TestRun_SourceTextNeverSteersTheCard(t *testing.T) {
	p := newProject(t, files{"backlog/tasks/a.md": task("task-1", "status: To Do", `## Session 7: above

## Work

- [ ] One

Status: done
Goal: Something else

Checks:

- `+"`touch one`"+`

### Checks

- `+"`touch two`"+`
- [x] Two

## Session 8

### Checks

- `+"`touch three`"+`

<!-- never closed
`)})
	p.run("backlog")
	plan := p.card("task-1-t")
	equal(t, "the sessions", len(plan.Sessions), 1)
	session := plan.Sessions[0]
	equal(t, "the session",
		[]any{session.Goal, session.Status, len(session.Steps), len(session.Checks), session.Checks[0].Kind},
		[]any{"T", card.StatusOpen, 2, 1, card.ManualCheck})
	p.holds(plan.Path, "Something else", "touch one", "touch two", "touch three", "<!-- never closed\n-->")
}

func TestRun_FollowsHeadingsThatMove(t *testing.T) {
	p := newProject(t, files{
		"README.md": "# Read me\n",
		"specs/f/spec.md": "# F\n\n## See [this](gone.md)\n\n" +
			"[a](tasks.md#one) [b](tasks.md#tests-1) [c](#see-this) [d](/README.md#read-me) " +
			"[e](../../README.md#nope) [f](tasks.md#f) [g][g] [h](Tasks.md)\n\n[g]: tasks.md#two\n",
		"specs/f/tasks.md": "# F\n## One\n### Tests\n- [ ] a\n## Two\n### Tests\n- [ ] [b](#one)\n",
	})
	report := p.run("speckit")
	p.holds(".coldstart/sections/f/spec.md", "## See this (`gone.md`)", "[g]: PLAN.md#session-2-two",
		"[a](PLAN.md#session-1-one) [b](PLAN.md#tests-1) [c](#see-this-gonemd) [d](../../../README.md#read-me) "+
			"e (`../../README.md#nope`) [f](PLAN.md#f) [g][g] h (`Tasks.md`)")
	p.holds(layout.CardFile("f"), "[b](#session-1-one)")
	equal(t, "the dead links", remarks(report.DeadLinks), []string{
		`specs/f/spec.md:3: "gone.md" leads to no file`,
		`specs/f/spec.md:5: "../../README.md#nope" names no heading`,
		`specs/f/spec.md:5: "Tasks.md" leads to no file`,
	})
}

func TestRun_NamesMalformedFilesAndImportsTheRest(t *testing.T) {
	const conflict = "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n"
	for kind, test := range map[string]struct {
		source   files
		want     []string
		imported int
	}{
		"backlog": {files{
			"backlog/tasks/task-1.md": task("task-1", "", ""),
			"backlog/tasks/task-2.md": task("task-2", "labels: [", ""),
			"backlog/tasks/task-3.md": "---\nid: task-3\n",
			"backlog/tasks/task-4.md": "caf\xe9\n",
			"backlog/tasks/task-5.md": conflict,
			"backlog/tasks/task-6.md": strings.Repeat(">", 300),
		}, []string{
			"backlog/tasks/task-2.md:5", "backlog/tasks/task-3.md:1", "backlog/tasks/task-4.md:1",
			"backlog/tasks/task-5.md:2", "backlog/tasks/task-6.md:1",
		}, 1},
		"speckit": {
			files{
				"specs/a/tasks.md": conflict, "specs/a/spec.md": "# A\n", "specs/b/tasks.md": "- [ ] b\n",
				"specs/b/spec.md": "\xff\xfe#\x00",
			},
			[]string{"specs/a/tasks.md:2", "specs/b/spec.md:1"},
			1,
		},
		"openspec": {
			files{
				"openspec/changes/a/.openspec.yaml": "dependsOn: [b\n", "openspec/changes/a/tasks.md": "",
				"openspec/changes/b/tasks.md": "",
			},
			[]string{"openspec/changes/a/.openspec.yaml:1"},
			1,
		},
		"beads": {
			files{".beads/issues.jsonl": `{"id":"a"}` + "\n{\"id\":\n[]\n{}\n" + `{"id":"b","title":7}` + "\n" +
				`{"id":"` + "\xe9\"}\n<<<<<<< ours\n" + `{"id":"c"}` + "\n>>>>>>> theirs\n\n" + `{"id":"d"}`},
			[]string{
				".beads/issues.jsonl:2", ".beads/issues.jsonl:3", ".beads/issues.jsonl:4", ".beads/issues.jsonl:5",
				".beads/issues.jsonl:6", ".beads/issues.jsonl:7",
			},
			2,
		},
	} {
		t.Run(kind, func(t *testing.T) {
			report := newProject(t, test.source).run(kind)
			equal(t, "the malformed files", malformed(report), test.want)
			equal(t, "what was imported", len(report.Imported), test.imported)
		})
	}
}

func TestRun_FinishesOnlyWhatTheSourceFinished(t *testing.T) {
	for status, want := range map[string]card.Status{
		"Done": card.StatusOpen, "fertig": card.StatusDone,
		"Won't Do": card.StatusDropped, "Not done": card.StatusOpen, "In Review": card.StatusOpen, "": card.StatusOpen,
	} {
		p := newProject(t, files{
			"backlog/config.yml": "statuses: [Offen, Fertig]\n",
			"backlog/tasks/a.md": task("task-1", "status: "+status, "- [x] a\n"),
		})
		p.run("backlog")
		equal(t, "the status of "+status, p.card("task-1-t").Sessions[0].Status, want)
		proof := history.In(p.load(), "task-1-t")
		equal(t, "an imported close for "+status, proof.Outcome() == record.Imported, want == card.StatusDone)
	}
}

func TestRun_ReadsSupersessionAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]bool{
		"Status: Supersedes ADR-1":                            true,
		"**Supersedes:** [the first](0001-a.md)":              true,
		"| Supersedes | ADR 0001 |":                           true,
		"## Status\n\nAccepted\n\nSupersedes 0001 and 0007":   true,
		"Supersedes [the first](0001-a.md) in part":           false,
		"Partly supersedes ADR-1":                             false,
		"Replaces 1 script with a service":                    false,
		"Supersedes [theirs](https://example.com/0001-a.md).": false,
	} {
		p := newProject(t, files{"docs/adr/0001-a.md": "# A\n", "docs/adr/0002-b.md": "# B\n\n" + text + "\n"})
		p.run("adr")
		equal(t, text, !p.load().Decision("0001-a").Standing(), want)
	}
}

func TestRun_ReadsASourceOutsideTheProject(t *testing.T) {
	elsewhere := newTree(t, files{
		"old/README.md": "", "old/specs/a/spec.md": "[a](../../README.md) [b](../../specs/a/plan.md)\n",
		"old/specs/a/plan.md": "",
	})
	p := newProject(t, files{"README.md": ""})
	report := p.run("speckit", filepath.Join(elsewhere.Dir, "old"))
	equal(t, "the dead links", len(report.DeadLinks), 1)
	p.holds(".coldstart/sections/a/spec.md", "a (`../../README.md`) [b](plan-imported.md)")
	for name, text := range p.snapshot() {
		if strings.Contains(text, elsewhere.Dir) {
			t.Errorf("%s holds a path of this machine", name)
		}
	}
}

func TestRun_FollowsNoLinkOutOfTheSource(t *testing.T) {
	elsewhere := newTree(t, files{"tasks/task-1.md": "private"})
	p := newProject(t, files{"specs/a/spec.md": "# A\n", "specs/a/.env": "private"})
	for link, target := range map[string]string{
		"specs/a/notes.md": "tasks/task-1.md", "specs/a/more": "tasks", "backlog": ".",
	} {
		if err := os.Symlink(filepath.Join(elsewhere.Dir, target), p.root.Abs(link)); err != nil {
			t.Skip(err)
		}
	}
	report := p.run("speckit")
	equal(t, "what came in and what did not", []int{len(report.Imported), len(report.LeftOut)}, []int{2, 3})
	if _, err := p.try(importer.Options{Kind: "backlog"}); problem.From(err) == nil {
		t.Errorf("a backlog folder that leads out of the project gave %v", err)
	}
}

func TestRun_RefusesWhatIsNoSource(t *testing.T) {
	p := newProject(t, files{"src/main.go": "", ".beads/beads.db": "", ".coldstart/decisions/1.md": "# A\n"})
	for _, test := range []struct{ kind, dir, want string }{
		{"jira", "", "the kinds are markdown, speckit, openspec, kiro, gsd, taskmaster, backlog, beads and adr"},
		{"speckit", "", "there is nothing of Spec Kit here"},
		{"openspec", "src", "there is nothing of OpenSpec"},
		{"beads", "", "bd export"},
		{"adr", ".coldstart/decisions", "is part of the record"},
		{"adr", "src/main.go", "is a file"},
		{"adr", "gone", "open the source"},
	} {
		before := p.snapshot()
		_, err := p.try(importer.Options{Kind: test.kind, Dir: p.root.Abs(test.dir)})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %s gave %v, want %q", test.kind, test.dir, err, test.want)
		}
		equal(t, "the tree", p.snapshot(), before)
	}
}

func TestRun_DryRunReportsTheSameAndWritesNothing(t *testing.T) {
	p := newProject(t, fixture(t, "speckit"))
	before := p.snapshot()
	dry, err := p.try(importer.Options{Kind: "speckit", DryRun: true})
	equal(t, "the tree", p.snapshot(), before)
	if _, err := p.root.Stat(layout.LocalDir); err == nil {
		t.Error("a dry run took the lock")
	}
	must(t, dry, err).DryRun = false
	equal(t, "the report", dry, p.run("speckit"))
}
