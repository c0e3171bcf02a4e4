package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/queue"
	"github.com/coldstart/coldstart/session/reading"
	"github.com/coldstart/coldstart/shell"
)

// CloseOptions say what to close, and how.
type CloseOptions struct {
	Section string // empty: the active one
	Next    string // the next session's first action
	DryRun  bool
	proof.Waivers

	Catalogue projections.Catalogue // of the verbs, for verification
	Progress  io.Writer             // nil is silent
	Memo      *checks.Memo          // for a caller that closes many sessions; may be nil
}

// Closed is what a close did.
type Closed struct {
	// Outcome is empty after a dry run, and when the session was finished already.
	Outcome record.Outcome `json:"outcome"`
	Record  string         `json:"record"`
	Section string         `json:"section"`
	Session int            `json:"session"`
	Resumed bool           `json:"resumed"`          // it was closed already, and only the pointer had to move
	Rework  []string       `json:"rework,omitempty"` // after planning: what later sessions need mended
	record.Evidence
	Exceptions []record.Exception `json:"exceptions"` // the evidence's, and there even when empty

	DryRun *DryRun      `json:"dry-run,omitempty"`
	Now    Announcement `json:"now"`
}

// A DryRun is what a close would do. Nothing was run to find it out.
type DryRun struct {
	Commands []string     `json:"commands"` // the card's checks, then the project's own classes and projections
	Verifies bool         `json:"verifies"`
	Refusals problem.List `json:"refusals"` // those that are known already
}

// Close ends a session. It marks it done only on evidence; otherwise it
// returns every reason as problems, and changes nothing.
func Close(ctx context.Context, root *store.Root, options CloseOptions) (Closed, error) {
	if err := shell.Enter(root.Dir, "close"); err != nil {
		return Closed{}, err
	}
	here, err := pointer.Locate(ctx, root)
	if err != nil {
		return Closed{}, err
	}
	c := &closing{root: root, options: options}
	if c.at, err = positionOf(here, options.Section); err != nil {
		return Closed{}, err
	}
	if c.options.Progress == nil {
		c.options.Progress = io.Discard
	}
	if c.result.Section, c.result.Session = c.at.Slug(), c.at.Handoff.Session; options.DryRun {
		c.result.DryRun = &DryRun{Commands: []string{}, Refusals: problem.List{}}
	}
	if err := c.run(ctx, here); err != nil {
		return Closed{}, err
	}
	// The close is written, so an error in the announcement must not fail it.
	if c.after != nil {
		c.result.Now, _ = announce(ctx, c.after, reading.ListAndCache)
	} else {
		c.result.Now, _ = Look(ctx, root)
	}
	c.result.Now, c.result.Exceptions = c.result.Now.withLists(), lists.OrEmpty(c.result.Evidence.Exceptions)
	return c.result, nil
}

// A closing is one call of Close.
type closing struct {
	root    *store.Root
	at      *pointer.Position // the session to close, as it was when the close began
	options CloseOptions
	result  Closed

	stamps reading.Stamps    // from just before the record was last loaded
	after  *pointer.Position // where a finished session left the pointer
}

func (c *closing) run(ctx context.Context, here *pointer.Position) error {
	at, bare := c.at, c.options.Section == ""
	switch {
	case here.Outlived.Section != "" && (bare || c.options.Section == here.Outlived.Section):
		return c.finishKilled(ctx, here.Outlived)
	case at.Fault != nil:
		return at.Fault
	case at.Section != nil && at.Section.Finished():
		return errFinished(at.Section)
	case here.Mode == record.Plan && c.options.Drop == "" && (bare || !allTicked(at.Session) && !c.started()):
		return c.closePlanning(ctx)
	case at.Section == nil:
		return refuse(notStarted, layout.PointerFile, 0, "no section is active, so there is no session to close",
			"take one up with `coldstart start SECTION`; work outside any session needs no close")
	case at.Session == nil:
		return refuse(notStarted, at.Section.Path, 0, "the card has no session to close",
			"add a `## Session 1: name` block with a goal, steps and checks")
	case bare && !c.started():
		fix := "begin it with " + command("start", at.Slug()) +
			"; if its work is under way, add `--from REF`, the commit before that work"
		if c.options.Drop != "" {
			fix = "if this is the one to give up, name it: `coldstart close " +
				phrase.ShellWord(at.Slug()) + " --drop WHY`"
		}
		return refuse(notStarted, at.Section.Path, at.Session.Line,
			fmt.Sprintf("session %d of %s was never started", at.Session.Number, at.Slug()), fix)
	case c.options.Drop != "":
		return c.drop(ctx)
	}
	return c.closeBuild(ctx)
}

// The kinds of refusal that package proof does not give.
const (
	notStarted = proof.NotStarted
	unverified = "verification"
)

func refuse(kind, path string, line int, message, fix string) error {
	return problem.List{{Kind: kind, Path: path, Line: line, Message: message, Fix: fix}}
}

func (c *closing) started() bool { return c.at.Session != nil && proof.Started(subjectAt(c.at)) }

func allTicked(session *card.Session) bool {
	return session != nil && len(session.Steps) > 0 && session.Ticked() == len(session.Steps)
}

// load reads the record, for a close that will finish its session.
func (c *closing) load(ctx context.Context) (*record.Tree, error) {
	c.stamps = reading.Stamp(c.root)
	return record.Load(ctx, c.root)
}

