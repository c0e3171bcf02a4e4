package importer_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/importer"
	"github.com/coldstart/coldstart/record/layout"
)

func TestRun_FinishesARunThatStoppedAtAnyWrite(t *testing.T) {
	for _, kind := range []string{"openspec", "adr"} {
		whole := newProject(t, fixture(t, kind))
		whole.run(kind)
		for allowed := 0; ; allowed++ {
			p, left := newProject(t, fixture(t, kind)), allowed
			p.root.BeforeWrite = func(string) error {
				if left--; left < 0 {
					return errors.New("stopped")
				}
				return nil
			}
			if _, err := p.try(importer.Options{Kind: kind}); err == nil {
				equal(t, "that some write failed", allowed > 5, true)
				break
			}
			p.root.BeforeWrite = nil
			p.run(kind)
			equal(t, "the tree", p.snapshot(), whole.snapshot())
		}
	}
}

func TestRun_RespectsWhatTheUserDidSince(t *testing.T) {
	p := newProject(t, files{
		"specs/edited/tasks.md": "- [ ] a\n", "specs/deleted/tasks.md": "- [x] a\n", "specs/deleted/spec.md": "a\n",
		"specs/renamed/tasks.md": "## One\n- [x] a\n## Two\n- [ ] b\n", "specs/renamed/spec.md": "## Scope\n",
		"specs/renamed/notes.md": "a\n",
	})
	p.run("speckit")
	sections := p.root.Abs(layout.SectionsDir)
	must(t, 0, errors.Join(os.RemoveAll(sections+"/deleted"), os.Rename(sections+"/renamed", sections+"/better")))
	p.write(files{
		layout.CardFile("edited"): "# All mine now\n", layout.SectionsDir + "/better/notes.md": hermetic.Gone,
	})
	unlinked := strings.Replace(p.snapshot()[layout.CardFile("better")], ", [notes.md](notes.md)", "", 1)
	p.write(files{layout.CardFile("better"): unlinked})
	p.write(files{
		"specs/edited/tasks.md": "- [x] a\n", "specs/renamed/design.md": "late\n",
		"specs/new/spec.md": "[a](../renamed/spec.md#scope) [b](../deleted/spec.md)\n",
	})

	report := p.run("speckit")
	var written []string
	for _, imported := range report.Imported {
		written = append(written, strings.TrimPrefix(imported.Path, layout.SectionsDir))
	}
	equal(t, "what was written", written, []string{"/new/PLAN.md", "/new/spec.md", "/better/design.md"})
	p.holds(layout.SectionsDir+"/new/spec.md", "[a](../better/spec.md#scope) [b](../../../specs/deleted/spec.md)")
	equal(t, "the notes", remarks(report.Notes),
		[]string{"specs/edited: the section edited has changed since it was imported; " +
			"to take the new version, delete .coldstart/sections/edited " +
			"and its row in .coldstart/imported/speckit.tsv"})
}

func TestRun_NamesAChangedItemAsItIsCalledNow(t *testing.T) {
	p := newProject(t, files{"specs/a/tasks.md": "- [ ] a\n", "specs/b/tasks.md": "- [ ] b\n"})
	p.run("speckit")
	sections := p.root.Abs(layout.SectionsDir)
	must(t, 0, errors.Join(os.Rename(sections+"/a", sections+"/better"), os.RemoveAll(sections+"/b")))
	p.write(files{"specs/a/tasks.md": "- [x] a\n", "specs/b/tasks.md": "- [x] b\n"})
	equal(t, "the notes", remarks(p.run("speckit").Notes),
		[]string{"specs/a: the section a has changed since it was imported; " +
			"to take the new version, delete .coldstart/sections/better " +
			"and its row in .coldstart/imported/speckit.tsv"})
}

func TestRun_ReportsWhatARepairedItemIsToEarlierOnes(t *testing.T) {
	const broken = "---\ntitle: [\n---\n"
	p := newProject(t, files{
		"backlog/tasks/task-1.md": broken, "backlog/tasks/task-2.md": task("task-2", "dependencies: [task-1]", ""),
		"backlog/decisions/1.md": broken, "backlog/decisions/2.md": "# New\n\nSupersedes ADR-1\n",
	})
	p.run("backlog")
	p.write(files{"backlog/tasks/task-1.md": task("task-1", "", ""), "backlog/decisions/1.md": "# Old\n"})
	equal(t, "the notes", remarks(p.run("backlog").Notes), []string{
		".coldstart/decisions/2.md: 1 came in after 2; add 1 to `supersedes` in this file's front matter",
		".coldstart/sections/task-2-t/PLAN.md: task-1 came in after task-2; " +
			"add task-1-t to `needs` in this file's front matter",
	})
}

