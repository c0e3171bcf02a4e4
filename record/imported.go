package record

import "github.com/coldstart/coldstart/record/card"

// DoneByImport reports whether a session is done on another tool's word. No
// check of it ran here, so it must never be shown as verified.
func (t *Tree) DoneByImport(plan *card.Card, session *card.Session) bool {
	if session.Status != card.StatusDone {
		return false
	}
	proof := t.Proof(plan.Slug, session.Number)
	return proof != nil && proof.Outcome == Imported
}
