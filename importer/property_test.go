package importer_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/importer"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/problem"
)

// check runs a property a few times from a fixed seed, unless flags ask for more.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.checks": "25", "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if option := flag.Lookup(name); option.Value.String() == option.DefValue {
			must(t, 0, option.Value.Set(value))
		}
	}
	rapid.Check(t, property)
}

// sourceWith puts Markdown where a tool keeps the text of a work or decision.
func sourceWith(kind, text string) files {
	issue, _ := json.Marshal(map[string]string{"id": "bd-1", "title": "T", "description": text})
	details, _ := json.Marshal(text)
	tasks := `{"tasks": [{"id": 1, "title": "T", "details": ` + string(details) + `}]}`
	return map[string]files{
		"markdown":   {"TODO.md": text + "\n", "spec.md": "## Here\n"},
		"kiro":       {".kiro/specs/a/tasks.md": text},
		"taskmaster": {".taskmaster/tasks/tasks.json": tasks},
		"speckit":    {"specs/a/tasks.md": text, "specs/a/spec.md": "## Here\n[a](tasks.md#steps)\n"},
		"openspec":   {"openspec/changes/archive/a/tasks.md": text, "openspec/changes/archive/a/spec.md": "## Here\n"},
		"backlog":    {"backlog/tasks/task-1.md": task("task-1", "", text)},
		"beads":      {".beads/issues.jsonl": string(issue)},
		"adr":        {"adr/1.md": "Text\n\n" + text},
	}[kind]
}

func TestRun_LosesNoWordAndNoCheckbox(t *testing.T) {
	// Each @ becomes a word of its own.
	blocks := []string{
		"- [ ] @", "- [x] @", "1. [X] @\n   - [ ] @", "* [ ] @ [@](gone.md)", "> - [ ] @", "- @", "@", "---",
		"-[ ] @", "@\n[ ] @", "### [x] @", "<details>\n- [ ] @\n</details>", "- [ ] @\n         - [ ] @", "| [ ] | @ |",
		"**Goal**: @ <@> [@](https://example.com)",
		"# @", "## @", "### @", "###### @", "@\n===", "@\n@\n---", "## Phase 1: @", "### Phase 2 [@](spec.md)",
		"## Session 1: @", "### Steps", "## Checks\n- `@`", "## Changes", "### Checks\n- `@`", "## Description",
		"Changes:", "Status: done", "One job: @",
		"**Goal**: @ and @\n@", "**Purpose:** [@](spec.md#here)", "**Checkpoint**: `@`", "**Independent Test**: @",
		"```\n- [ ] code@\n```", "<!-- @ -->", "[@](#steps) ![@](gone.png) <a href=\"gone\">@</a>",
		"[@][r]\n\n[r]: gone.md \"@\"", "| @ | @ |",
	}
	check(t, func(t *rapid.T) {
		// GSD's cards are outlines of plans that are copied whole.
		kinds := slices.DeleteFunc(importer.Kinds(), func(kind string) bool { return kind == "gsd" })
		kind := rapid.SampledFrom(kinds).Draw(t, "kind")
		text := "Start\n\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(blocks), 0, 16).Draw(t, "blocks"), "\n\n") +
			rapid.SampledFrom([]string{"", "\n", "\n\n~~~~\n@", "\n\n<pre>\n@"}).Draw(t, "end")
		count := strings.Count(text, "@")
		for i := range count {
			text = strings.Replace(text, "@", fmt.Sprintf("w%dw", i), 1)
		}
		p := newProject(t, sourceWith(kind, text))
		report := p.run(kind)
		equal(t, "the malformed files", malformed(report), nil)
		out := p.snapshot()[report.Imported[0].Path]
		for i := range count {
			if !strings.Contains(out, fmt.Sprintf("w%dw", i)) {
				t.Fatalf("w%dw is lost:\n%s", i, out)
			}
		}
		if kind != "adr" {
			ticked := strings.Count(strings.ToLower(text), "[x] w")
			equal(t, "the steps", []int{report.Counts.Steps, report.Counts.Ticked},
				[]int{ticked + strings.Count(text, "[ ] w") + strings.Count(text, "[ ] |"), ticked})
		}
		resumable(t, p.load())
	})
}

