package card_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/problem"
)

func TestCard_HidesNoWork(t *testing.T) {
	for added, cause := range map[string]string{
		"### Verification\n- ′false′":                       "not under Checks",
		"### 4. Test plan\n- Run ′go test ./...′ twice":     "not under Checks",
		"### Validation\n′′′\nmake\n′′′":                    "not under Checks",
		"### Backend\n- ′go test ./...′":                    "not under Checks",
		"### Backend\n\n′make′":                             "not under Checks",
		"### Steps\n#### Verify\n- ′make′":                  "not under Checks",
		"### Steps\n**Verification:**\n- ′make′":            "not under Checks",
		"### Verification\n#### Unit\nRun:\n′′′\nmake\n′′′": "not under Checks",
		"### Backend\n- [ ] two":                            "not under Steps",
		"### Notes\n- a\n  - [ ] two":                       "not under Steps",
		"### Changes\n#### Backend\n- [ ] two":              "not under Steps",
		"## Session 2\n- [ ] two":                           "not under Steps",
		"## Phase 2\n### Steps\n- [ ] two":                  "in no session",
		"## Phase 2\n### Checks\n- ′make′":                  "in no session",
		"## Verification\n- ′make′":                         "in no session",
		"### Changes\n- Do not touch ′x/**′":                `forbid "x/**"`,
		"### Changes\n- **Don’t** edit ′x/**′":              `forbid "x/**"`,
		"### Changes\n- Everything except [x](/x)":          `forbid "x"`,
		"### Changes\n- ′x/**′ must not be changed.":        `forbid "x/**"`,
		"### Changes\n- x/** (read-only)":                   `forbid "x/**"`,
		"### Changes\n- Never touch:\n  - ′x/**′":           `forbid "x/**"`,
		"### Changes\nOff limits:\n- ′x/**′":                `forbid "x/**"`,
		"### Changes\n#### Out of scope\n- ′x/**′":          `forbid "x/**"`,
		"### Checks\n-\u00a0′make′":                         "no-break space",
		"### Notes\n###\u00a0Checks":                        "no-break space",
	} {
		text := cleanCard + "\n" + ticks(added) + "\n"
		_, err := card.Parse("a", []byte(text))
		if problems := problem.From(err); len(problems) != 1 || !strings.Contains(problems[0].Message, cause) {
			t.Errorf("%q: got %v, want one problem that says %q", added, err, cause)
		}
		finished := strings.NewReplacer("Goal:", "Status: done\nGoal:", "Session 2\n",
			"Session 2\nStatus: done\n").Replace(text)
		if _, err := card.Parse("a", []byte(finished)); err != nil {
			t.Errorf("%q, once finished: %v", added, err)
		}
	}
}

func TestCard_ProseIsNoHiddenWork(t *testing.T) {
	for _, added := range []string{
		"### Notes\nRun ′make′ first.\n- ′go test ./...′\n- [x] Asked\n′′′\n- [ ] sample\nmake\n′′′",
		"### Notes\nTry:\n- ′go test ./...′\n#### Locally\n- ′make′",
		"## Session 2: Never lose tests\n### Changes\n- ′a.go′",
		"### Files\n- ′src/a.go′\n- ′NewThing′\n- ′limit = 3′\n′′′go\nfunc f()\n′′′",
		"### Tests\nThey are in ′a_test.go′.\n- Cover ′Parse′",
		"### Steps\n#### Tests\n- [ ] ′go test ./...′\n′′′\nsample\n′′′",
		"### Changes\n- New file ′a.go′\n- ′b.go′ (do not change its API)\n- [ ] ′c.go′\n- ′not/never.go′",
		"### Changes\nDo not touch anything else.\n- ′a.go′",
		"### Changes\n- ′a.js′ - leave ′format′ alone",
		"### Input validation\n- Reject an empty name\n\nIt checks:\n- The length",
		"### Checks\nManual checks: none.",
		"### Checks\nManual checks follow:\n- See it",
		"### Steps\n- [ ] a\n  - a detail\n- a remark",
		"### Verification\n#### Notes\n- It is slow",
		"## Later\n- An idea\n- ′make docs′",
	} {
		if plan, err := card.Parse("a", []byte(cleanCard+"\n"+ticks(added)+"\n")); err != nil {
			t.Errorf("%q: %v", added, err)
		} else if rework := plan.Sessions[0].Rework(); rework != "" {
			t.Errorf("%q: %s", added, rework)
		}
	}
}

