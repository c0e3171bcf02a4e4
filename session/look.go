package session

import (
	"context"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/queue"
	"github.com/coldstart/coldstart/session/reading"
)

// A State says whether there is work to resume, and if not, why.
type State string

// The states.
const (
	Resumable   State = "resumable"
	NoRecord    State = "no-record"
	NoSection   State = "no-section"
	NoneReady   State = "none-ready" // start was asked for a ready section
	StubCard    State = "stub"
	SessionOver State = "finished" // start was asked for a section that is finished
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
	Next     string      `json:"next"`      // empty when only the close is left
	NextFile string      `json:"next_file"` // where Next is written
	Reading  []string    `json:"reading"`

	Blockers  []string `json:"blockers"`
	Waits     []string `json:"waits"`    // sections that it needs, and that are not finished
	TakenBy   []string `json:"taken_by"` // other worktrees that are building it
	TwoJobs   bool     `json:"stop"`     // the goal fails the "and" test
	Changed   []string `json:"changed"`  // files of the reading list that differ from the last close or pause
	Gone      []string `json:"gone"`
	Meanwhile []string `json:"meanwhile"` // files that changed during the pause which this start ended
	LeftOut   []string `json:"left_out"`  // files in Changes that were edited before this first start
	BegunOn   []string `json:"begun_on"`  // branches with more of its records; look asks git only after a run
	Damaged   []string `json:"damaged"`   // records of the section that are malformed, or whose parents are
	Lacks     []string `json:"lacks"`     // what keeps the session a stub

	Status card.Status `json:"status"`
	Parked string      `json:"parked,omitempty"` // a section whose next session must be replanned
	Rework string      `json:"rework,omitempty"` // what must be mended in that session, or else in the active one
	Paused string      `json:"paused,omitempty"` // the record in which a switch saved the earlier work
}

// Nowhere is the announcement for a folder that has no record.
func Nowhere() Announcement { return Announcement{State: NoRecord, Mode: record.Idle}.withLists() }

// Look says where work stands. It writes nothing.
func Look(ctx context.Context, root *store.Root) (Announcement, error) {
	announcement, _, err := LookAtBuild(ctx, root)
	return announcement, err
}

// LookAtBuild is Look, and also returns the live build, if there is one.
func LookAtBuild(ctx context.Context, root *store.Root) (_ Announcement, build *Build, _ error) {
	here, err := pointer.Locate(ctx, root)
	if err != nil {
		return Announcement{}, nil, err
	}
	if here.Building() {
		build = &Build{here.Slug(), here.Session, readingAt(here).Own()}
	}
	announcement, err := announce(ctx, here, reading.List)
	if announcement.State == Resumable && build == nil && queue.WasInRun(root, here.Slug()) {
		announcement.BegunOn = lists.OrEmpty(queue.BranchesWith(ctx, root, here.Slug()))
	}
	return announcement, build, err
}

// A lister works out a reading list.
type lister func(context.Context, *store.Root, reading.Subject) ([]string, error)

func announce(ctx context.Context, at *pointer.Position, list lister) (a Announcement, err error) {
	if at.Fault != nil {
		return a, at.Fault
	}
	a = Announcement{
		State: NoSection, Mode: at.Mode, Section: at.Slug(), Parked: at.Parked, Rework: at.Rework,
		Next: at.Handoff.Next, NextFile: at.Source(), Blockers: at.Handoff.Blockers, Reading: at.Handoff.Reading,
	}
	if at.Section == nil {
		if _, err := at.Root.Stat(layout.ConfigFile); err != nil {
			a.State = NoRecord
		}
		return a.withLists(), nil
	}
	a.State, a.Card, a.Sessions = StubCard, at.Section.Path, len(at.Section.Sessions)
	a.Lacks = history.Lacks(at.Session)
	for _, fault := range slices.Concat(at.Section.Malformed, at.Section.Unlinked) {
		a.Damaged = append(a.Damaged, fault.Path)
	}
	if at.Session != nil {
		a.Session, a.Goal, a.Status = at.Session.Number, at.Session.Goal, card.StatusOpen
	}
	if at.IsStub() {
		return a.withLists(), nil
	}
	a.State, a.TwoJobs, a.Rework = Resumable, at.Session.TwoJobs(), at.Session.Rework()
	if a.Next == "" {
		a.Next, _ = at.Session.FirstOpenStep()
		a.NextFile = a.Card
	}
	a.Waits = at.Section.Waits(func(slug string) *history.Section {
		needed, _ := history.Read(at.Root, slug) // one that cannot be read is not finished
		return needed
	})
	if !at.Building() {
		a.TakenBy = queue.LiveElsewhere(at.Root, at.Slug())
	}
	a.Changed, a.Gone = changedSince(at.Root, readingAt(at).Own(), at.Section.Seen(at.Session))
	a.Reading, err = list(ctx, at.Root, readingAt(at))
	return a.withLists(), err
}

func (a Announcement) withLists() Announcement {
	for _, list := range []*[]string{
		&a.Reading, &a.Blockers, &a.Waits, &a.TakenBy, &a.Changed, &a.Gone,
		&a.Meanwhile, &a.LeftOut, &a.BegunOn, &a.Damaged, &a.Lacks,
	} {
		*list = lists.OrEmpty(*list)
	}
	return a
}
