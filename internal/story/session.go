package story

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/show"
)

func verdictWords(verdict show.Verdict) string {
	switch verdict {
	case show.Imported:
		return "imported (never verified)"
	case show.Unrecorded:
		return "marked done with no record"
	case show.Removed:
		return "removed from the card"
	default:
		return string(verdict)
	}
}

func (b *builder) session(session show.Session) {
	words := lists.Trimmed([]string{verdictWords(session.Verdict), session.Caveats})
	verdict := span{warning, "[" + strings.Join(words, ", ") + "]"}
	switch {
	case session.Verdict == show.Done && session.Caveats == "":
		verdict.kind = good
	case session.Verdict == show.Open, session.Verdict == show.Paused, session.Verdict == show.Imported:
		verdict.kind = aside
	}
	name := fmt.Sprintf("Session %d:", session.Number)
	if session.Number == 0 {
		name = "Before its first session"
	}
	b.add(1, span{plain, name}, span{plain, b.short(session.Goal)}, verdict)

	// Old handoffs may be left out. A close never is.
	events := session.Events
	isHandoff := func(event show.Event) bool { return !event.Outcome.Ends() }
	surplus := len(events) - len(slices.DeleteFunc(slices.Clone(events), isHandoff)) - mostHandoffs
	if b.inFull {
		surplus = 0
	} else if surplus > 0 {
		b.add(2, span{aside, phrase.Count(surplus, "earlier handoff") + " not shown"})
	}
	for _, event := range events {
		if isHandoff(event) && surplus > 0 {
			surplus--
		} else {
			b.event(event, session)
		}
	}
	if session.Retired != "" {
		b.add(2, span{label, "retired"}, span{plain, b.short(session.Retired)})
	}
	if slices.Contains([]show.Verdict{show.Open, show.Paused, show.Blocked, show.Unrecorded}, session.Verdict) {
		b.progress(session)
	}
}

// progress says where an unfinished session is now, as far as its last record did not.
func (b *builder) progress(session show.Session) {
	if steps := len(session.Steps); steps > 0 {
		open := len(slices.DeleteFunc(slices.Clone(session.Steps), func(step show.Step) bool { return step.Done }))
		b.add(2, span{label, "steps"}, span{plain, fmt.Sprintf("%d of %d ticked", steps-open, steps)})
	}
	var last show.Event
	if len(session.Events) > 0 {
		last = session.Events[len(session.Events)-1]
	}
	if session.Next != last.Next || !slices.Equal(session.Blockers, last.Blockers) {
		b.handoff(2, session.Next, session.Blockers)
	}
}

func (b *builder) handoff(depth int, next string, blockers []string) {
	if next != "" {
		b.add(depth, span{label, "next"}, span{plain, b.short(next)})
	}
	for _, blocker := range blockers {
		b.add(depth, span{label, "blocker"}, span{warning, b.short(blocker)})
	}
}

func (b *builder) event(event show.Event, session show.Session) {
	outcome := string(event.Outcome)
	if event.Outcome == record.Done {
		outcome = "closed"
	}
	spans := []span{{plain, outcome + " " + event.At.UTC().Format("2006-01-02 15:04 UTC")}}
	if event.Origin != "" {
		spans = append(spans, span{plain, "from " + event.Origin})
	} else if event.Branch != "" {
		spans = append(spans, span{plain, "on"}, span{code, event.Branch})
	}
	if event.Earlier && session.Verdict != show.Removed {
		spans = append(spans, span{warning, "[no longer stands]"})
	}
	b.add(2, spans...)

	for _, check := range event.Checks {
		facts := []string{check.Tests(), (time.Duration(check.Millis) * time.Millisecond).String()}
		proves := span{good, ""}
		if check.FailsWithout {
			proves.text = "and fails without the work"
		}
		b.add(3, span{label, "passed"}, span{code, check.Run},
			span{aside, "(" + strings.Join(lists.Trimmed(facts), ", ") + ")"}, proves)
	}
	for _, check := range event.Manual {
		b.add(3, span{label, "not run"}, span{plain, b.short(check)}, span{aside, "(manual)"})
	}
	switch {
	case event.Outcome != record.Done, event.Proof == record.Proved:
	case event.Proof == "":
		b.add(3, span{label, "proof"}, span{aside, "not sought: the record is of format 1"})
	case event.ProofDetail == "":
		b.add(3, span{label, "proof"}, span{warning, string(event.Proof)})
	default:
		b.add(3, span{label, "proof"}, span{warning, string(event.Proof) + ":"},
			span{plain, b.short(event.ProofDetail)})
	}
	b.names(3, "changed", event.Changed, event.Unlisted)
	b.names(3, "tests", event.ChangedTests, 0)
	if len(event.ChangedTests) > 0 && session.ChangesTests != "" && !event.Earlier {
		b.add(3, span{label, "tests"}, span{plain, "may change, by the plan: " + b.short(session.ChangesTests)})
	}
	for _, exception := range event.Exceptions {
		b.add(3, append([]span{{label, "exception"}}, b.exception(exception)...)...)
	}
	b.handoff(3, event.Next, event.Blockers)
}
