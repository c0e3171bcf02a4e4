// Package queue says which unfinished sections can be started, and in what order.
// It is the one answer to "is it ready", for the board and for the pointer alike.
package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/session/history"
)

// A State is where an unfinished section stands. It is in the first that applies.
type State string

// The states.
const (
	Taken   State = "taken"   // another worktree or branch has begun it
	Blocked State = "blocked" // its handoff has blockers
	Stub    State = "stub"    // it is not planned far enough to build
	Waiting State = "waiting" // it needs unfinished sections
	Ready   State = "ready"
)

// An Item is one unfinished section, with all that holds it up.
type Item struct {
	Section  *history.Section
	Session  *card.Session // the one to take up; nil if the card has none
	Handoff  record.Handoff
	Waits    []string
	TakenBy  []string // the top folders of worktrees, and the names of branches
	Unblocks int      // how many sections wait for this one

	rework bool
	begun  bool
	paused time.Time
}

// State returns where the section stands.
func (i *Item) State() State {
	switch {
	case len(i.TakenBy) > 0:
		return Taken
	case len(i.Handoff.Blockers) > 0:
		return Blocked
	case len(history.Lacks(i.Session)) > 0:
		return Stub
	case len(i.Waits) > 0:
		return Waiting
	}
	return Ready
}

// Startable reports whether the section may be handed to someone who did not ask
// for it by name: it is ready, and strict verification would not object to it.
func (i *Item) Startable() bool { return i.State() == Ready && !i.rework }

// A Queue is every unfinished section whose card can be read.
type Queue struct {
	Items []*Item          // the most urgent first
	All   history.Sections // finished and malformed ones too

	// Elsewhere gives, for each section that this checkout lacks, who has begun it.
	Elsewhere map[string][]string
	// Unchecked says why other branches could not be looked at, if they could not.
	Unchecked error
}

// Of returns the queue of the sections in a tree.
func Of(ctx context.Context, tree *record.Tree) (*Queue, error) {
	q := &Queue{All: history.All(tree)}
	q.Elsewhere, q.Unchecked = begunElsewhere(ctx, tree)
	waitedFor := make(map[string]int)
	for _, section := range q.All {
		takenBy := q.Elsewhere[section.Slug]
		delete(q.Elsewhere, section.Slug)
		if len(section.Problems) > 0 || section.Finished() {
			continue
		}
		item := newItem(section)
		item.Waits, item.TakenBy = section.Waits(q.All.Named), takenBy
		for _, slug := range item.Waits {
			waitedFor[slug]++
		}
		q.Items = append(q.Items, item)
	}
	for _, item := range q.Items {
		item.Unblocks = waitedFor[item.Section.Slug]
	}
	slices.SortStableFunc(q.Items, byPriority)
	return q, ctx.Err()
}

func newItem(section *history.Section) *Item {
	session := section.Current()
	item := &Item{Section: section, Session: session, Handoff: section.Handoff(session)}
	if session == nil {
		return item
	}
	if pause := section.LastPause(session); pause != nil {
		item.paused = pause.At
	}
	item.rework = session.NeedsRework()
	item.begun = slices.ContainsFunc(section.Sessions, func(session *card.Session) bool { return session.Ticked() > 0 })
	return item
}

// byPriority puts first the work that was paused last, then other work that is
// begun, then the work that most sections wait for.
func byPriority(a, b *Item) int {
	rank := func(is bool) int {
		if is {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a.rework)-rank(b.rework), b.paused.Compare(a.paused),
		rank(b.begun)-rank(a.begun), b.Unblocks-a.Unblocks)
}

// First returns the most urgent item that matches, or nil.
func (q *Queue) First(matches func(*Item) bool) *Item {
	if i := slices.IndexFunc(q.Items, matches); i >= 0 {
		return q.Items[i]
	}
	return nil
}

// Find returns a section's item, or nil.
func (q *Queue) Find(slug string) *Item {
	return q.First(func(item *Item) bool { return item.Section.Slug == slug })
}
