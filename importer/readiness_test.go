package importer_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/board"
)

// columns imports a source, and says where the board puts each section.
func columns(t *testing.T, kind string, source files) string {
	t.Helper()
	p := newProject(t, source)
	equal(t, "the malformed files", malformed(p.run(kind)), nil)
	return p.columns()
}

func (p *project) columns() string {
	p.t.Helper()
	view, err := board.Read(context.Background(), p.root, false)
	open := make(map[string]board.Column)
	for _, section := range must(p.t, view, err).Sections {
		open[section.Slug] = section.Column
	}
	view, err = board.Read(context.Background(), p.root, true)
	for _, section := range must(p.t, view, err).Sections { // with the one that the pointer has gone to
		open[section.Slug] = "ready"
	}
	var all []string
	for _, plan := range p.load().Cards {
		all = append(all, plan.Slug+":"+cmp.Or(string(open[plan.Slug]), string(plan.Sessions[0].Status)))
	}
	return strings.Join(all, " ")
}

func bead(id, fields string, dependencies ...string) string {
	var list []string
	for _, dependency := range dependencies {
		kind, on, _ := strings.Cut(dependency, " ")
		list = append(list, fmt.Sprintf(`{"type":%q,"depends_on_id":%q}`, kind, on))
	}
	return fmt.Sprintf(`{"id":%q,%s"dependencies":[%s]}`+"\n", id, fields, strings.Join(list, ","))
}

func TestRun_OffersWhatBeadsOffers(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ export, want string }{
		"statuses": {
			bead("a", `"status":"blocked",`) + bead("b", `"status":"deferred",`) +
				bead("c", `"status":"in_progress",`) +
				bead("d", `"status":"done",`) + bead("e", `"status":"closed","pinned":true,`),
			"a:blocked b:blocked c:ready d:blocked e:done",
		},
		"no work": {
			bead("a", `"ephemeral":true,`) + bead("b", `"is_template":true,`) + bead("c", `"pinned":true,`) +
				bead("d", `"issue_type":"agent",`) + bead("e", `"status":"pinned",`) +
				bead("f", "", "blocks e", "blocks gone"),
			"c:blocked d:blocked e:blocked f:ready",
		},
		"deferred": {
			bead("a", `"defer_until":"2030-01-01T00:00:00Z",`) + bead("b", "", "parent-child a") +
				bead("c", `"defer_until":"2020-01-01T00:00:00Z",`),
			"a:blocked b:blocked c:ready",
		},
		"below a blocked parent": {
			bead("a", "") + bead("b", "", "conditional-blocks a") +
				bead("c", "", "parent-child b") + bead("d", "", "parent-child c") +
				bead("e", `"status":"closed",`, "blocks a") + bead("f", "", "parent-child e"),
			"a:ready b:waiting c:waiting d:waiting e:done f:ready",
		},
		"waiting for children": {
			bead("a", "") + bead("b", "", "waits-for a") +
				bead("c", `"status":"closed",`) + bead("d", "", "parent-child c") +
				bead("e", "", "waits-for c"),
			"a:ready b:ready c:done d:ready e:waiting",
		},
		"a cycle": {bead("a", "", "blocks b") + bead("b", "", "blocks a"), "a:waiting b:blocked"},
	} {
		equal(t, name, columns(t, "beads", files{".beads/issues.jsonl": test.export}), test.want)
	}
}

func TestRun_OffersWhatBacklogOffers(t *testing.T) {
	t.Parallel()
	source := files{
		"backlog.config.yml": "project_name: x\nbacklog_directory: docs/work\n" +
			"statuses:\n  - To Do\n  - Done\n  - Live\n  - Won't Do\n",
		"docs/work/config.yml":         "statuses: [To Do, Done]\n",
		"docs/work/tasks/1.md":         task("t-1", "status: Done", ""),
		"docs/work/tasks/2.md":         task("t-2", "status: live", ""),
		"docs/work/tasks/3.md":         task("t-3", "status: Won't Do", ""),
		"docs/work/tasks/4.md":         task("t-4", "dependencies: [t-2, t-3]", ""),
		"docs/work/tasks/5.md":         task("t-5", "dependencies: [t-99]", ""),
		"docs/work/tasks/6.md":         task("t-6", "dependencies: [t-7]", ""),
		"docs/work/drafts/1.md":        task("draft-1", "", ""),
		"docs/work/completed/8.md":     task("t-8", "status: Old name", ""),
		"docs/work/archive/tasks/7.md": task("t-7", "", ""),
	}
	const want = "draft-1-t:blocked t-1:ready t-2:done t-3:dropped t-4:ready " +
		"t-5:blocked t-6:blocked t-7:dropped t-8:done"
	equal(t, "the board", columns(t, "backlog", source), want)
	p := newProject(t, source)
	p.run("backlog", p.root.Abs("docs/work"))
	equal(t, "the board, with the folder named", p.columns(), want)
}

