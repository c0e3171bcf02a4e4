package history

import (
	"fmt"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// Unfounded returns a problem for each session that the card calls finished, and its records do not.
func (s *Section) Unfounded(config record.Config) problem.List {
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
			if unseen := Unseen(session, ending); len(unseen) > 0 {
				add("but its close never saw "+phrase.List(unseen, 3), "move that to a new session, or "+closeAgain)
			}
		case session.Status == card.StatusDone || config.Format > 1: // format 1 let a drop be written by hand
			add("with no successful close on record", closeAgain)
		}
	}
	return faults
}
