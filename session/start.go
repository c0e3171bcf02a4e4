package session

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/queue"
	"github.com/coldstart/coldstart/session/reading"
)

// StartOptions say what to start. With none, it is the work that look announces.
type StartOptions struct {
	Section string
	Ready   bool   // take the first section that is ready and free
	From    string // a commit: the work since then is the session's too
}

// Start declares a build and announces the work. To switch sections, it first
// saves the handoff that it leaves.
func Start(ctx context.Context, root *store.Root, options StartOptions) (Announcement, error) {
	if options.Ready && options.Section != "" {
		return Announcement{}, errors.New("--ready picks the section itself; give a section or --ready, not both")
	}
	// A repeat takes no lock and asks git nothing.
	if here := pointer.LocateBuild(ctx, root); here != nil && options.From == "" && !options.Ready &&
		(options.Section == "" || options.Section == here.Slug()) && here.Saved() && proof.Running(subjectAt(here)) {
		return announce(ctx, here, reading.ListAndCache)
	}
	var announcement Announcement
	err := root.Update(ctx, func(w store.Writer) error {
		return root.Claiming(ctx, func() (err error) {
			announcement, err = start(ctx, w, options)
			return err
		})
	})
	return announcement, err
}

func start(ctx context.Context, w store.Writer, options StartOptions) (Announcement, error) {
	here, err := pointer.Locate(ctx, w.Root)
	if err != nil {
		return Announcement{}, err
	}
	to, err := choose(ctx, here, options)
	switch {
	case err != nil:
		return Announcement{}, err
	case to == nil:
		return Announcement{State: NoneReady, Mode: here.Mode}.withLists(), nil
	case to.Fault != nil:
		return Announcement{}, to.Fault
	case to.Section != nil && to.Section.Finished():
		return alreadyFinished(here, to.Section)
	case to.Section == nil && here.Mode != record.Plan:
		return announce(ctx, to, reading.List)
	}

	// The earlier session is paused first, so that a kill cannot leave two sessions running.
	var earlier batch
	earlier.switchTo(ctx, here, to)
	if err := earlier.write(w); err != nil {
		return Announcement{}, err
	}
	var begun proof.Begun
	if to.Mode = record.Idle; to.Section != nil && !to.IsStub() {
		if begun, err = begin(ctx, to, options.From); err != nil {
			return Announcement{}, err
		}
		// Work that another worktree is building can be done here too, but the claim stays there.
		if len(queue.LiveElsewhere(w.Root, to.Slug())) == 0 {
			to.Mode = record.Build
		}
	}
	var files batch
	files.addPointer(w, to)
	if err := files.write(w); err != nil {
		return Announcement{}, err
	}
	announcement, err := announce(ctx, to, reading.ListAndCache)
	if announcement.State == Resumable {
		announcement.BegunOn = lists.OrEmpty(queue.BranchesWith(ctx, w.Root, to.Slug()))
	}
	announcement.Meanwhile, announcement.LeftOut = lists.OrEmpty(begun.Meanwhile), lists.OrEmpty(begun.LeftOut)
	if len(earlier.changes) > 0 {
		announcement.Paused = earlier.changes[0].Path
	}
	return announcement, err
}

// begin saves the session's baseline, and brings its reading list up to date while git is at work.
func begin(ctx context.Context, at *pointer.Position, from string) (proof.Begun, error) {
	var listing sync.WaitGroup
	defer listing.Wait()
	listing.Go(func() { _, _ = reading.Refresh(ctx, at.Root, readingAt(at)) }) // the announcement meets any error again
	subject := subjectAt(at)
	subject.Config, _ = record.ReadConfig(at.Root) // a broken one must not stop the start, and close will report it
	return proof.Begin(ctx, subject, from)
}

// choose returns the position to start at. It is nil if a ready section was asked for, and there is none.
func choose(ctx context.Context, here *pointer.Position, options StartOptions) (*pointer.Position, error) {
	if options.Section != "" {
		return positionOf(here, options.Section)
	}
	if !options.Ready && (!here.IsStub() || here.Fault != nil) {
		return here, nil //nolint:nilerr // the caller reports the Fault
	}
	q, err := here.LoadQueue(ctx)
	if err != nil {
		return nil, err
	}
	if own := q.Find(here.Slug()); own != nil && own.Startable() && here.Building() {
		return here, nil
	} else if ready := q.First((*queue.Item).Startable); ready != nil && ready != own {
		return here.At(ready.Section, ready.Session), nil
	} else if ready == nil && options.Ready {
		return nil, nil
	}
	return here, nil
}

func alreadyFinished(here *pointer.Position, section *history.Section) (Announcement, error) {
	if here.Session != nil {
		return Announcement{}, errFinished(section)
	}
	over := Announcement{
		State: SessionOver, Mode: here.Mode, Section: section.Slug, Card: section.Path, Sessions: len(section.Sessions),
	}
	return over.withLists(), nil
}

func errFinished(section *history.Section) error {
	return problem.Refuse(section.Path, 0, "every session here is already finished",
		"add a session to the card, or pick from `coldstart board`")
}

// positionOf returns the position at the section that a user asked for by its slug, or here if there is none.
func positionOf(here *pointer.Position, slug string) (*pointer.Position, error) {
	if slug == "" || slug == here.Slug() {
		return here, nil
	}
	entries, err := here.Root.List(layout.SectionsDir)
	if err != nil {
		return nil, err
	}
	// The listing, not the file system, decides: some take any letter case.
	var slugs []string
	for _, entry := range entries {
		if entry.IsDir() {
			slugs = append(slugs, entry.Name())
		}
	}
	if !slices.Contains(slugs, slug) {
		return nil, problem.Unknown(layout.SectionsDir, "section", slug, slugs, "pick one from `coldstart board`")
	}
	switch section, err := history.Read(here.Root, slug); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, problem.Refuse(layout.CardFile(slug), 0, "the file is missing", "create it, with exactly this name")
	case section == nil:
		return nil, err
	default:
		return here.At(section, section.Current()), nil
	}
}