func TestRun_OffersWhatTaskMasterOffers(t *testing.T) {
	t.Parallel()
	equal(t, "the board", columns(t, "taskmaster", files{"tasks/tasks.json": `{"tasks": [
		{"id": 1, "status": "cancelled"}, {"id": 2, "status": "review", "dependencies": ["1"]},
		{"id": 3, "status": "blocked"},
		{"id": 4, "dependencies": [9]}, {"id": 5, "dependencies": ["2.1"]}, {"id": 6, "status": "closed"}]}`}),
		"task-1:dropped task-2:ready task-3:blocked task-4:blocked task-5:waiting task-6:blocked")
}

func TestRun_OffersWhatGSDOffers(t *testing.T) {
	t.Parallel()
	source := fixture(t, "gsd")
	for _, name := range []string{
		"phases/03-pay/03-01-PLAN.md", "quick/1-typo/1-PLAN.md", "quick/1-typo/1-SUMMARY.md",
		"milestones/v1-phases/01-old/01-01-PLAN.md",
	} {
		source[".planning/"+name] = "Text\n"
	}
	equal(t, "the board", columns(t, "gsd", source),
		"01-01-catalogue:done 02-01-cart:ready 02-02-cart:waiting 03-01-pay:waiting "+
			"phase-1-catalogue:done phase-2-cart:waiting phase-3-payment:waiting "+
			"quick-1-typo:done v1-01-01-old:dropped")
}

func TestRun_FindsNestedOpenSpecChanges(t *testing.T) {
	t.Parallel()
	const changes = "openspec/changes/"
	equal(t, "the board", columns(t, "openspec", files{
		changes + "web/dark/tasks.md": "- [x] a\n-[ ] b\n", changes + "web/light/proposal.md": "",
		changes + "web/README.md":     "",
		changes + "split/proposal.md": "", changes + "split/api/tasks.md": "- [ ] a\n",
		changes + "bare/specs/a/spec.md":                "",
		changes + "archive/web/2026-01-02-old/tasks.md": "- [ ] a\n",
	}), "bare:ready split:waiting split-api:ready web-2026-01-02-old:done web-dark:ready web-light:ready")
}

func TestRun_ReadsTheStatusThatADecisionHasNow(t *testing.T) {
	t.Parallel()
	tests := map[string]record.DecisionStatus{
		"":                                                             record.Accepted,
		"## Status\n\n~~Accepted~~ Rejected":                           record.Rejected,
		"Status: <del>Proposed</del> Accepted":                         record.Accepted,
		"## Status\n\n~~Accepted~~":                                    record.Proposed,
		"Status: Accepted → Proposed":                                  record.Proposed,
		"Status: Accepted, later deprecated":                           record.Deprecated,
		"## Status\n\nAccepted\n\nSuperseded by the wiki":              record.Superseded,
		"## Status\n\nAccepted\n\n~~Superseded by ADR-0~~":             record.Accepted,
		"## Status\n\nAccepted\n\nRejected options are below":          record.Accepted,
		"## Status\n\n- 2026-03-01 Accepted\n- 2025-01-01 Rejected":    record.Accepted,
		"## Status\n\n- Proposed on 2025-01-01\n- Accepted on 3 March": record.Accepted,
		"## Status\n\n- [ ] Accepted\n- [x] Rejected":                  record.Rejected,
		"Status: Accepted (partly superseded)":                         record.Accepted,
		"Status: Proposed (accepted once reviewed)":                    record.Proposed,
		"Status: proposed | accepted | rejected":                       record.Proposed,
		"Status: Not accepted":                                         record.Proposed,
		"## Status\n\n![badge](https://example.com/a.svg)":             record.Proposed,
		"## Statut\n\nRejeté":                                          record.Proposed,
		"## Context\n\nStatus: Rejected":                               record.Proposed,
	}
	for text, want := range tests {
		p := newProject(t, files{"adr/1.md": "# A\n\n" + text + "\n"})
		p.run("adr")
		equal(t, text, p.load().Decision("1").Status, want)
	}
}

