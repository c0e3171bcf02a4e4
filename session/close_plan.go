package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// closePlanning verifies the plan as the next session will find it, points at
// that session, and marks nothing done.
func (c *closing) closePlanning(ctx context.Context) error {
	tree, err := record.Load(ctx, c.root)
	if err != nil {
		return err
	}
	to, leaves, err := c.planned(ctx, tree)
	if err != nil {
		return err
	}
	// The planner is the one to mend a goal, so the pointer goes on to it and verification objects.
	to.parked = false
	pointer, err := c.pointer.Edit(to.Handoff, record.Idle, c.pointer.LastClose)
	if err != nil {
		return err
	}
	tree.Apply(pointer)
	if problems, err := c.verify(ctx, tree); err != nil || len(problems) > 0 {
		return cmp.Or(err, problems.Err())
	}
	c.result.Outcome = record.Planned
	if plan := tree.Card(to.Section); plan != nil {
		for _, session := range plan.Sessions {
			if session.Status == card.StatusOpen && needsRework(session) {
				c.result.Rework = append(c.result.Rework, session.Number)
			}
		}
	}
	return c.commit(ctx, func(w store.Writer, tree *record.Tree) error { return c.handOver(ctx, w, tree, to, leaves) })
}

// planned returns the first open session, and whether the pointer must leave
// the one that it is on to get there.
func (c *closing) planned(ctx context.Context, tree *record.Tree) (to destination, leaves bool, err error) {
	if c.card == nil || c.card.Finished() {
		if to, err = c.successor(ctx, tree); to.Section == "" && c.card == nil {
			to.Handoff = c.handoff
			to.Next = cmp.Or(c.options.Next, to.Next)
			return to, false, err
		}
		return to, true, err
	}
	first := c.card.Session(0)
	if leaves = c.session != first; leaves {
		to, err = takeUp(c.root, c.card, first.Number, tree.Decisions)
	} else {
		// What was handed over stays; what was only copied from the card is copied again.
		to = freshHandoff(c.card, first, tree.Decisions)
		was := c.current()
		to.Blockers, to.Reading = was.Blockers, lists.Union(was.Reading, to.Reading)
		if was.Next != "" && (c.checkout.Mode != record.Plan || c.checkout.Next != was.Next) {
			to.Next = was.Next
		}
	}
	to.Next = cmp.Or(c.options.Next, to.Next)
	return to, leaves, err
}

// successor returns where the pointer goes once its session is finished: to the
// card's next session, else to another section that is ready, else nowhere.
func (c *closing) successor(ctx context.Context, tree *record.Tree) (destination, error) {
	to, err := c.nextReady(ctx, tree)
	switch {
	case c.options.Next == "":
	case to.from != nil && to.Next != "":
		to.Next += "; also: " + c.options.Next
	default:
		to.Next = c.options.Next
	}
	return to, err
}

func (c *closing) nextReady(ctx context.Context, tree *record.Tree) (destination, error) {
	if card := tree.Card(c.pointer.Section); card != nil && card.Session(0) != nil {
		to, err := takeUp(c.root, card, card.Session(0).Number, tree.Decisions)
		to.parked = needsRework(card.Session(0))
		return to, err
	}
	cards := slices.DeleteFunc(slices.Clone(tree.Cards), func(card *card.Card) bool {
		return len(card.Problems) > 0 || card.Session(0) == nil || len(card.Lacks()) > 0 || len(tree.Waits(card)) > 0
	})
	// Work that was put down comes first, the latest foremost; then what this section was holding up.
	slices.SortStableFunc(cards, func(a, b *card.Card) int {
		return cmp.Or(cmp.Compare(lastPause(tree, b), lastPause(tree, a)),
			cmp.Compare(min(slices.Index(b.Needs, c.pointer.Section), 0), min(slices.Index(a.Needs, c.pointer.Section), 0)))
	})
	taken, err := history.TakenElsewhere(ctx, tree)
	if err != nil {
		return destination{}, err
	}
	for _, card := range cards {
		to, err := takeUp(c.root, card, 0, tree.Decisions)
		if err != nil || len(to.Blockers) == 0 && len(taken[card.Slug]) == 0 && !needsRework(card.Session(to.Session)) {
			return to, err
		}
	}
	return destination{}, nil
}

// needsRework reports whether strict verification would object to a session the
// moment it became active. A close never leaves the tree in that state.
func needsRework(session *card.Session) bool {
	return session.TwoJobs() || slices.ContainsFunc(session.Checks, func(check card.Check) bool { return check.Kind == card.AmbiguousCheck })
}

func lastPause(tree *record.Tree, card *card.Card) int64 {
	if entries := tree.ClosesOf(card.Slug); len(entries) > 0 && entries[len(entries)-1].Outcome == record.Paused {
		return entries[len(entries)-1].At.UnixMilli()
	}
	return 0
}
