package show

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/session/board"
	"github.com/coldstart/coldstart/session/history"
)

// tellSections groups the sessions by section, and puts those of each in the order of its card.
func (r *reader) tellSections(chosen []choice, view board.View) {
	unfinished := make(map[string]board.Section, len(view.Sections))
	for _, row := range view.Sections {
		unfinished[row.Slug] = row
	}
	var order []*history.Section
	records := make(map[*history.Section]map[*card.Session][]*record.Close)
	for _, c := range chosen {
		if records[c.section] == nil {
			order, records[c.section] = append(order, c.section), make(map[*card.Session][]*record.Close)
		}
		records[c.section][c.session] = c.records
	}
	r.report.Sections = make([]Section, len(order))
	for i, section := range order {
		row := unfinished[section.Slug]
		told := tellSection(section, row)
		if len(section.Problems) == 0 {
			told.About = r.openings[section.Slug]
		}
		for _, session := range section.Sessions {
			if timeline, isChosen := records[section][session]; isChosen {
				told.Sessions = append(told.Sessions, r.tellSession(section, session, timeline, row))
			}
		}
		told.Sessions = append(told.Sessions, r.tellRemoved(records[section][nil])...)
		r.report.Sections[i] = told
	}
}

// tellSection takes the section's row on the board, which is empty for one that is finished or malformed.
func tellSection(section *history.Section, row board.Section) Section {
	told := Section{
		Slug: section.Slug, Title: section.Title, Path: section.Path, State: string(row.Column),
		Caveats: section.Caveats(), Needs: section.Needs, Waits: row.Waits, Sessions: []Session{},
		Session: row.Session, Ticked: row.Ticked, Steps: row.Steps,
	}
	if len(section.Problems) > 0 {
		told.State = "malformed"
	} else if section.Finished() {
		told.State = string(section.Outcome())
	}
	for _, taker := range row.TakenBy {
		if filepath.IsAbs(taker) { // a report is passed around, and the folder is this machine's
			taker = "another worktree"
		}
		told.TakenBy = lists.Union(told.TakenBy, []string{taker})
	}
	return told
}

func (r *reader) tellSession(
	section *history.Section, session *card.Session, records []*record.Close, row board.Section,
) Session {
	told := Session{
		Number: session.Number, Name: session.Name, Goal: session.Goal, Verdict: Verdict(session.Status),
		Checks: session.Checks, ChangesTests: session.ChangesTests, Retired: session.Retired,
		Steps: make([]Step, len(session.Steps)), Events: make([]Event, len(records)),
	}
	for i, step := range session.Steps {
		told.Steps[i] = Step{step.Text, step.Done}
	}
	ending := section.Ending(session)
	for i, entry := range records {
		told.Events[i] = r.tellEvent(entry, entry == ending)
	}
	if ending != nil {
		told.Verdict, told.Caveats = Verdict(ending.Outcome), caveatsOf(ending)
	}
	if !section.IsOpen(session) {
		return told
	}
	// The board's handoff includes what was typed into the pointer.
	if told.Next, told.Blockers = row.Next, row.Blockers; row.Session != session.Number {
		handoff := section.Handoff(session)
		told.Next, told.Blockers = handoff.Next, handoff.Blockers
	}
	switch {
	case session.Status == card.StatusDone:
		told.Verdict = Unrecorded
	case len(told.Blockers) > 0:
		told.Verdict = Blocked
	case section.LastPause(session) != nil:
		told.Verdict = Paused
	}
	return told
}

// tellRemoved tells of the records whose session is not on the card, by the number that each gives.
func (r *reader) tellRemoved(records []*record.Close) []Session {
	var sessions []Session
	for _, entry := range records {
		i := slices.IndexFunc(sessions, func(session Session) bool { return session.Number == entry.Session })
		if i < 0 {
			i, sessions = len(sessions), append(sessions, Session{Number: entry.Session, Verdict: Removed})
		}
		if entry.Session == 0 { // the card had none yet
			sessions[i].Verdict = Open
		}
		sessions[i].Events = append(sessions[i].Events, r.tellEvent(entry, false))
	}
	return sessions
}

func (r *reader) tellEvent(entry *record.Close, stands bool) Event {
	return Event{
		Record: entry.Path, Outcome: entry.Outcome, At: entry.At, Branch: entry.Branch, Origin: entry.Origin,
		Earlier: entry.Outcome.Ends() && !stands, Old: !r.isNew(entry), Caveats: caveatsOf(entry),
		Checks: entry.Commands, Manual: entry.NotRun, Proof: entry.Proof, ProofDetail: entry.ProofDetail,
		Changed: slices.Sorted(maps.Keys(entry.Changed)), Unlisted: entry.Unlisted, ChangedTests: entry.ChangedTests,
		Exceptions: entry.Exceptions, Next: entry.Handoff.Next, Blockers: entry.Handoff.Blockers,
	}
}

// caveatsOf takes a record that may be nil. Only one that says done has caveats.
func caveatsOf(entry *record.Close) string {
	if entry == nil || entry.Outcome != record.Done {
		return ""
	}
	return entry.Caveats()
}
