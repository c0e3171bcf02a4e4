package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/shell"
)

// CloseOptions are what a close is told.
type CloseOptions struct {
	Next    string // the next session's first action
	Confirm bool   // the manual checks were made
	DryRun  bool
	record.Reasons

	Catalogue projections.Catalogue // of the verbs, for verification
	Progress  io.Writer             // nil is silent
}

// Closed is what a close did.
type Closed struct {
	// Outcome is empty when the session was already finished, and only the pointer moved.
	Outcome record.Outcome `json:"outcome"`
	Record  string         `json:"record"`
	Section string         `json:"section"`
	Session int            `json:"session"`
	Resumed bool           `json:"resumed"`          // it finished a close that was cut short
	Rework  []int          `json:"rework,omitempty"` // after planning: later sessions at which a close would stop short
	record.Evidence

	Rehearsal *DryRun      `json:"dry-run,omitempty"`
	Now       Announcement `json:"now"`
}

// A DryRun is what a close would do. Nothing was run to find it out.
type DryRun struct {
	Commands []string     `json:"commands"` // the card's checks, then the project's own classes and projections
	Verifies bool         `json:"verifies"`
	Refusals problem.List `json:"refusals"` // those that are known already
}

// Close ends the session. It marks it done only on evidence; otherwise it
// returns every reason as Problems, and changes nothing.
func Close(ctx context.Context, root *store.Root, options CloseOptions) (Closed, error) {
	if err := shell.Enter(root.Dir, "close"); err != nil {
		return Closed{}, err
	}
	here, err := locate(root)
	if err != nil {
		return Closed{}, orMissingPointer(err)
	}
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	c := &closing{place: here, options: options, result: Closed{Section: here.pointer.Section, Session: here.number()}}
	if options.DryRun {
		c.result.Rehearsal = &DryRun{Commands: []string{}, Refusals: problem.List{}}
	}
	if err := c.run(ctx); err != nil {
		return Closed{}, err
	}
	// The close stands whatever a later look makes of the tree.
	c.result.Now, _ = Look(root)
	c.result.Now = c.result.Now.withLists()
	return c.result, nil
}

// A closing is one close under way, from the place where it began.
type closing struct {
	*place
	options  CloseOptions
	result   Closed
	answered map[string]string // the changed files that this close vouches for
}

func (c *closing) run(ctx context.Context) error {
	switch {
	case c.unfinished != nil:
		c.result.Resumed = true
		c.report(c.unfinished)
		return c.commit(ctx, func(w store.Writer, tree *record.Tree) error { return c.settle(w, tree, c.unfinished) })
	case c.fault != nil:
		return c.fault
	case c.pointer.Mode == record.Plan && c.options.Drop == "":
		return c.closePlanning(ctx)
	case c.card == nil:
		return problem.Refuse(layout.PointerFile, 0, "no section is active, so there is no session to close",
			"take one up with `coldstart start SECTION`; work outside any session needs no close")
	case len(c.card.Sessions) == 0:
		return problem.Refuse(c.card.Path, 0, "the card has no session to close", "add a `## Session 1: name` block with a goal, steps and checks")
	case !c.open():
		return c.commit(ctx, func(w store.Writer, tree *record.Tree) error { return c.moveOn(ctx, w, tree) })
	case c.options.Drop != "":
		c.result.Outcome, c.result.Reasons.Drop = record.Dropped, c.options.Drop
		return c.commit(ctx, func(w store.Writer, tree *record.Tree) error { return c.finish(ctx, w, tree) })
	}
	return c.closeBuild(ctx)
}

// commit takes the lock and writes, unless the pointer or the card has moved
// since the close began, or this is a dry run.
func (c *closing) commit(ctx context.Context, write func(store.Writer, *record.Tree) error) error {
	if c.options.DryRun {
		return nil
	}
	return c.root.Update(ctx, func(w store.Writer) error {
		tree, err := record.Load(ctx, c.root)
		if err != nil {
			return err
		}
		now, err := locate(c.root)
		if err != nil {
			return orMissingPointer(err)
		}
		const fix = "see where things stand with `coldstart look`, and close again if the session is still open"
		switch {
		case !now.pointer.SameFile(c.pointer), (now.unfinished == nil) != (c.unfinished == nil):
			return problem.Refuse(layout.PointerFile, 0, "the pointer moved while the close was running", fix)
		case c.card != nil && (now.card == nil || now.card.Digest != c.card.Digest || tree.Card(c.card.Slug) == nil):
			return problem.Refuse(c.card.Path, 0, "the card changed while the close was running", fix)
		}
		return write(w, tree)
	})
}

