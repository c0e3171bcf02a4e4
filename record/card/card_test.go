package card_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
)

// ticks writes backticks, which a raw string cannot hold, as primes.
func ticks(text string) string { return strings.ReplaceAll(text, "′", "`") }

var cleanCard = ticks(`# Rate limiting

## Session 1: Token bucket

Goal: Requests over the limit get a 429.

### Read

- ′server/router.go′

### Steps

- [x] Keep a bucket
- [ ] Reject when empty

### Changes

- ′server/**′

### Checks

- ′go test ./...′
- The client backs off
`)

func session(t *testing.T, block string) *card.Session {
	t.Helper()
	card, err := card.Parse("a", []byte(ticks("# A\n\n## Session 1\n\n"+block)))
	must(t, err)
	return card.Sessions[0]
}

func TestCard_ReadsTheSameHoweverItIsTyped(t *testing.T) {
	want := card.Terms{
		Goal: "Requests over the limit get a 429.", Steps: []string{"Keep a bucket", "Reject when empty"},
		Changes: []string{"server/**"},
		Checks: []card.Check{
			{Kind: card.CommandCheck, Text: "go test ./..."},
			{Kind: card.ManualCheck, Text: "The client backs off"},
		},
	}
	for _, swap := range [][2]string{
		{"", ""},
		{"Goal:", "**Goal:**"},
		{"Goal:", "**goal**:"},
		{"Goal: ", "**GOAL:**"},
		{"Goal:", "- Goal :"},
		{"Goal: ", "Goal：\n"},
		{"limit get", "limit\nget"},
		{"\n- ", "\n* "},
		{"\n- ", "\n1. "},
		{"\n\n", "\n"},
		{"\n", "  \n"},
		{"[x]", "[X]"},
		{"[ ]", "[]"},
		{"Session 1:", "session 1 —"},
		{"### Checks", "### checks:"},
		{"### Checks", "**Checks:**"},
		{"### Checks", "### Checks (CI)"},
		{"### Checks", "### Acceptance checks"},
		{"### Steps", "### Steps - backend"},
		{"### ", "### ✅ 2. "},
		{"- The client", "\n### Manual checks\n\n- The client"},
		{"- `go test", "From `server/`, run:\n\n<!-- as `make` does -->\n\n- `go test"},
		{"- [ ] Reject", "<!--\n-[ ] Not now\n-->\n- [ ] Reject"},
		{"### ", "#### "},
		{"### ", "## "},
		{"`server/**`", "server/**"},
		{"`server/**`", "`./server\\**` for the limiter"},
		{"- `go", "- [ ] `go"},
		{"- `go test ./...`", "`go test ./...`\n"},
		{"`server/router.go`", "[the router](../../../server/router.go#L4)"},
		{"`server/router.go`", "server/router.go - the entry point"},
	} {
		for name, save := range savedForms {
			t.Run(swap[1]+" "+name, func(t *testing.T) {
				plan, err := card.Parse("a", []byte(save(strings.ReplaceAll(cleanCard, swap[0], swap[1]))))
				must(t, err)
				first := plan.Session(0)
				equal(t, first.Terms(), want)
				equal(t, fmt.Sprint(first.Name, first.Ticked(), card.Paths(first.Read)),
					"Token bucket1 [server/router.go]")
			})
		}
	}
}

func TestCard_StepsAreCheckboxesOnly(t *testing.T) {
	got := session(t, "### Steps\n\n- [X] a\n  - [ ] b\n+ [ ] c\n\n3) [ ] d\n- [?] e\n"+
		"- [map](m.md)\n- [x](y.md)\n\n```\n- [ ] code\n```\n")
	equal(t, got.Terms().Steps, []string{"a", "b", "c", "d", "e"})
	equal(t, got.Ticked(), 1)
}

func TestCard_NoCheckIsDroppedOrGuessedAt(t *testing.T) {
	for typed, want := range map[string]card.CheckKind{
		"- ′make′": card.CommandCheck, "- **′make′**": card.CommandCheck, "- ′′ echo ′x′ ′′": card.CommandCheck,
		"- ′make′ <!-- slow -->": card.CommandCheck,
		"> - ′make′":             card.CommandCheck, "#### Unit\n\n- ′make′": card.CommandCheck,
		"- Run ′make′ by hand": card.ManualCheck, "- 画面を確認する": card.ManualCheck,
		"- ′make′ passes": card.AmbiguousCheck, "- ′a′ ′b′": card.AmbiguousCheck, "- $ ′make′": card.AmbiguousCheck,
		"Also run ′make′.": card.ManualCheck, "<details>\n- ′make′\n</details>": card.AmbiguousCheck,
		"<!-- a --> - ′make′": card.AmbiguousCheck,
		"- ′make":             card.AmbiguousCheck, "′′′sh\nmake\n′′′": card.AmbiguousCheck,
		"′make′ must pass": card.AmbiguousCheck,
	} {
		if checks := session(t, "### Checks\n\n"+typed+"\n").Checks; len(checks) != 1 || checks[0].Kind != want {
			t.Errorf("%q reads as %v, want one %s check", typed, checks, want)
		}
	}
}

