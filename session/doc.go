// Package session is the verbs: the ring of plan, start, pause and close, and
// the views and upkeep around it.
//
// Each verb takes a root and returns a result value; none prints. An error that
// holds record.Problems is the tree's fault, and comes with nothing changed.
//
// Two promises shape the ring. A handoff is never replaced before it is in a
// close record. And a session is done only once a record of its evidence is on
// disk: that record is the commit point, the pointer is written last, and
// whatever lies between can be worked out again from the record.
package session
