package record

// DoneByImport reports whether a session is done on another tool's word. No
// check of it ran here, so it must never be shown as verified.
func (t *Tree) DoneByImport(card *Card, session *Session) bool {
	if session.Status != StatusDone {
		return false
	}
	proof := t.Proof(card.Slug, session.Number)
	return proof != nil && proof.Outcome == Imported
}
