package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/loop/agent"
	"github.com/coldstart/coldstart/session/loop/journal"
	"github.com/coldstart/coldstart/session/queue"
)

// work runs jobs until none is left, and returns what stopped it sooner.
func (r *runner) work(ctx context.Context) (stopped error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer r.background.Wait()
	defer cancel(nil)
	stop := func(err error) {
		if err == nil {
			return
		}
		// Whatever fails after an interrupt fails because of it.
		stopped = cmp.Or(stopped, context.Cause(ctx), err)
		// Within a limit on cost or waiting, the other jobs may still finish.
		if _, isLimit := errors.AsType[agent.Limit](err); !isLimit {
			cancel(err)
		}
	}
	type ended struct {
		slug string
		err  error
	}
	running, over := make(map[string]*card.Session), make(chan ended)
	for {
		if stopped == nil {
			items, err := r.next(ctx, running)
			stop(err)
			for _, item := range items {
				running[item.Section.Slug] = item.Session
				j := r.job(r.journal, item.Section.Slug)
				if j.state.Number == 0 {
					j.state.Session = journal.Session{Number: item.Session.Number, Base: r.plan.commit}
				}
				go func() { over <- ended{j.slug, j.run(ctx)} }()
			}
		}
		if len(running) == 0 {
			return stopped
		}
		job := <-over
		delete(running, job.slug)
		stop(job.err)
	}
}

// next claims and returns the sessions to begin beside those that are running.
func (r *runner) next(ctx context.Context, running map[string]*card.Session) ([]*queue.Item, error) {
	contested := make(map[string]bool)
	for {
		q, err := r.loadQueue(ctx)
		if err != nil {
			return nil, err
		}
		items := r.pick(q, running, func(item *queue.Item) bool {
			return !contested[item.Section.Slug] && r.mayTake(item)
		})
		settled := true
		for _, item := range items {
			if slug := item.Section.Slug; r.claims[slug] == nil {
				claimed, err := r.claim(slug)
				if err != nil {
					return nil, err
				}
				// Another run may have finished the section just before the claim, so look again.
				settled, contested[slug] = false, !claimed
			}
		}
		if len(items) == 0 {
			return nil, nil
		} else if settled {
			if err := r.begin(ctx); err != nil {
				return nil, err
			}
			return items, nil
		}
	}
}

func (r *runner) mayTake(item *queue.Item) bool {
	slug := item.Section.Slug
	return item.Startable() && r.plan.allows(slug, item.Session) && r.journal.Read().Sections[slug].Outcome == ""
}

// pick fills the free jobs with the most urgent items that are eligible, and that keep out of each other's way.
func (r *runner) pick(q *queue.Queue, running map[string]*card.Session, eligible func(*queue.Item) bool) []*queue.Item {
	var beside []*card.Session
	for _, session := range running {
		beside = append(beside, session)
	}
	var items []*queue.Item
	for _, item := range q.Items {
		if len(beside) < r.Jobs && running[item.Section.Slug] == nil && eligible(item) &&
			!slices.ContainsFunc(beside, func(other *card.Session) bool { return overlap(item.Session, other) }) {
			items, beside = append(items, item), append(beside, item.Session)
		}
	}
	return items
}

// overlap reports whether two sessions may change the same file. One with no Changes may change any.
func overlap(a, b *card.Session) bool {
	for _, one := range a.Changes {
		for _, other := range b.Changes {
			if glob.Overlap(one.Path, other.Path) {
				return true
			}
		}
	}
	return len(a.Changes) == 0 || len(b.Changes) == 0
}

// claim keeps other runs from a section, unless one of them has it.
func (r *runner) claim(slug string) (claimed bool, err error) {
	lock, err := r.git.Lock("section-" + store.Digest([]byte(r.prefix+slug)))
	if err == nil {
		claimed, err = lock.TryLock()
	}
	if claimed {
		r.claims[slug] = lock
	}
	return claimed, err
}
