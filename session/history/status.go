package history

import (
	"fmt"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// StatusProblems returns a problem for each session that the card calls finished, and its records do not.
func (s *Section) StatusProblems(config record.Config) problem.List {
	var faults problem.List
	for _, session := range s.Sessions {
		closeAgain := "write `Status: open`, and let `coldstart close` mark it " + string(session.Status)
		add := func(why, fix string) {
			faults = append(faults, problem.Problem{
				Path: s.Path, Line: session.StatusLine, Fix: fix,
				Message: fmt.Sprintf("session %d is marked %s, %s", session.Number, session.Status, why),
			})
		}
		switch ending := s.Ending(session); {
		case session.Status == card.StatusOpen, ending != nil && ending.Outcome == record.Imported:
		case ending != nil:
			if added := AddedSinceClose(session, ending); len(added) > 0 {
				add("but its close never saw "+phrase.List(added, 3), "move that to a new session, or "+closeAgain)
			}
		case session.Status == card.StatusDone || config.Format > 1: // format 1 let a drop be written by hand
			add("with no successful close on record", closeAgain)
		}
	}
	return faults
}
