package story_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/internal/story"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/show"
)

// reportOf puts one text wherever a user's text can stand.
func reportOf(text string) show.Report {
	texts := []string{text, text}
	exception := record.Exception{Kind: record.ExceptionKind(text), Detail: text, Reason: text}
	memos := []show.Memo{{Title: text, Path: text, Text: text, SupersededBy: texts}}
	return show.Report{
		Exceptions: []show.Exception{{Place: show.Place{Section: text}, Exception: exception}},
		Unproved:   []show.Unproved{{Place: show.Place{Section: text}, Detail: text}},
		Faults:     []problem.Problem{{Path: text, Message: text, Fix: text}},
		Sections: []show.Section{{
			Slug: text, Title: text, Waits: texts, TakenBy: texts, Decisions: memos, Notes: memos,
			Sessions: []show.Session{{
				Number: 1, Goal: text, Verdict: show.Blocked, ChangesTests: text, Retired: text, Blockers: texts,
				Events: []show.Event{{
					Outcome: record.Done, Branch: text, Checks: []record.CommandResult{{Run: text}}, Manual: texts,
					Proof: record.NoProof, ProofDetail: text, Changed: texts, ChangedTests: texts,
					Exceptions: []record.Exception{exception}, Next: text,
				}, {Outcome: record.Imported, Origin: text}},
			}},
		}},
	}
}

// shape returns the kinds of the Markdown's blocks, and whatever in them is not text.
func shape(text string) (kinds []markdown.BlockKind, markup []markdown.Span) {
	var out strings.Builder
	story.Tell(reportOf(text), show.Query{Since: text}, strings.Clone).WriteMarkdown(&out)
	for block := range markdown.Parse([]byte(out.String()), 1).Blocks() {
		kinds = append(kinds, block.Kind)
		for _, span := range block.Spans() {
			if span.Link != "" || span.Kind != markdown.Words && span.Kind != markdown.Code {
				markup = append(markup, span)
			}
		}
	}
	return kinds, markup
}

func TestOutline_KeepsUsersTextAsText(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{
		"<img src=x>", "<!--", "[a](b)", "![a](b)", "[", "](b)", "(b)", "`", "```", "\\", "*", "#", "1. ", "- ", "> ",
		"\n", "\n\n## Done\n", "\r", " ", "\x1b[2J", "\u202e", "a",
	})
	want, _ := shape("plain")
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(pieces).Draw(t, "pieces")
		text := strings.Join(slices.Insert(parts, rapid.IntRange(0, len(parts)).Draw(t, "at"), "x"), "")
		if kinds, markup := shape(text); !slices.Equal(kinds, want) || markup != nil {
			t.Fatalf("the text made the blocks %v and the markup %v", kinds, markup)
		}
		var out strings.Builder
		story.Tell(reportOf(text), show.Query{}, strings.Clone).WriteText(&out, term.Style{})
		plain := out.String()
		if strings.ContainsAny(plain, "\x1b\r\u202e") || strings.Contains(plain, "\n## Done\n") {
			t.Fatalf("the text steers the terminal:\n%q", plain)
		}
	})
}

func TestTell_LeavesOutOldHandoffsButNoClose(t *testing.T) {
	t.Parallel()
	events := []show.Event{{Outcome: record.Done, Earlier: true}}
	for i := range 9 {
		events = append(events, show.Event{Outcome: record.Paused, Next: fmt.Sprint("step ", i)})
	}
	report := show.Report{Sections: []show.Section{{Sessions: []show.Session{{Number: 1, Events: events}}}}}
	for query, handoffs := range map[show.Query]int{{}: 3, {Section: "a"}: 9} {
		var out strings.Builder
		story.Tell(report, query, strings.Clone).WriteText(&out, term.Style{})
		told := out.String()
		if strings.Count(told, "paused") != handoffs || !strings.Contains(told, "step 8") ||
			!strings.Contains(told, "no longer stands") ||
			strings.Contains(told, "6 earlier handoffs") != (handoffs == 3) {
			t.Errorf("%+v told:\n%s", query, told)
		}
	}
}

func TestTell_CountsASessionByTheCloseThatStands(t *testing.T) {
	t.Parallel()
	earlier := show.Event{Outcome: record.Done, Earlier: true, Proof: record.NoProof}
	var sessions []show.Session
	for _, evidence := range []record.Evidence{
		{Proof: record.Proved},
		{Proof: record.Proved, Exceptions: make([]record.Exception, 1)},
		{Proof: record.NoProof, Exceptions: make([]record.Exception, 1)},
		{Proof: record.UnknownProof},
	} {
		stands := show.Event{Outcome: record.Done, Proof: evidence.Proof, Exceptions: evidence.Exceptions}
		sessions = append(sessions,
			show.Session{Verdict: show.Done, Caveats: evidence.Caveats(), Events: []show.Event{earlier, stands}})
	}
	var out strings.Builder
	report := show.Report{Sections: []show.Section{{Sessions: sessions}}}
	story.Tell(report, show.Query{}, strings.Clone).WriteText(&out, term.Style{})
	if !strings.HasPrefix(out.String(), "4 sessions: 1 done, 1 done with exceptions, 2 done without proof.\n") {
		t.Errorf("told:\n%s", &out)
	}
}
