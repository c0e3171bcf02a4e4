package session

import (
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// The bytes that each part of an announcement may take. With their labels they
// stay under 2,000, which every host passes on whole.
const (
	goalBytes     = 260
	pathBytes     = 120
	nextBytes     = 400
	readingBytes  = 440
	blockersBytes = 220
	changedBytes  = 110
	noticesBytes  = 680 // for all of them together
)

// Lines returns the announcement as an agent or a person reads it: three lines
// and one of notices, or a single line when there is nothing to resume. Its own
// commands, but none of the user's text, pass through spell.
func (a Announcement) Lines(spell func(string) string) []string {
	if a.State != Resumable {
		why := strings.TrimRight(" "+phrase.Clip(a.Rework, blockersBytes), " ")
		return []string{spell(a.nothingToResume()) + why + a.savedHandoff()}
	}
	next, reading := phrase.Clip(a.Next, nextBytes), phrase.ClipList(a.Reading, ", ", readingBytes)
	if len(a.Next) > nextBytes {
		next = phrase.Clip(a.Next, nextBytes-pathBytes) + " The rest is in " + phrase.Clip(a.NextFile, pathBytes)
	} else if next == "" {
		next = spell("Every step is ticked: run " + phrase.Clip(command("close", a.Section), pathBytes))
	}
	if reading == "" {
		reading = "only the card"
	}
	lines := []string{
		fmt.Sprintf("Goal: %s (session %d of %d in %s)",
			phrase.Clip(a.Goal, goalBytes), a.Session, max(a.Sessions, a.Session), phrase.Clip(a.Card, pathBytes)),
		"Next: " + next,
		"Read: " + reading,
	}
	if notices := a.notices(spell); len(notices) > 0 {
		lines = append(lines, phrase.Clip(strings.Join(notices, " | "), noticesBytes))
	}
	return lines
}

func (a Announcement) notices(spell func(string) string) []string {
	var notices []string
	blockers := append([]string{}, a.Blockers...)
	for _, slug := range a.Waits {
		blockers = append(blockers, "needs "+slug+" finished first")
	}
	for _, top := range a.TakenBy {
		blockers = append(blockers, "the worktree "+top+" is building it")
	}
	if len(blockers) > 0 {
		notices = append(notices, "Blocked: "+phrase.ClipList(blockers, "; ", blockersBytes))
	}
	if a.TwoJobs {
		notices = append(notices,
			`Stop: the goal has "and", so it is probably two sessions; split it, or add a line "One job: why"`)
	} else if a.Rework != "" {
		notices = append(notices, "Stop: the card must be mended: "+phrase.Clip(a.Rework, blockersBytes))
	}
	if len(a.LeftOut) > 0 {
		from := "`coldstart start " + phrase.Clip(phrase.ShellWord(a.Section), pathBytes) + " --from HEAD`"
		notices = append(notices, "Left out: "+phrase.ClipList(a.LeftOut, ", ", changedBytes)+
			spell(" (edited before the start; if that is this session's work, run "+from+")"))
	}
	changed := append([]string{}, a.Changed...)
	for _, name := range a.Gone {
		changed = append(changed, name+" (gone)")
	}
	if len(changed) > 0 {
		notices = append(notices, "Changed: "+phrase.ClipList(changed, ", ", changedBytes))
	}
	if len(a.BegunOn) > 0 {
		notices = append(notices,
			"Begun on: "+phrase.ClipList(a.BegunOn, ", ", changedBytes)+" (merge that first, or switch to it)")
	}
	if len(a.Meanwhile) > 0 {
		notices = append(notices, "Changed during the pause: "+phrase.ClipList(a.Meanwhile, ", ", changedBytes))
	}
	if len(a.Damaged) > 0 {
		notices = append(notices, "Damaged: "+phrase.ClipList(a.Damaged, ", ", pathBytes+changedBytes/2))
	}
	return notices
}

func (a Announcement) nothingToResume() string {
	const lead = "Nothing to resume: "
	card := phrase.Clip(a.Card, pathBytes)
	switch a.State {
	case NoRecord:
		return lead + "there is no " + layout.ConfigFile + " here. " +
			"Run `coldstart init`, then plan with `coldstart plan \"Title\"`."
	case StubCard:
		what := card
		if a.Goal != "" || a.Session > 1 {
			what = fmt.Sprintf("session %d of %s", a.Session, card)
		}
		if a.Goal != "" {
			what += " (" + phrase.Clip(a.Goal, goalBytes) + ")"
		}
		plan := "`coldstart plan`"
		if a.Sessions == 0 { // only its name gets it a session to fill in
			plan = phrase.Clip(command("plan", a.Section), 2*pathBytes)
		}
		return lead + what + " is a stub, lacking " + phrase.List(a.Lacks, 3) + ". Plan it with " + plan + "."
	case NoneReady:
		return lead + "no section is ready and free. `coldstart board` shows why."
	case SessionOver:
		return lead + "every session in " + card + " is already finished. Plan with `coldstart plan \"Title\"`."
	default:
	}
	if a.Parked != "" {
		return lead + "no section is active. Mend " + phrase.Clip(layout.CardFile(a.Parked), pathBytes) +
			", then run " + phrase.Clip(command("start", a.Parked), 2*pathBytes) + ":"
	}
	return lead + "no section is active. Plan with `coldstart plan \"Title\"`, or pick from `coldstart board`."
}

// savedHandoff returns the next action and blockers, for when there is no session to resume.
func (a Announcement) savedHandoff() string {
	note := ""
	if a.State == SessionOver {
		return note
	}
	if a.Next != "" {
		note += " Saved note: " + phrase.Clip(a.Next, nextBytes)
	}
	if len(a.Blockers) > 0 {
		note += " Blocked: " + phrase.ClipList(a.Blockers, "; ", blockersBytes)
	}
	return note
}

// command spells a call of a verb on a section.
func command(verb, slug string) string {
	return "`coldstart " + verb + " " + phrase.ShellWord(slug) + "`"
}