func TestCard_SpacesInAHeadingHideNoCheck(t *testing.T) {
	for _, space := range []string{"  ", "\t", "\u00a0", "\u00a0 ", " \u00a0\u00a0"} {
		got := session(t, "### Manual"+space+"checks\n\n- See it\n\n### Next"+space+"steps\n\n- [ ] Do it\n")
		if len(got.Checks) != 1 || len(got.Steps) != 1 {
			t.Errorf("with %q: checks %v, steps %v", space, got.Checks, got.Steps)
		}
	}
}

func TestCard_AndTest(t *testing.T) {
	for block, want := range map[string]bool{
		"Goal: Parse and print": true, "Goal: Parse AND print": true,
		"Goal: Parse and/or print": true, "Goal: Parse\nand print": true,
		"Goal: Handle Android's commands": false, "Goal: ′a and b′ parses": false, "Goal: Drag-and-drop works": false,
		"Goal: Parse and print\nOne job: they round-trip": false, "Goal: Parse and print\nOne job:": true,
	} {
		if got := session(t, block).TwoJobs(); got != want {
			t.Errorf("%q: two jobs is %v", block, got)
		}
	}
}

func TestCard_MalformedNamesItsLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"", 1, "no title"},
		{"# A\n## Session 1\n## Session 1\n", 3, "repeated"},
		{"# A\n## Session: x\n", 2, "no number"},
		{"# A\n## Session 1\n## Session two\n**Goal:** a\n### Checks\n", 5, "in no session"},
		{"# A\n## Session 1\nGoal: a\n" + strings.Repeat("x\n", 3000), 2051, "past the limit"},
		{"# A\n## Session 1\n### Steps\n- [x] a\n-[ ] b\n", 5, "no step"},
		{"# A\n## Session 1\n### Steps\n<details>\n- [ ] a\n</details>\n", 5, "no step"},
		{"# A\n## Session 1\n### Steps\n[ ] a\n", 4, "no step"},
		{"# A\n## Session 1\n<!-- note\n\n## Session 2\n", 3, "never ends"},
		{"# A\n## Session 1\nNo proof:\n", 3, "no reason"},
		{"# A\n## Session 1\nChanges tests: <!-- why -->\nGoal: a\n", 3, "no reason"},
		{"# A\n## Session 1\n\n**Retired:**\n", 4, "no reason"},
		{"# A\n### Session 1: x\n", 2, "wrong level"},
		{"# A\n## Session 1\nGoal: a\n\nGoal: b\n", 5, "second goal"},
		{"---\nneeds: [b]\n---\n# A\n## Session 1\nStatus: nearly\n", 6, `"nearly"`},
		{"---\nneeds: [../b]\n---\n# A\n", 2, "is a path"},
		{"# A\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", 2, "unfinished merge"},
	} {
		_, err := card.Parse("a", []byte(c.text))
		wantProblem(t, err, c.line, c.cause)
	}
}

func TestSetStatus_ChangesOnlyTheStatus(t *testing.T) {
	for _, c := range [][2]string{
		{"Goal: a\n\n### Steps\n", "Goal: a\n\nStatus: done\n\n### Steps\n"},
		{"Goal: a\nb\n### Steps\n", "Goal: a\nb\n\nStatus: done\n\n### Steps\n"},
		{"\u00a0\nGoal: a\nb\n\n### Steps\n", "\u00a0\nGoal: a\nb\n\nStatus: done\n\n### Steps\n"},
		{"**Status:** _Open_ <!-- x -->\nGoal: open\n", "**Status:** _done_ <!-- x -->\nGoal: open\n"},
		{"- Goal: a\n", "\nStatus: done\n\n- Goal: a\n"},
	} {
		for name, save := range savedForms {
			t.Run(name, func(t *testing.T) {
				const before, after = "# A\n## Session 1\nStatus: open\n## Session 2\n", "The end.\n"
				change, err := card.SetStatus("a", []byte(save(before+c[0]+"\n"+after)), 2, card.StatusDone)
				must(t, err)
				equal(t, string(change.Content), save(before+c[1]+"\n"+after))
			})
		}
	}
}

