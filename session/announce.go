package session

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
)

// The bytes that each part of an announcement may take. With their labels they
// stay under 2,000, which every host passes on whole.
const (
	goalBytes     = 300
	pathBytes     = 140
	nextBytes     = 420
	readingBytes  = 380
	blockersBytes = 260
	changedBytes  = 150
)

// Lines returns the announcement as an agent or a person reads it: three lines
// and one of notices, or a single line when there is nothing to resume. Its own
// commands, but none of the user's text, pass through spell.
func (a Announcement) Lines(spell func(string) string) []string {
	if a.State != Resumable {
		return []string{spell(a.nothingToResume()) + a.note()}
	}
	next, reading := clip(a.Next, nextBytes), clipList(a.Reading, ", ", readingBytes)
	if next == "" {
		next = spell("Every step is ticked: run `coldstart close`")
	}
	if reading == "" {
		reading = "only the card"
	}
	lines := []string{
		fmt.Sprintf("Goal: %s (session %d of %d in %s)", clip(a.Goal, goalBytes), a.Session, max(a.Sessions, a.Session), clip(a.Card, pathBytes)),
		"Next: " + next,
		"Read: " + reading,
	}
	if notices := a.notices(); len(notices) > 0 {
		lines = append(lines, strings.Join(notices, " | "))
	}
	return lines
}

func (a Announcement) notices() []string {
	var notices []string
	blockers := append([]string{}, a.Blockers...)
	for _, slug := range a.Waits {
		blockers = append(blockers, "needs "+slug+" finished first")
	}
	if len(blockers) > 0 {
		notices = append(notices, "Blocked: "+clipList(blockers, "; ", blockersBytes))
	}
	if a.TwoJobs {
		notices = append(notices, `Stop: the goal has "and", so it is probably two sessions; split it, or add a line "One job: why"`)
	}
	changed := append([]string{}, a.Changed...)
	for _, name := range a.Gone {
		changed = append(changed, name+" (gone)")
	}
	if len(changed) > 0 {
		notices = append(notices, "Changed: "+clipList(changed, ", ", changedBytes))
	}
	return notices
}

func (a Announcement) nothingToResume() string {
	const lead = "Nothing to resume: "
	card := clip(a.Card, pathBytes)
	switch a.State {
	case NoRecord:
		return lead + "there is no " + layout.PointerFile + " here. Run `coldstart init`, then plan with `coldstart plan \"Title\"`."
	case StubCard:
		return lead + card + " is a stub, lacking " + phrase.List(a.Lacks, 3) + ". Plan it with `coldstart plan`."
	case CloseCut:
		return fmt.Sprintf("The close of session %d in %s was cut short. Run `coldstart close` to finish it.", a.Session, card)
	case SessionOver:
		what := "every session in " + card + " is already done"
		if a.Session != 0 {
			what = fmt.Sprintf("session %d in %s is already %s", a.Session, card, a.Status)
		}
		return lead + what + ". Move on with `coldstart close`, or plan with `coldstart plan \"Title\"`."
	default:
	}
	if a.Parked != "" {
		return lead + "no section is active. The next session of " + clip(a.Parked, pathBytes) +
			` has "and" in its goal or an ambiguous check: take it up with ` + clip(startCommand(a.Parked), 2*pathBytes) + ", and replan it."
	}
	return lead + "no section is active. Plan with `coldstart plan \"Title\"`, or pick from `coldstart board`."
}

// note keeps in sight what was saved although there is no session to resume.
func (a Announcement) note() string {
	note := ""
	if a.State == CloseCut || a.State == SessionOver {
		return note
	}
	if a.Next != "" {
		note += " Saved note: " + clip(a.Next, nextBytes)
	}
	if len(a.Blockers) > 0 {
		note += " Blocked: " + clipList(a.Blockers, "; ", blockersBytes)
	}
	return note
}

// clip returns text as one inert line of at most limit bytes, and says what it cut.
func clip(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, markdown.OneLine(text))
	if len(text) <= limit {
		return text
	}
	kept := strings.ToValidUTF8(text[:limit-len("… (9999999 more bytes)")], "")
	return fmt.Sprintf("%s… (%d more bytes)", kept, len(text)-len(kept))
}

// clipList joins as many whole items as fit in limit bytes, and counts the rest.
func clipList(items []string, separator string, limit int) string {
	room := limit - len(" (and 999999 more)")
	var list strings.Builder
	for i, item := range items {
		if item = clip(item, room); i > 0 {
			item = separator + item
		}
		if list.Len()+len(item) > room {
			return fmt.Sprintf("%s (and %d more)", &list, len(items)-i)
		}
		list.WriteString(item)
	}
	return list.String()
}
