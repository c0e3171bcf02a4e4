package session

import (
	"cmp"
	"context"
	"fmt"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
)

// closePlanning verifies the plan as the next session will find it, points at
// that session, and marks nothing done.
func (c *closing) closePlanning(ctx context.Context) error {
	if at := c.at; allTicked(at.Session) {
		return refuse(notStarted, at.Section.Path, at.Session.Line,
			fmt.Sprintf("this would only end the planning, and every step of session %d is ticked", at.Session.Number),
			"have that work judged with "+command("close", at.Slug())+", or end the planning with `coldstart pause`")
	}
	// The pointer goes to the first open session even if verification objects to it: the planner should fix it.
	to := c.at
	if to.Section != nil {
		to = to.At(to.Section, to.Section.FirstOpen())
		c.result.Session = to.Handoff.Session
		for _, session := range to.Section.Sessions {
			if to.Section.IsOpen(session) && session.NeedsRework() {
				why := fmt.Sprintf("session %d: %s", session.Number, session.Rework())
				c.result.Rework = append(c.result.Rework, why)
			}
		}
	}
	tree, err := record.Load(ctx, c.root)
	if err != nil {
		return err
	}
	if c.options.DryRun {
		c.listVerification(nil, tree.Config)
		return nil
	}
	if problems, err := c.verify(ctx, tree, to, nil); err != nil || len(problems) > 0 {
		return cmp.Or(err, problems.Err())
	}
	return c.update(ctx, func(w store.Writer, here *pointer.Position) error {
		tree, err := record.Load(ctx, c.root)
		if err != nil {
			return err
		}
		var files batch
		replanned := c.replanned(ctx)
		files.switchTo(ctx, here, to)
		to.Mode, to.Handoff.Next = record.Idle, cmp.Or(c.options.Next, to.Handoff.Next)
		// A section's first record tells any clone of this branch which section it is working on.
		if to.Section != nil && (to.Unsaved() || len(to.Section.Records) == 0 && replanned[to.Slug()]) {
			c.result.Record = files.addHandoff(ctx, to, record.Planned, progressOf(ctx, to))
		}
		files.addMaps(tree)
		files.addPointer(w, to)
		files.afterwards(func() error { return c.savePlans(tree, replanned) })
		c.result.Outcome = record.Planned
		return files.write(w)
	})
}

// replanned returns the sections whose cards differ from the last commit; without git, the active one.
func (c *closing) replanned(ctx context.Context) map[string]bool {
	repo, ok := c.root.Git()
	if !ok {
		return map[string]bool{c.at.Slug(): true}
	}
	status, _ := repo.Status(ctx, c.root.GitPrefix()) // if git fails, a later start compares with the commit
	slugs := make(map[string]bool)
	for _, name := range status.Dirty {
		if role, slug := layout.RoleOf(name); role == layout.CardRole {
			slugs[slug] = true
		}
	}
	return slugs
}

// savePlans saves the replanned cards as the agreed terms. Other cards' terms come from the last commit.
func (c *closing) savePlans(tree *record.Tree, replanned map[string]bool) error {
	proof.ForgetPlans(c.root)
	for slug := range replanned {
		raw, err := c.root.Read(layout.CardFile(slug))
		if plan := tree.Card(slug); err == nil && plan != nil && !plan.Finished() {
			if err := proof.Planned(c.root, slug, raw); err != nil {
				return err
			}
		}
	}
	return nil
}
