package pointer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/queue"
)

// LoadQueue lines up the unfinished sections, with what was typed into this checkout's pointer.
func (p *Position) LoadQueue(ctx context.Context) (*queue.Queue, error) {
	if p.queue == nil {
		tree, err := record.LoadSections(ctx, p.Root)
		if err != nil {
			return nil, err
		}
		if p.queue, err = queue.Of(ctx, tree); err != nil {
			return nil, err
		}
	}
	if item := p.queue.Find(p.Slug()); item != nil && p.Session != nil {
		item.Section, item.Session, item.Handoff = p.Section, p.Session, p.Handoff
	}
	return p.queue, nil
}

// arrive finds the place on a branch that has no header. This branch's own work
// comes first; failing that, the header follows, as it should after `git switch -c`.
func (p *Position) arrive(ctx context.Context, header record.Header) error {
	q, err := p.LoadQueue(ctx)
	if err != nil {
		return err
	}
	if header.Mode == record.Plan {
		p.Mode = record.Plan
	}
	own := p.newestHere(q, resumable)
	if item := q.Find(header.Section); item != nil && (own == nil || own == item) && p.holdsAll(header.LastClose) {
		p.Mode = header.Mode
		if err := p.follow(header); err != nil {
			return err
		}
		if p.Handoff.SameWords(header.Handoff) { // nothing is left behind
			p.shelved = nil
		}
		p.Chosen = own != nil || p.Mode != record.Idle
		return p.moveOnIfStuck(ctx)
	}
	p.derive(q)
	return nil
}

func (p *Position) holdsAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, err := p.Root.Stat(name)
		return err != nil
	})
}

// moveOnIfStuck derives the place if the pointer leads to nothing that can be built.
func (p *Position) moveOnIfStuck(ctx context.Context) error {
	switch {
	case p.Section == nil:
	case p.Section.Finished():
		p.Passed, p.Section, p.Handoff = p.Section, nil, record.Handoff{}
	case !p.IsStub() || p.Mode == record.Plan || p.Unsaved():
		return nil
	}
	q, err := p.LoadQueue(ctx)
	if err != nil {
		return err
	}
	if p.Section == nil {
		p.derive(q)
	} else if ready := q.First((*queue.Item).Startable); ready != nil {
		p.Passed, p.Chosen, p.Mode = p.Section, false, record.Idle
		p.take(ready, nil)
	}
	return nil
}

// derive takes the newest open handoff made on this branch, else the first ready section.
func (p *Position) derive(q *queue.Queue) {
	own := p.newestHere(q, resumable)
	stuck := cmp.Or(p.newestHere(q, func(*queue.Item) bool { return true }),
		q.First(func(item *queue.Item) bool { return item.State() == queue.Ready }))
	p.take(cmp.Or(own, q.First((*queue.Item).Startable)), stuck)
	if p.Chosen = own != nil; p.Mode == record.Build {
		p.Mode = record.Idle
	}
}

// After returns the place that follows a finished session of the active section:
// its next session, else the first ready section. The queue must know of the close.
func (p *Position) After(q *queue.Queue) *Position {
	own, next := q.Find(p.Slug()), q.First((*queue.Item).Startable)
	if own != nil && resumable(own) {
		next = own
	}
	after := &Position{Root: p.Root, Branch: p.Branch, Mode: record.Idle, file: p.file, shelved: p.shelved}
	after.take(next, own)
	return after
}

// take goes to an item. With none, it goes to the fallback if that is a stub, and otherwise only names it.
func (p *Position) take(item, fallback *queue.Item) {
	if item == nil && fallback != nil {
		if len(history.Lacks(fallback.Session)) > 0 && (fallback.Session == nil || !fallback.Session.NeedsRework()) {
			item = fallback
		} else {
			p.Parked, p.Rework = fallback.Section.Slug, fallback.Session.Rework()
		}
	}
	if item != nil {
		at := p.At(item.Section, item.Session)
		p.Section, p.Session, p.Handoff = at.Section, at.Session, at.Handoff
	}
}

// resumable reports whether work can go on in a section. Unless someone paused
// there, the pointer stops short of a session that strict verification would object to.
func resumable(item *queue.Item) bool {
	return len(history.Lacks(item.Session)) == 0 &&
		(!item.Session.NeedsRework() || item.Section.LastPause(item.Session) != nil)
}

// newestHere returns the matching item whose records were last added to on this branch, or nil.
func (p *Position) newestHere(q *queue.Queue, matches func(*queue.Item) bool) *queue.Item {
	var newest *queue.Item
	var latest time.Time
	for _, item := range q.Items {
		for _, session := range append([]*card.Session{nil}, item.Section.Sessions...) {
			for _, head := range item.Section.Heads(session) {
				here := head.Origin == "" && (head.Branch == p.Branch || p.Branch == "")
				if here && head.At.After(latest) && matches(item) {
					newest, latest = item, head.At
				}
			}
		}
	}
	return newest
}