// finish records the outcome of the active session.
func (c *closing) finish(ctx context.Context, w store.Writer, tree *record.Tree) error {
	marked, err := c.mark(c.session.Number, c.result.Outcome)
	if err != nil {
		return err
	}
	tree.Apply(marked)
	to, err := c.successor(ctx, tree)
	if err != nil {
		return err
	}
	entry, err := c.newRecord(c.result.Outcome, c.card.Slug, c.session.Number, to)
	if err != nil {
		return err
	}
	entry.Evidence, entry.Changed = c.result.Evidence, c.answered
	entry.Terms = c.session.Terms().Digest()
	return c.settle(w, tree, entry)
}

func (c *closing) mark(number int, outcome record.Outcome) (store.Change, error) {
	raw, err := c.root.Read(c.card.Path)
	if err != nil {
		return store.Change{}, err
	}
	return card.SetStatus(c.card.Slug, raw, number, statusAfter(outcome))
}

// settle writes a record, unless it is on disk already, and all that follows
// from it. The pointer goes last: while it lags, the close is known to be unfinished.
func (c *closing) settle(w store.Writer, tree *record.Tree, entry *record.Close) error {
	var files batch
	if entry.Path == "" {
		files.add(entry.File())
	}
	files.add(c.mark(entry.Session, entry.Outcome))
	files.addMaps(tree, slices.Clone(files.changes)...)
	c.point(&files, destination{Handoff: entry.Handoff, parked: entry.Parked}, entry.Path)
	c.report(entry)
	if err := files.write(w); err != nil {
		return err
	}
	_ = w.Remove(record.BaselineFile(c.card.Slug, entry.Session)) // the close is complete without this
	return nil
}

// point adds the changes that end a session of any kind.
func (c *closing) point(files *batch, to destination, lastClose string) {
	if to.parked {
		to.Handoff = record.Handoff{}
	}
	files.add(c.pointer.Edit(to.Handoff, record.Idle, lastClose))
	files.add(record.Checkout{Mode: record.Idle}.File())
}

func (c *closing) report(entry *record.Close) {
	c.result.Outcome, c.result.Record, c.result.Session, c.result.Evidence = entry.Outcome, entry.Path, entry.Session, entry.Evidence
}

// moveOn takes the pointer past a session that is finished already, as it can be after a merge.
func (c *closing) moveOn(ctx context.Context, w store.Writer, tree *record.Tree) error {
	for _, session := range c.card.Sessions {
		if session.Status == card.StatusDone && tree.Proof(c.card.Slug, session.Number) == nil {
			return problem.Refuse(c.card.Path, session.StatusLine, fmt.Sprintf("session %d says done, but no close of it is on record", session.Number),
				"write `Status: open`, then run `coldstart close`")
		}
	}
	to, err := c.successor(ctx, tree)
	if err != nil {
		return err
	}
	return c.handOver(ctx, w, tree, to, true)
}

// handOver moves the pointer without finishing anything.
// When it leaves its session, the handoff that it held is saved first.
func (c *closing) handOver(ctx context.Context, w store.Writer, tree *record.Tree, to destination, leaves bool) error {
	var files batch
	folder, lastClose := cmp.Or(to.Section, c.pointer.Section), c.pointer.LastClose
	if folder != "" {
		entry, err := c.newRecord(record.Planned, folder, to.Session, to)
		if err != nil {
			return err
		}
		if leaves {
			saving, err := c.displace(ctx, folder, tree.Decisions)
			if err != nil {
				return err
			} else if saving != nil {
				files.add(saving.File())
				entry.At, entry.Previous = later(entry.At, saving.At), saving.Path
			}
		}
		entry.Evidence = c.result.Evidence
		files.add(entry.File())
		c.result.Record, lastClose = entry.Path, entry.Path
	}
	files.addMaps(tree)
	c.point(&files, to, lastClose)
	return files.write(w)
}
