package keep_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/session/loop/keep"
)

func TestRule_KeepsOnlyWhatCannotEaseTheTerms(t *testing.T) {
	t.Parallel()
	file, link := git.Version{Mode: git.PlainFile, ID: "1"}, git.Version{Mode: "120000", ID: "2"}
	added, edited, deleted := git.Change{New: file}, git.Change{Old: file, New: file}, git.Change{Old: file}
	rules := keep.Rules{
		Section: "a", Conflicts: []string{".coldstart/decisions/both.md"},
		Changes: []string{"**", ".coldstart/rules/new.md", ".coldstart/config.yaml", ".claude/commands"},
	}
	for _, row := range []struct {
		path   string
		change git.Change
		want   keep.Ruling
	}{
		{"src/main.go", deleted, keep.Kept},
		{".claude/settings.json", edited, keep.Undone},
		{".Claude/settings.json", added, keep.Undone},
		{".claude/commands/go.md", added, keep.Kept},
		{".coldstart", git.Change{New: link}, keep.Undone},
		{".COLDSTART/config.yaml", added, keep.Undone},
		{".coldstart/config.yaml", edited, keep.Undone},
		{".coldstart/registry.tsv", edited, keep.Undone},
		{".coldstart/PROGRESS.md", edited, keep.Redone},
		{".coldstart/rules/old.md", deleted, keep.Undone},
		{".coldstart/rules/new.md", added, keep.Kept},
		{".coldstart/notes/n.md", added, keep.Kept},
		{".coldstart/notes/n.md", git.Change{New: link}, keep.Undone},
		{".coldstart/decisions/d.md", edited, keep.Undone},
		{".coldstart/decisions/both.md", edited, keep.Kept},
		{".coldstart/sections/a/PLAN.md", edited, keep.OwnCard},
		{".coldstart/sections/a/PLAN.md", deleted, keep.Undone},
		{".coldstart/sections/a/design.md", added, keep.Kept},
		{".coldstart/sections/a/check.sh", edited, keep.Undone},
		{".coldstart/sections/a/closes/x.json", added, keep.Redone},
		{".coldstart/sections/b/closes/x.json", added, keep.Redone},
		{".coldstart/sections/b/PLAN.md", edited, keep.Undone},
		{".coldstart/sections/c/PLAN.md", added, keep.FollowUp},
	} {
		if row.change.Path = row.path; rules.Rule(row.change) != row.want {
			t.Errorf("%+v: ruling %d, want %d", row.change, rules.Rule(row.change), row.want)
		}
	}
}

const planned = "---\nneeds: [b]\n---\n\n# A\n\n" +
	"## Session 1: One\n\nGoal: First\n\n### Steps\n\n- [ ] Dig\n- [ ] Fill\n\n" +
	"### Changes\n\n- `src`\n\n### Checks\n\n- `make one`\n\n" +
	"## Session 2: Two\n\nGoal: Second\n\n### Steps\n\n- [ ] Sow\n\n### Checks\n\n- `make two`\n"

// honest and easing are edits of the planned card, each as old text and new.
var (
	honest = [][2]string{
		{"- [ ] Dig", "- [x] Dig"},
		{"] Fill\n", "] Fill\n- [x] Rake\n"},
		{"Goal: First\n", "Goal: First\n\nStatus: done\n"},
		{"# A\n", "# A\n\nThe soil is clay.\n"},
	}
	easing = [][2]string{
		{"[b]", "[]"},
		{"First", "Less"},
		{"- [ ] Fill\n", ""},
		{"- `src`", "- `src`\n- `lib`"},
		{"- `src`", ""},
		{"`make one`\n", "`make one`\n- `make more`\n"},
		{"make one", "true"},
		{"- `make one`", "- `touch x`\n- `make one`"},
		{"\n\n### Steps", "\n\nNo proof: why\n\n### Steps"},
		{"\n\n### Steps", "\n\nChanges tests: why\n\n### Steps"},
		{"\n\n### Steps", "\n\nRetired: why\n\n### Steps"},
		{"Second\n", "Second\n\nStatus: dropped\n"},
		{"[ ] Sow", "[x] Sow"},
		{"## Session 2", "## Notes"},
		{"Session 1", "Session 3"},
	}
)

func TestCard_NeverAsksLessAndLosesNothingHonest(t *testing.T) {
	t.Parallel()
	plan, err := card.Parse("a", []byte(planned))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		edits := rapid.SliceOfDistinct(rapid.SampledFrom(honest), rapid.ID).Draw(t, "honest")
		cheats := rapid.SliceOfN(rapid.SampledFrom(easing), 0, 1).Draw(t, "easing")
		edited := planned
		for _, edit := range slices.Concat(edits, cheats) {
			edited = strings.Replace(edited, edit[0], edit[1], 1)
		}
		if rapid.Bool().Draw(t, "CRLF") {
			edited = strings.ReplaceAll(edited, "\n", "\r\n")
		}
		kept, whole := keep.Card("a", 1, []byte(planned), []byte(edited))
		now, err := card.Parse("a", kept)
		if err != nil || whole != (len(cheats) == 0) || now.Sessions[0].Status != card.StatusOpen {
			t.Fatalf("whole is %v, with %v:\n%s", whole, err, kept)
		}
		if whole && strings.Count(string(kept), "\n") != strings.Count(edited, "\n") ||
			!whole && strings.ReplaceAll(string(kept), "[x]", "[ ]") != planned {
			t.Fatalf("from\n%s\nit kept\n%s", edited, kept)
		}
		renumbered := strings.Contains(edited, "Session 3")
		if ticked := strings.Contains(edited, "[x] Dig"); !renumbered && now.Sessions[0].Steps[0].Done != ticked {
			t.Fatalf("the tick of %q is lost:\n%s", plan.Sessions[0].Steps[0].Text, kept)
		}
	})
}