func resumable(t failer, tree *record.Tree) {
	t.Helper()
	for _, plan := range tree.Cards {
		for _, session := range plan.Sessions {
			isGSD := bytes.Contains(textOf(tree, plan.Path), []byte("\nimported: gsd\n"))
			strayCheck := slices.ContainsFunc(session.Checks, func(check card.Check) bool {
				return check.Kind != card.ManualCheck && (check.Kind != card.CommandCheck || !isGSD)
			})
			if strayCheck || session.Status == card.StatusOpen && (len(session.Lacks()) > 0 || session.TwoJobs()) {
				t.Fatalf("session %d cannot be resumed, or has a command:\n%s", session.Number, textOf(tree, plan.Path))
			}
		}
	}
}

func TestRun_KeepsOrReportsEveryDependency(t *testing.T) {
	check(t, func(t *rapid.T) {
		id := rapid.SampledFrom([]string{"a", "b", "c", "d", "e"})
		graph := rapid.MapOfN(id, rapid.SliceOfDistinct(id, rapid.ID), 1, 5).Draw(t, "graph")
		source, edges := files{}, 0
		for _, from := range slices.Sorted(maps.Keys(graph)) {
			source["backlog/tasks/"+from+".md"] = task(from, "dependencies: ["+strings.Join(graph[from], ", ")+"]", "")
			edges += len(graph[from])
		}
		report := newProject(t, source).run("backlog")
		equal(t, "needs and notes", report.Counts.Needs+len(report.Notes), edges)
	})
}

// fuzz gives a reader any bytes as one file of its fixture. Whatever it makes of
// them must verify, and be resumable. To be quick, it judges a dry run's tree.
func fuzz(f *testing.F, kind, name string) {
	f.Helper()
	source := fixture(f, kind)
	f.Add(source[name])
	f.Add("---\ntitle: [\n---\n# \n- [ ] [a](<b c>)\n```")
	p := newProject(f, source)
	f.Fuzz(func(t *testing.T, content string) {
		must(t, 0, p.tree.Write(files{name: content}))
		tree, err := importer.Preview(t.Context(), p.root, kind)
		if problem.From(err) != nil { // a source of one file may hold nothing
			return
		}
		must(t, tree, err)
		passes(t, checks.Judge(t.Context(), tree, classes.Roster, checks.Options{}), tree)
		resumable(t, tree)
	})
}

func FuzzSpecKit(f *testing.F)    { fuzz(f, "speckit", "specs/001-albums/tasks.md") }
func FuzzOpenSpec(f *testing.F)   { fuzz(f, "openspec", "openspec/changes/add-passkeys/proposal.md") }
func FuzzBacklog(f *testing.F)    { fuzz(f, "backlog", "backlog/tasks/shop-2 - Export-orders.md") }
func FuzzBeads(f *testing.F)      { fuzz(f, "beads", ".beads/issues.jsonl") }
func FuzzADR(f *testing.F)        { fuzz(f, "adr", "design/records/0003-use-postgres.md") }
func FuzzMarkdown(f *testing.F)   { fuzz(f, "markdown", "TODO.md") }
func FuzzKiro(f *testing.F)       { fuzz(f, "kiro", ".kiro/specs/wish-list/tasks.md") }
func FuzzGSD(f *testing.F)        { fuzz(f, "gsd", ".planning/phases/02-cart/02-01-PLAN.md") }
func FuzzTaskMaster(f *testing.F) { fuzz(f, "taskmaster", ".taskmaster/tasks/tasks.json") }

func BenchmarkDryRun(b *testing.B) {
	var export strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&export, `{"id":"bd-%d","title":"Issue %d","status":%q,"description":"Why.\n\n- [ ] Do it",`+
			`"dependencies":[{"depends_on_id":"bd-%d","type":"blocks"}]}`+"\n",
			i+1, i, []string{"open", "closed"}[i%2], i)
	}
	p := newProject(b, files{".beads/issues.jsonl": export.String()})
	for b.Loop() {
		report, err := p.try(importer.Options{Kind: "beads", DryRun: true})
		equal(b, "the sections", must(b, report, err).Counts.Sections, 10_000)
	}
}