func TestCardDraft_ReadsBackAsGiven(t *testing.T) {
	tidy := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	text := rapid.Map(rapid.StringOf(rapid.RuneFrom([]rune("ab \\`*_[]()<>&#!|$-:1.é"))), tidy).
		Filter(func(s string) bool { return s != "" })
	rapid.Check(t, func(t *rapid.T) {
		title := text.Draw(t, "title")
		want := card.Terms{
			Goal: text.Draw(t, "goal"), Steps: []string{text.Draw(t, "step")},
			Checks: []card.Check{{Kind: card.CommandCheck, Text: text.Draw(t, "command")}},
		}
		raw := card.Draft{Title: title, Sessions: []card.SessionDraft{{
			Name: title, Goal: frontmatter.Plain(want.Goal),
			Steps: []card.StepDraft{{Text: frontmatter.Plain(want.Steps[0])}}, Checks: want.Checks, Hints: true,
		}}}.Bytes()
		card, err := card.Parse("a", raw)
		if err != nil || card.Title != title || !reflect.DeepEqual(card.Sessions[0].Terms(), want) {
			t.Fatalf("%s\nreads as %+v, %v", raw, card.Sessions[0], err)
		}
	})
}

func TestCardDraft_HintsAreNotContent(t *testing.T) {
	plan, err := card.Parse("a", card.Draft{Title: "A", Sessions: []card.SessionDraft{{Hints: true}}}.Bytes())
	must(t, err)
	equal(t, plan.Sessions[0].Terms(), card.Terms{})
	equal(t, plan.Lacks(), []string{"a goal", "a step", "a check"})
}

func FuzzSetStatus(f *testing.F) {
	f.Add([]byte(cleanCard))
	f.Add([]byte("# A\r\nSession 1\r\n---\r\n> Status:\r\n"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		before, err := card.Parse("a", raw)
		if err != nil || before.Session(0) == nil {
			return
		}
		target := before.Session(0)
		change, err := card.SetStatus("a", raw, target.Number, card.StatusDone)
		if err != nil {
			return
		}
		after, err := card.Parse("a", change.Content)
		must(t, err)
		target.Status = card.StatusDone
		equal(t, len(after.Sessions), len(before.Sessions))
		for i, want := range before.Sessions {
			equal(t, after.Sessions[i].Terms(), want.Terms())
			equal(t, after.Sessions[i].Status, want.Status)
		}
	})
}

func TestTerms_DigestIsOfADefinedEncoding(t *testing.T) {
	terms := card.Terms{
		Goal: "It works.", Steps: []string{"Work"}, Changes: []string{"src/**"},
		Checks: []card.Check{{Kind: card.CommandCheck, Text: "make test"}, {Kind: card.ManualCheck, Text: "Look"}},
	}
	// printf 'goal 9 It works.\nstep 4 Work\nchange 6 src/**\ncommand 9 make test\nmanual 4 Look\n' | sha256sum
	equal(t, terms.Digest(), "ac2efeaa2a4a4996696a")
}

func TestCard_ReadsReasons(t *testing.T) {
	got := session(t, "Goal: a\n**No proof:** it only\nmoves code\nchanges tests:\nnew wording\n\nRetired: replaced\n")
	equal(t, got.Terms(), card.Terms{Goal: "a", NoProof: "it only moves code", ChangesTests: "new wording"})
	equal(t, got.Retired, "replaced")

	drafted := card.Draft{Title: "A", Sessions: []card.SessionDraft{{NoProof: "a *b*", ChangesTests: "c"}}}
	plan, err := card.Parse("a", drafted.Bytes())
	must(t, err)
	equal(t, plan.Sessions[0].Terms(), card.Terms{NoProof: "a *b*", ChangesTests: "c"})
}

func TestTerms_DigestTellsReasonsApart(t *testing.T) {
	digests := make(map[string]bool)
	for _, terms := range []card.Terms{{}, {NoProof: "a"}, {NoProof: "b"}, {ChangesTests: "a"}} {
		digests[terms.Digest()] = true
	}
	equal(t, len(digests), 4)
}

func TestCard_ReadsThroughAFormatter(t *testing.T) {
	terms := session(t,
		"Goal: A  *b*\t`c  d`\n### Changes\n- a/**init**.py\n- a/_/b/_.c\n- a/\\*.go\n- a\\_b.go\n").Terms()
	equal(t, terms.Goal, "A b `c  d`")
	equal(t, terms.Changes, []string{"a/__init__.py", "a/*/b/*.c", "a/*.go", "a/_b.go"})
}
