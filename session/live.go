package session

import (
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/reading"
)

// A Build is the session that is being built in this checkout.
type Build struct {
	Section string
	Session *card.Session
	Reading []string
}

// Live says whether this checkout is planning or building. It reads only the pointer and the active card.
func Live(root *store.Root) (planning bool, build *Build) {
	header, session := pointer.Live(root)
	if session != nil {
		build = &Build{header.Section, session, reading.Subject{Session: session, Listed: header.Reading}.Own()}
	}
	return header.Mode == record.Plan, build
}

// editMark has the time at which an agent's tool last wrote to the project during a build.
const editMark = "hooks/edited"

// MarkEdit notes, for [LeftUnpaused], that an agent's tool is about to write to the project.
func MarkEdit(root *store.Root) { root.Stamp(editMark) }

// LeftUnpaused reports whether there is a sign of an edit since the live build was started. It is for a
// hook, so it goes by times alone: the edit mark's, the card's, and those of the first files in Changes.
func LeftUnpaused(root *store.Root, build *Build) bool {
	const mostFiles = 8
	started, err := root.Stat(layout.PointerFile)
	if err != nil {
		return false
	}
	edited := func(name string) bool {
		info, err := root.Lstat(name)
		return err == nil && info.ModTime().After(started.ModTime())
	}
	if root.Marked(editMark).After(started.ModTime()) || edited(layout.CardFile(build.Section)) {
		return true
	}
	seen := 0
	for name, covered := range root.Below(card.Paths(build.Session.Changes)) {
		if covered && edited(name) {
			return true
		} else if seen++; seen == mostFiles {
			break
		}
	}
	return false
}
