// Package session plans, starts, pauses and closes a session, and files decisions and notes.
//
// Each verb takes a root and returns a result value; none prints. An error that
// holds a problem.List is the tree's fault, and comes with nothing changed.
//
// The verbs keep two promises. Before the pointer moves, any handoff in it is saved
// in a close record. And a session is done only once its evidence is on disk: the
// close record is written first, then the card's status, and the pointer last.
package session
