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

// Live says what this checkout has declared, and reads no more than that takes.
func Live(root *store.Root) (planning bool, build *Build) {
	header, session := pointer.Live(root)
	if session != nil {
		build = &Build{header.Section, session, reading.Subject{Session: session, Listed: header.Reading}.Own()}
	}
	return header.Mode == record.Plan, build
}

// LeftUnpaused reports whether the card of a root's live build, or a file in its
// Changes was edited after the pointer was. It is for a hook, so it goes by files'
// times, and looks at only so many: past that, there may be edits.
func LeftUnpaused(root *store.Root, build *Build) bool {
	const mostFiles = 200
	started, err := root.Stat(layout.PointerFile)
	if err != nil {
		return false
	}
	edited := func(name string) bool {
		info, err := root.Lstat(name)
		return err == nil && info.ModTime().After(started.ModTime())
	}
	seen := 0
	for name, covered := range root.Below(card.Paths(build.Session.Changes)) {
		if seen++; seen > mostFiles || covered && edited(name) {
			return true
		}
	}
	return edited(layout.CardFile(build.Section))
}
