// Package story turns a report of package show into an outline, which prints as text or as Markdown.
package story

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/show"
)

// A builder fills an outline. Unless one section was asked for, it keeps lists and texts short.
type builder struct {
	Outline
	inFull bool
	spell  func(string) string
}

// Tell returns a report's outline. Spell rewrites the commands that it suggests, as this user would type them.
func Tell(report show.Report, query show.Query, spell func(string) string) Outline {
	b := &builder{inFull: query.Section != "", spell: spell}
	b.summary(report, query)
	b.attention(report)
	for _, section := range report.Sections {
		b.section(section)
	}
	if len(report.Decisions)+len(report.Notes) > 0 {
		b.heading(span{plain, "Other decisions and notes"})
		b.memos(report.Decisions, report.Notes)
	}
	if report.Omitted > 0 {
		left := "Not shown: " + phrase.Count(report.Omitted, "earlier session")
		if report.OmittedWithCaveats > 0 {
			left += ", " + phrase.Number(report.OmittedWithCaveats) + " done with exceptions or without proof"
		}
		b.add(0, span{plain, spell(left + ". See `coldstart show --since REF` or `coldstart show SECTION`.")})
	}
	return b.Outline
}

// summary counts the sessions by verdict.
func (b *builder) summary(report show.Report, query show.Query) {
	var verdicts []string
	counts, total := make(map[string]int), 0
	for _, section := range report.Sections {
		for _, session := range section.Sessions {
			verdict := summaryWords(session)
			if total, counts[verdict] = total+1, counts[verdict]+1; counts[verdict] == 1 {
				verdicts = append(verdicts, verdict)
			}
		}
	}
	for i, verdict := range verdicts {
		verdicts[i] = phrase.Number(counts[verdict]) + " " + verdict
	}
	since := ""
	if query.Since != "" {
		since = fmt.Sprintf(" since %s (%.7s)", query.Since, report.Base)
	}
	switch {
	case total > 0:
		b.add(0, span{plain, phrase.Count(total, "session") + since + ": " + strings.Join(verdicts, ", ") + "."})
	case since != "":
		b.add(0, span{plain, "No session was closed or paused" + since + "."})
	case !b.inFull:
		b.add(0, span{plain, b.spell("No session has been closed or paused here. `coldstart board` shows the plan.")})
	}
}

// summaryWords names the group in which a session is counted. A lack of proof outranks an exception.
func summaryWords(session show.Session) string {
	for _, event := range session.Events {
		switch {
		case session.Caveats == "" || event.Outcome != record.Done || event.Earlier:
		case event.Proof == record.NoProof || event.Proof == record.UnknownProof:
			return "done without proof"
		default:
			return "done with exceptions"
		}
	}
	return verdictWords(session.Verdict)
}

func (b *builder) attention(report show.Report) {
	b.countedHeading("Exceptions", len(report.Exceptions))
	for _, e := range report.Exceptions {
		b.add(1, append(sessionName(e.Place), b.exception(e.Exception)...)...)
	}
	b.countedHeading("Without proof", len(report.Unproved))
	for _, u := range report.Unproved {
		if u.Proof == record.UnknownProof {
			u.Detail = "unknown: " + u.Detail
		}
		b.add(1, append(sessionName(u.Place), span{plain, b.short(u.Detail)})...)
	}
	b.countedHeading("Faults in the record", len(report.Faults))
	for i, fault := range report.Faults {
		if i == mostListed {
			more := phrase.Number(len(report.Faults) - i)
			b.add(1, span{plain, b.spell("and " + more + " more; run `coldstart verify`")})
			break
		}
		b.add(1, span{code, fault.Place()}, span{warning, fault.Message + ";"}, span{plain, fault.Fix})
	}
}

func (b *builder) countedHeading(title string, count int) {
	if count > 0 {
		b.heading(span{plain, title + " (" + phrase.Number(count) + ")"})
	}
}

func sessionName(p show.Place) []span {
	session := fmt.Sprintf("session %d:", p.Session)
	if p.Earlier {
		session = fmt.Sprintf("session %d, an earlier close:", p.Session)
	}
	return []span{{code, p.Section}, {plain, session}}
}

func (b *builder) exception(e record.Exception) []span {
	spans := []span{{warning, string(e.Kind) + ":"}, {plain, b.short(e.Detail)}}
	if e.Reason != "" {
		spans = append(spans, span{plain, "(" + b.short(e.Reason) + ")"})
	}
	return spans
}

func (b *builder) section(section show.Section) {
	state := span{aside, "[" + section.State + "]"}
	if section.State == string(record.Done) && section.Caveats != "" {
		state = span{warning, "[done, " + section.Caveats + "]"}
	}
	b.heading(span{plain, cmp.Or(section.Title, section.Slug)}, span{aside, "(" + section.Slug + ")"}, state)
	b.names(1, "waits for", section.Waits, 0)
	b.names(1, "taken by", section.TakenBy, 0)
	for _, session := range section.Sessions {
		b.session(session)
	}
	b.memos(section.Decisions, section.Notes)
}

func (b *builder) memos(decisions, notes []show.Memo) {
	for _, decision := range decisions {
		status := ""
		if len(decision.SupersededBy) > 0 {
			status = "[superseded by " + phrase.List(decision.SupersededBy, 2) + "]"
		} else if decision.Status != string(record.Accepted) {
			status = "[" + decision.Status + "]"
		}
		b.add(1, span{label, "decision"}, span{plain, decision.Title}, span{warning, status},
			span{aside, "(" + decision.Path + ")"})
	}
	for _, note := range notes {
		// A note that was filed by the verb has its first words for a title.
		text := strings.Join(strings.Fields(note.Text), " ")
		if !strings.HasPrefix(text, note.Title) {
			text = strings.Trim(note.Title+": "+text, ": ")
		}
		b.add(1, span{label, "note"}, span{plain, b.short(text)}, span{aside, "(" + note.Path + ")"})
	}
}

// The bounds of a report that is not about one section.
const (
	mostListed   = 10
	mostHandoffs = 3
	mostBytes    = 400
)

func (b *builder) short(text string) string {
	if b.inFull {
		return text
	}
	return phrase.Clip(text, mostBytes)
}

// names adds a list of files or slugs, if there are any. More counts those that the list lacks.
func (b *builder) names(depth int, title string, names []string, more int) {
	if !b.inFull && len(names) > mostListed {
		names, more = names[:mostListed], more+len(names)-mostListed
	}
	spans := []span{{label, title}}
	for i, name := range names {
		if i > 0 {
			spans = append(spans, comma)
		}
		spans = append(spans, span{code, name})
	}
	switch {
	case more > 0 && len(names) == 0:
		b.add(depth, append(spans, span{plain, phrase.Count(more, "file")})...)
	case more > 0:
		b.add(depth, append(spans, span{plain, "and " + phrase.Number(more) + " more"})...)
	case len(names) > 0:
		b.add(depth, spans...)
	}
}
