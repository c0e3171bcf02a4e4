// Package projections turns a record into the files that follow from it: a
// fresh mount, the three maps, the agent hosts' files, the reference pages and
// the output of the project's own generators. It also says how such a file
// differs from the one on disk.
//
// One rendering serves both writing and checking, so the package returns bytes
// and never writes them. Its own pages depend on nothing but their input: no
// clock, no machine, no order of reading.
package projections

import "github.com/coldstart/coldstart/record/store"

// A File is what a path should hold. Nil Content means that it should not exist.
type File = store.Change