func TestRun_HoldsBackWorkWhoseTasksLinkOutOfTheSource(t *testing.T) {
	p := newProject(t, files{"specs/a/spec.md": "a\n", "specs/b/spec.md": "b\n", "secret.md": "- [ ] secret\n"})
	if err := os.Symlink("../../secret.md", p.root.Abs("specs/a/tasks.md")); err != nil {
		t.Skip(err)
	}
	report := p.run("speckit")
	equal(t, "the malformed files", malformed(report), []string{"specs/a/tasks.md"})
	equal(t, "the sections", report.Counts.Sections, 1)
}

func TestRun_NamesWorkBrieflyAndNeverTakesPartlyForDone(t *testing.T) {
	p := newProject(t, files{
		"backlog/tasks/task-1.md": "# Add a paste of the whole clipboard\n\nStatus: Completed (partially)\n",
		"backlog/tasks/task-2.md": "# Task 2: Rust\n",
		"backlog/tasks/task-3.md": "# 検索の改善について考える長い題\n\nStatus: Ｄｏｎｅ\n",
	})
	equal(t, "the open sections", p.run("backlog").Counts.Open, 2)
	equal(t, "that it is finished", p.card("task-3-検索の改善について").Finished(), true)
	equal(t, "the titles", []string{p.card("task-1-add-a-paste").Title, p.card("task-2-rust").Title},
		[]string{"Add a paste of the whole clipboard", "Task 2: Rust"})
}

func TestRun_TakesAnItemAfreshOnceItAndItsRowAreGone(t *testing.T) {
	p := newProject(t, files{"specs/a/tasks.md": "- [ ] old\n", "specs/a/spec.md": "old\n"})
	p.run("speckit")
	must(t, 0, os.RemoveAll(p.root.Abs(layout.SectionsDir+"/a")))
	const ledger = ".coldstart/imported/speckit.tsv"
	p.write(files{
		ledger:             strings.Replace(p.snapshot()[ledger], "\nsection", "\n#", 1),
		"specs/a/tasks.md": "- [ ] new\n", "specs/a/spec.md": "new\n",
	})
	equal(t, "the notes", remarks(p.run("speckit").Notes), nil)
	p.holds(layout.CardFile("a"), "- [ ] new")
	p.holds(layout.SectionsDir+"/a/spec.md", "new")
	equal(t, "the rows of spec.md", strings.Count(p.snapshot()[ledger], "\nfile"), 1)
}

func TestRun_KnowsWorkThatMovedInTheSource(t *testing.T) {
	p := newProject(t, files{"backlog/tasks/task-1 - A.md": task("task-1", "status: To Do", "")})
	p.run("backlog")
	p.write(files{
		"backlog/tasks/task-1 - A.md":     hermetic.Gone,
		"backlog/completed/task-1 - B.md": task("task-1", "status: Done", ""),
		"backlog/tasks/task-2.md":         task("task-2", "dependencies: [task-1]", ""),
	})
	equal(t, "the new sections", p.run("backlog").Counts.Sections, 1)
	equal(t, "the needs", p.card("task-2-t").Needs, []string{"task-1-t"})
	equal(t, "the close records", len(p.load().Closes), 0)
}

func TestRun_KeepsTwoSourcesOfOneKindApart(t *testing.T) {
	p := newProject(t, files{
		"web/adr/0001-stack.md": "# React\n![](a.png)\n", "web/adr/a.png": "web",
		"api/adr/0001-stack.md": "# Go\n![](a.png)\n", "api/adr/a.png": "api",
	})
	p.run("adr", p.root.Abs("web"))
	report := p.run("adr", p.root.Abs("api/adr"))
	p.holds(report.Imported[0].Path, "# Go", "![](../imported/adr/a-imported.png)")
	p.holds(".coldstart/imported/adr/a-imported.png", "api")
	equal(t, "what the first brings now", len(p.run("adr", p.root.Abs("web")).Imported), 0)
}

func TestRun_LeavesAUsersFileInPlace(t *testing.T) {
	p := newProject(t, files{"specs/a/spec.md": "a\n"})
	p.run("speckit")
	p.write(files{"specs/a/notes.md": "theirs\n", layout.SectionsDir + "/a/notes.md": "mine\n"})
	equal(t, "what is left out", remarks(p.run("speckit").LeftOut),
		[]string{"specs/a/notes.md: another file is at .coldstart/sections/a/notes.md; move that one and import again"})
}

func TestRun_ImportsOnceWhenRunsRace(t *testing.T) {
	p := newProject(t, fixture(t, "beads"))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := p.try(importer.Options{Kind: "beads"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, "the sections", len(p.load().Cards), 3)
}