func TestRun_PutsWhatStepsNameInChanges(t *testing.T) {
	t.Parallel()
	for step, want := range map[string]string{
		"Create `backend/main.py` and compose.yml.":             "backend/main.py **/compose.yml",
		"Edit go.mod, (`src/a.go:12`) and **Dockerfile**":       "go.mod src/a.go **/Dockerfile",
		"Fill `src/**/*.ts`, web/ and app/(shop)/[id].tsx":      "src/**/*.ts **/web app/(shop)/[id].tsx",
		"Do it\n  - _Files: src/__init__.py_":                   "src/__init__.py",
		"在src/新.go和src/b.go中实现 `src/新.go`":                      "src src/b.go src/新.go",
		"Change `inner/x.rs`":                                   "**/inner/x.rs",
		"Per spec.md, e.g. `user.email` in v1.2, and/or Vue.js": "",
		"Call /api/a.json, ../x.go or https://example.com/a.js": "",
	} {
		p := newProject(t, files{
			"go.mod": "", "src/inner/a.go": "", "specs/a/spec.md": "", "specs/a/tasks.md": "- [ ] " + step + "\n",
		})
		p.run("speckit")
		equal(t, step, strings.Join(card.Paths(p.card("a").Sessions[0].Changes), " "), want)
	}
}

func TestRun_RunsOnlyWhatIsPlainlyACommand(t *testing.T) {
	t.Parallel()
	for verify, want := range map[string]string{
		"grep -q 'it is the one' a.txt":                     "grep -q 'it is the one' a.txt",
		"`go vet ./...`\n`go test ./...`":                   "go vet ./... + go test ./...",
		"<automated>own-tool \\\n--check</automated>":       "own-tool  --check",
		"cd \"C:/Users/a b/shop\" && make":                  "make",
		"<automated>MISSING - write a test</automated>":     "",
		"<automated>python -c \"\nprint(1)\n\"</automated>": "",
		"cd web\nnpm test":                                  "",
		"npm test passes":                                   "",
		"Run `cargo build`, and expect an error":            "",
	} {
		p := newProject(t, files{
			".planning/phases/1-a/PLAN.md": "<task><name>A</name><verify>" + verify + "</verify></task>",
		})
		var commands []string
		for _, command := range p.run("gsd").Commands {
			commands = append(commands, command.Message)
		}
		equal(t, verify, strings.Join(commands, " + "), want)
	}
}

func TestRun_ReadsMarkdownPlansByFileOrFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"plans/a.md": "---\n# A\n\nIt: is: so.\n\n- [x] a\n\n---\n", "plans/prose.md": "1. Edit it\n",
		"plans/data.json": "{}",
		"plans/b.plan.md": "---\nname: Dark mode\ntodos:\n" +
			"  - {content: One, status: completed}\n  - {content: Two, status: pending}\n---\n",
	})
	equal(t, "what a folder leaves out", len(p.run("markdown", p.root.Abs("plans")).LeftOut), 2)
	p.run("markdown", p.root.Abs("plans/prose.md"))
	equal(t, "the board", p.columns(), "a:done b-plan:ready prose:ready")
	p.holds(layout.CardFile("b-plan"), "# Dark mode", "- [x] One\n- [ ] Two")
}

func TestRun_SeesNoChangeInASourceThatWasOnlyFormatted(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"specs/a/tasks.md": "1) [X] *a*\n1) [ ] b\n", "specs/a/api.json": `{"a":[1]}`})
	p.run("speckit")
	p.write(files{"specs/a/tasks.md": "1. [x] _a_\n2. [ ] b\n", "specs/a/api.json": "{ \"a\": [1] }\n"})
	equal(t, "the notes", remarks(p.run("speckit").Notes), nil)
	p.write(files{"specs/a/tasks.md": "1. [x] _a_\n2. [x] b\n", "specs/a/api.json": hermetic.Gone})
	equal(t, "the notes after a tick", len(p.run("speckit").Notes), 1)
}
