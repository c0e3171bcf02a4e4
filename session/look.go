package session

import (
	"errors"
	"io/fs"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// A State says whether there is work to resume, and if not, why.
type State string

// The states.
const (
	Resumable   State = "resumable"
	NoRecord    State = "no-record" // no root, or no pointer
	NoSection   State = "no-section"
	StubCard    State = "stub"
	SessionOver State = "finished"
	CloseCut    State = "close-cut-short"
)

// An Announcement says where work stands.
type Announcement struct {
	State    State       `json:"state"`
	Mode     record.Mode `json:"mode"`
	Section  string      `json:"section"`
	Card     string      `json:"card"`
	Session  int         `json:"session"`
	Sessions int         `json:"sessions"`
	Goal     string      `json:"goal"`
	Next     string      `json:"next"` // empty when only the close is left
	Reading  []string    `json:"reading"`

	Blockers []string `json:"blockers"`
	Waits    []string `json:"waits"`   // sections that it needs, and that are not finished
	TwoJobs  bool     `json:"stop"`    // the goal fails the "and" test
	Changed  []string `json:"changed"` // files of the reading list that differ from the last close
	Gone     []string `json:"gone"`
	Lacks    []string `json:"lacks"` // what keeps the session a stub

	Status card.Status `json:"status"`
	Parked string      `json:"parked,omitempty"` // a section whose next session must be reworked
	Paused string      `json:"paused,omitempty"` // the record in which a switch saved the earlier work
}

// Nowhere is the announcement for a folder that has no record.
func Nowhere() Announcement { return Announcement{State: NoRecord, Mode: record.Idle}.withLists() }

// Look reads the pointer, walks to the card and says where work stands. It writes nothing.
func Look(root *store.Root) (Announcement, error) {
	here, err := locate(root)
	if errors.Is(err, fs.ErrNotExist) {
		return Nowhere(), nil
	} else if err != nil {
		return Announcement{}, err
	}
	return here.announce()
}

func (p *place) announce() (Announcement, error) {
	if p.fault != nil && p.unfinished == nil {
		return Announcement{}, p.fault
	}
	last := p.lastClose()
	a := Announcement{
		State: p.state(), Mode: p.pointer.Mode, Section: p.pointer.Section, Session: p.number(),
		Next: p.next(last), Reading: p.reading(), Blockers: p.handoff.Blockers,
	}
	if p.card != nil {
		a.Card, a.Sessions, a.Lacks = p.card.Path, len(p.card.Sessions), p.card.Lacks()
	}
	if p.session != nil {
		a.Goal, a.Status, a.Lacks = p.session.Goal, p.session.Status, nil
	}
	switch a.State {
	case Resumable:
		a.TwoJobs, a.Waits = p.session.TwoJobs(), p.waits()
		a.Changed, a.Gone = p.changedReading(last)
	case StubCard:
		if p.session != nil {
			a.Lacks = p.session.Lacks()
		}
	case CloseCut:
		a.Session = p.unfinished.Session
	case NoSection:
		if last != nil && last.Parked {
			a.Parked = last.Handoff.Section
		}
	default:
	}
	return a.withLists(), nil
}

func (a Announcement) withLists() Announcement {
	for _, list := range []*[]string{&a.Reading, &a.Blockers, &a.Waits, &a.Changed, &a.Gone, &a.Lacks} {
		*list = lists.OrEmpty(*list)
	}
	return a
}

func (p *place) state() State {
	switch {
	case p.unfinished != nil:
		return CloseCut
	case p.card == nil:
		return NoSection
	case len(p.card.Sessions) == 0, p.open() && len(p.session.Lacks()) > 0:
		return StubCard
	case !p.open():
		return SessionOver
	}
	return Resumable
}

func (p *place) waits() []string {
	var waits []string
	for _, slug := range p.card.Needs {
		if needed, err := card.Read(p.root, slug); err != nil || !needed.Finished() {
			waits = append(waits, slug)
		}
	}
	return waits
}

func (p *place) changedReading(last *record.Close) (changed, gone []string) {
	var seen map[string]string
	if last != nil && last.Handoff.Section == p.card.Slug {
		seen = last.Seen
	}
	for _, name := range watchedReading(p.reading()) {
		if _, err := p.root.Stat(name); errors.Is(err, fs.ErrNotExist) {
			if !glob.HasWildcards(name) || seen[name] != "" && seen[name] != store.Gone {
				gone = append(gone, name)
			}
		} else if seen[name] != "" && seen[name] != p.root.Fingerprint(name) {
			changed = append(changed, name)
		}
	}
	return changed, gone
}