// update takes the lock and writes, unless this is a dry run, or the section has
// moved since the close began. It hands write the checkout's present position.
func (c *closing) update(ctx context.Context, write func(store.Writer, *pointer.Position) error) error {
	if c.options.DryRun {
		return nil
	}
	return c.root.Update(ctx, func(w store.Writer) error {
		if was := c.at.Section; was != nil {
			const fix = "see where things stand with `coldstart look`, and close again if the session is still open"
			switch now, _ := history.Read(c.root, was.Slug); {
			case now == nil || now.Checksum != was.Checksum && len(now.Records) == len(was.Records):
				return refuse(proof.Moved, was.Path, 0, "the card changed while the close was running", fix)
			case len(now.Records) != len(was.Records):
				return refuse(proof.Moved, was.Path, 0,
					"the session was paused or closed while this close was running", fix)
			}
		}
		here, err := pointer.Locate(ctx, c.root)
		if err != nil {
			return err
		}
		return write(w, here)
	})
}

// finishKilled finishes a close that was killed after it had marked its session.
func (c *closing) finishKilled(ctx context.Context, closed record.Handoff) error {
	c.result.Resumed, c.result.Section, c.result.Session = true, closed.Section, closed.Session
	return c.update(ctx, func(w store.Writer, here *pointer.Position) error {
		tree, err := record.Load(ctx, c.root)
		if err != nil {
			return err
		}
		var files batch
		files.addNext(ctx, here, c.options.Next)
		files.addMaps(tree)
		files.addPointer(w, here)
		return files.write(w)
	})
}

func (c *closing) drop(ctx context.Context) error {
	c.result.Reasons.Drop = c.options.Drop
	c.result.Evidence.Exceptions = []record.Exception{
		{Kind: record.DropWaiver, Detail: "no check ran", Reason: c.options.Drop},
	}
	return c.update(ctx, func(w store.Writer, here *pointer.Position) error {
		tree, err := c.load(ctx)
		if err != nil {
			return err
		}
		// The baseline outlasts a drop, or reopening the session would clear it of what it had changed.
		subject := subjectAt(c.at)
		pause := proof.NewPause(ctx, subject)
		entry := c.newRecord(record.Dropped)
		entry.Start, entry.Work = pause.Start, pause.Work
		if err := c.finish(ctx, w, here, tree, entry); err != nil {
			return err
		}
		return pause.Save(subject, true)
	})
}

func (c *closing) newRecord(outcome record.Outcome) *record.Close {
	entry := c.at.Section.NewRecord(outcome, c.at.Session, c.at.Branch)
	c.result.Terms, c.result.Steps, c.result.Checks = entry.Terms, entry.Steps, entry.Checks
	entry.Evidence = c.result.Evidence
	return entry
}

// finish writes the record that ends the session, and all that follows from it.
func (c *closing) finish(
	ctx context.Context, w store.Writer, here *pointer.Position, tree *record.Tree, entry *record.Close,
) error {
	if i := slices.Index(c.at.Section.Sessions, c.at.Session) + 1; i < len(c.at.Section.Sessions) {
		entry.Seen = fingerprints(ctx, c.root, reading.Subject{Session: c.at.Section.Sessions[i]}.Own(), entry.Work)
	}
	var ending batch
	c.result.Outcome, c.result.Record = entry.Outcome, ending.addRecord(c.at, entry)
	ending.add(c.withStatus(history.StatusAfter(entry.Outcome)))
	if ending.err != nil {
		return ending.err
	}
	tree.Apply(ending.changes...)
	var mapping sync.WaitGroup
	mapping.Go(func() { ending.addMaps(tree) })
	q, err := queue.Of(ctx, tree)
	mapping.Wait()
	if err := cmp.Or(ending.err, err); err != nil {
		return err
	}
	// Handoffs go first: if the close is killed, they are saved, and saving them again changes nothing.
	var files batch
	after := c.at.After(q)
	buildContinues := here.Building() && !here.SameSession(c.at)
	if here.SameSession(after) {
		after = here
	}
	// --next is for this card's next session, even if the pointer will not go there.
	if own := q.Find(c.at.Slug()); own != nil && own.Section.Slug != after.Slug() {
		files.addNext(ctx, c.at.At(own.Section, own.Session), c.options.Next)
	} else {
		files.addNext(ctx, after, c.options.Next)
	}
	if buildContinues {
		after = here
	} else if after.Mode = record.Idle; !here.SameSession(c.at) {
		files.switchTo(ctx, here, after)
	}
	files.changes, files.maps = append(files.changes, ending.changes...), ending.maps
	files.addPointer(w, after)
	if c.after = after; after.Session != nil { // so that the announcement need not read the decisions again
		reading.Cache(tree, c.stamps, readingAt(after))
	}
	return files.write(w)
}

// addNext saves the text of --next for the session at a position.
func (b *batch) addNext(ctx context.Context, at *pointer.Position, next string) {
	if at.Add(next); next != "" && at.Unsaved() {
		b.addHandoff(ctx, at, record.Planned, progressOf(ctx, at))
	} else if at.Section == nil {
		b.addNote(next)
	}
}

// progressOf returns a session's start and work so far, for a handoff. It does not pause the session.
func progressOf(ctx context.Context, at *pointer.Position) proof.Pause {
	if at.Session == nil {
		return proof.Pause{}
	}
	return proof.NewPause(ctx, subjectAt(at))
}

func (c *closing) withStatus(status card.Status) (store.Change, error) {
	raw, err := c.root.Read(c.at.Section.Path)
	if err != nil {
		return store.Change{}, err
	}
	return card.SetStatus(c.at.Slug(), raw, c.at.Session.Number, status)
}
