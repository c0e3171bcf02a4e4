// Package session plans, starts, pauses and closes a session, and files decisions and notes.
//
// Each verb takes a root and returns a result value; none prints. An error that
// holds a problem.List is the tree's fault, and comes with nothing changed.
//
// Two promises shape the verbs. The pointer never leaves words that no record
// holds. And a session is done only once a record of its evidence is on disk: the
// record is written before the card's status, and the pointer last of all.
package session
