package session

import (
	"context"
	"errors"
	"io/fs"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// Start declares a build and announces the work. Given a section, it first
// switches to it, saving the handoff that it leaves.
func Start(ctx context.Context, root *store.Root, section string) (Announcement, error) {
	here, err := locate(root)
	switch {
	case errors.Is(err, fs.ErrNotExist) && section == "":
		return Nowhere(), nil
	case err != nil:
		return Announcement{}, orMissingPointer(err)
	case here.isAt(section) && (here.fault != nil || here.declared()):
		return here.announce() // a repeat takes no lock and asks git nothing
	}
	var announcement Announcement
	err = root.Update(ctx, func(w store.Writer) (err error) {
		announcement, err = startLocked(ctx, w, section)
		return err
	})
	return announcement, err
}

// isAt reports whether starting a section needs no switch.
func (p *place) isAt(section string) bool {
	return section == "" || section == p.pointer.Section && (p.open() || p.unfinished != nil)
}

// declared reports whether start has nothing left to write.
func (p *place) declared() bool {
	if p.pointer.Mode != record.Build || p.checkout != p.buildCheckout() {
		return false
	}
	if p.state() != Resumable {
		return true
	}
	_, err := p.root.Stat(record.BaselineFile(p.card.Slug, p.session.Number))
	return err == nil
}

// buildCheckout returns the checkout's state during a build of the active session.
func (p *place) buildCheckout() record.Checkout {
	checkout := record.Checkout{Mode: record.Build}
	if p.state() != Resumable {
		return checkout
	}
	checkout.Section, checkout.Session = p.card.Slug, p.session.Number
	checkout.Next, checkout.Ticked = p.handoff.Next, p.session.Ticked()
	if p.startedHere() && p.checkout.Next == checkout.Next {
		checkout.Ticked = p.checkout.Ticked
	}
	return checkout
}

func startLocked(ctx context.Context, w store.Writer, section string) (Announcement, error) {
	here, err := locate(w.Root)
	if err != nil {
		return Announcement{}, orMissingPointer(err)
	}
	paused := ""
	if !here.isAt(section) {
		if paused, err = switchTo(ctx, w, section); err != nil {
			return Announcement{}, err
		}
		if here, err = locate(w.Root); err != nil {
			return Announcement{}, err
		}
	}
	if here.fault != nil {
		return here.announce()
	}
	var files batch
	if here.state() == Resumable {
		baseline, err := here.baselineToKeep(ctx)
		if err != nil {
			return Announcement{}, err
		}
		files.add(baseline.File(here.card.Slug, here.session.Number))
	}
	here.checkout = here.buildCheckout()
	files.add(here.checkout.File())
	files.add(here.pointer.Edit(here.pointer.Handoff, record.Build, here.pointer.LastClose))
	if err := files.write(w); err != nil {
		return Announcement{}, err
	}
	announcement, err := here.announce()
	announcement.Mode, announcement.Paused = record.Build, paused
	return announcement, err
}

// switchTo points at a section's last handoff. It returns the record that saved
// the earlier one, if that took a record.
func switchTo(ctx context.Context, w store.Writer, section string) (paused string, err error) {
	here, err := locateForChange(w.Root)
	if err != nil {
		return "", err
	}
	card, err := namedCard(w.Root, section)
	if err != nil {
		return "", err
	}
	if card.Finished() && card.Slug != here.pointer.Section && here.open() {
		return "", problem.Refuse(card.Path, 0, "every session here is already finished", "add a session to the card, or pick from `coldstart board`")
	}
	decisions, err := record.ReadDecisions(ctx, w.Root)
	if err != nil {
		return "", err
	}
	to, err := takeUp(w.Root, card, 0, decisions)
	if err != nil {
		return "", err
	}
	if card.Slug == here.pointer.Section && here.fault != nil { // its session was renumbered or deleted
		to.absorb(here.handoff, freshHandoff(card, card.Session(to.Session), nil).Next)
	}
	saving, err := here.displace(ctx, card.Slug, decisions)
	if err != nil {
		return "", err
	}
	var files batch
	lastClose := here.pointer.LastClose
	if saving != nil {
		files.add(saving.File())
		paused, lastClose = saving.Path, saving.Path
	}
	if to.from != nil {
		lastClose = to.from.Path
	}
	files.add(here.pointer.Edit(to.Handoff, record.Build, lastClose))
	return paused, files.write(w)
}

// namedCard reads the card that a user asked for by its slug.
func namedCard(root *store.Root, slug string) (*card.Card, error) {
	entries, err := root.List(layout.SectionsDir)
	if err != nil {
		return nil, err
	}
	// The listing, not the file system, decides: some take any letter case.
	var slugs []string
	for _, entry := range entries {
		if entry.IsDir() {
			slugs = append(slugs, entry.Name())
		}
		if entry.IsDir() && entry.Name() == slug {
			if card, err := card.Read(root, slug); !errors.Is(err, fs.ErrNotExist) {
				return card, err
			}
			return nil, problem.Refuse(layout.CardFile(slug), 0, "the file is missing", "create it, with exactly this name")
		}
	}
	return nil, problem.Unknown(layout.SectionsDir, "section", slug, slugs, "pick one from `coldstart board`")
}
