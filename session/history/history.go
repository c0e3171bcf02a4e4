// Package history turns a section's records into its state.
package history

import (
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
)

// OpenSessionOf returns the session of a card that a handoff leads to, if it is still open.
func OpenSessionOf(plan *card.Card, handoff record.Handoff) *card.Session {
	if session := plan.Session(handoff.Session); handoff.Section == plan.Slug && session != nil && session.Status == card.StatusOpen {
		return session
	}
	return nil
}

// FinishedAs sums up a finished card as Done, Imported or Dropped.
func FinishedAs(tree *record.Tree, plan *card.Card) record.Outcome {
	outcome := record.Dropped
	for _, session := range plan.Sessions {
		if tree.DoneByImport(plan, session) {
			return record.Imported
		} else if session.Status == card.StatusDone {
			outcome = record.Done
		}
	}
	return outcome
}