func TestCard_SaysWhatMayBeMeantToHoldUpTheClose(t *testing.T) {
	below := func(text string) string { return cleanCard + "\n" + text + "\n" }
	underTitle := func(text string) string { return strings.Replace(cleanCard, "\n\n", "\n\n"+text+"\n\n", 1) }
	for text, want := range map[string]string{
		below("### Manual verification\n- It renders"): "line 26, the item is not under Checks",
		below("### Manual testing\n1. It renders"):     "line 26, the item is not under Checks",
		below("### Acceptance criteria\n- It renders"): "line 26, the item is not under Checks",
		below("## Verification\n- It renders"):         "line 26, the item is not under Checks",
		below("**Manual:** see that it renders."):      "line 25, the manual check is not a list item",
		below("> Manually see that it renders."):       "line 25, the manual check is not a list item",
		below("### Steps\n- **[ ] Tell ops**"):         "line 26, the item does not begin with",
		below("### Steps\n- ☐ Tell ops"):               "line 26, the item does not begin with",
		below("- ′make′ passes"):                       "line 25, the check",

		strings.Replace(cleanCard, "429.", "429.\n\n**Check:** ′make′", 1): "line 7, the command is not under Checks",

		"---\ndepends_on: [b]\n---\n" + cleanCard:             `line 2, "depends_on" is not read`,
		"---\nneeds: [b]\ndepends_on: [b]\n---\n" + cleanCard: "",
		underTitle("Prose.\n**Depends on:** ′accounts′, b"):   "line 4, the line is prose",
		"---\ndepends_on: []\n---\n" + cleanCard:              "",
		underTitle("Needs: a fresh look"):                     "",
		underTitle("Depends on: nothing."):                    "",
	} {
		plan, err := card.Parse("a", []byte(ticks(text)))
		must(t, err)
		if got := plan.Sessions[0].Rework(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q\n\tgave %q, want %q", text, got, want)
		}
	}
}

func TestCard_AnAmbiguousCheckMeansCommandsOnlyIfItCanMeanNothingElse(t *testing.T) {
	for typed, want := range map[string]string{
		"- ′a′ passes.":                     "a\n",
		"- [ ] ′a′ and ′b′ must pass":       "a\nb\n",
		"′′′\n# all\ngo vet .\n\nmake\n′′′": "go vet .\nmake\n",
		"- ′grep TODO a′ prints nothing":    "",
		"- ′a′ passes, and it renders":      "",
		"- ! ′a′":                           "",
		"′′′\nexport STRICT=1\nmake\n′′′":   "",
		"′′′\nmake && cd a\nmake\n′′′":      "",
		"′′′\nmake \\\n  all\n′′′":          "",
	} {
		got := session(t, "### Checks\n"+typed+"\n").Checks[0]
		if got.Kind != card.AmbiguousCheck || got.Meant != want {
			t.Errorf("%q gave %+v, want %q", typed, got, want)
		}
	}
}

func TestCard_AnImportKeepsItsSourcesLists(t *testing.T) {
	imported := "---\nimported: spec-kit\n---\n" + cleanCard
	_, err := card.Parse("a", []byte(imported+ticks("\n## Verification\n- [ ] a\n- ′make′\n")))
	must(t, err)
	_, err = card.Parse("a", []byte(imported+"\n### Backend\n- [ ] a\n"))
	wantProblem(t, err, 29, "not under Steps")
}

func TestCard_NamesANoBreakSpace(t *testing.T) {
	for text, line := range map[string]int{
		"#\u00a0A\n": 1,
		"# A\n## Session 1\nStatus: done\n\n##\u00a0Session 2\n": 5,
		"---\nneeds:\u00a0[b]\n---\n# A\n":                       2,
		"---\nneeds:\n\u00a0 - b\n---\n# A\n":                    3,
	} {
		_, err := card.Parse("a", []byte(text))
		wantProblem(t, err, line, "no-break space")
	}
	got := session(t, "No\u00a0proof:\u00a0a\n### Manual\u00a0checks\n- b\n").Terms()
	equal(t, got, card.Terms{NoProof: "a", Checks: []card.Check{{Kind: card.ManualCheck, Text: "b"}}})
}
