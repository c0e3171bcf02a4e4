// Package pointer finds this checkout's place in the records, and saves it.
//
// The records are the truth. The header of PROGRESS.md only says which session
// this checkout is at, and holds what was typed since that session's last record.
// When it is absent, or is another branch's or a teammate's, the place is derived.
package pointer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/queue"
)

// A Position is where a checkout stands.
type Position struct {
	Root   *store.Root
	Branch string
	Mode   record.Mode

	Section *history.Section // nil with no active section
	Session *card.Session    // open; nil with no section, or a card that has no session
	Handoff record.Handoff

	// Fault says why the pointer leads nowhere. It is no error, since some verbs are the way out of it.
	Fault error
	// Chosen says that the section was picked on this branch, and is not merely the first that is ready.
	Chosen bool
	// Passed is the section that the pointer names, if that is finished or a stub, and so was passed over.
	Passed *history.Section
	// Outlived is the section and session of a live build that has been closed, as by a close that was killed.
	Outlived record.Handoff
	// Parked is a section that was not handed out, because its next session must be replanned, and Rework is why.
	Parked, Rework string

	file      *record.Pointer // as it is on disk
	queue     *queue.Queue    // nil until it is needed
	unclaimed bool            // the mode was read from a header that names no checkout, and so binds none
	shelved   *record.Header  // another branch's place, which must be put aside before the file is written
}

// Locate finds where a checkout stands. It writes nothing. While the pointer
// leads to work that can be built, it reads only that section.
func Locate(ctx context.Context, root *store.Root) (*Position, error) {
	file, err := record.ReadPointer(root)
	if err != nil {
		return nil, err
	}
	p := &Position{Root: root, Branch: root.Branch(), Mode: record.Idle, file: file}
	return p, p.locate(ctx)
}

// LocateBuild is Locate for a live build, and otherwise nil. Unless the pointer says build, it reads no more.
func LocateBuild(ctx context.Context, root *store.Root) *Position {
	file, err := record.ReadPointer(root)
	if err != nil || file.Mode != record.Build {
		return nil
	}
	p := &Position{Root: root, Branch: root.Branch(), Mode: record.Idle, file: file}
	if p.locate(ctx) != nil || !p.Building() {
		return nil
	}
	return p
}

// LocateIn is Locate for a view that has loaded the sections, and wants their queue
// too. A malformed pointer is only the position's Fault.
func LocateIn(ctx context.Context, tree *record.Tree) (*Position, *queue.Queue, error) {
	p := &Position{Root: tree.Root, Branch: tree.Root.Branch(), Mode: record.Idle}
	var err error
	if p.queue, err = queue.Of(ctx, tree); err != nil {
		return nil, nil, err
	}
	if p.file, err = record.ReadPointer(tree.Root); problem.From(err) != nil {
		p.Fault, err = err, nil
	} else if err == nil {
		err = p.locate(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	q, err := p.LoadQueue(ctx)
	return p, q, err
}

func (p *Position) locate(ctx context.Context) error {
	header, applies := p.header()
	if !applies {
		return p.arrive(ctx, header)
	}
	p.Mode, p.unclaimed = header.Mode, header.Checkout == ""
	if err := p.follow(header); err != nil || p.Fault != nil {
		return err
	}
	return p.moveOnIfStuck(ctx)
}

// header returns the checkout's header for this branch or, if it has none, the one in the file.
func (p *Position) header() (_ record.Header, applies bool) {
	header := p.file.Header
	switch {
	case header.Checkout == "":
		return header, true
	case !header.WrittenIn(p.Root):
		header.Mode = record.Idle
		return header, false
	case header.IsFor(p.Branch):
		return header, true
	}
	p.shelved = &p.file.Header
	if earlier, found := unshelve(p.Root, p.Branch); found {
		return earlier, true
	}
	return header, false
}

// follow goes where a header points.
func (p *Position) follow(header record.Header) error {
	p.Handoff = header.Handoff
	if header.Section == "" {
		return nil
	}
	section, err := history.Read(p.Root, header.Section)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		p.Fault = problem.Refuse(layout.PointerFile, p.file.Line("section"),
			fmt.Sprintf("the section %s has no card at %s",
				phrase.Quote(header.Section), layout.CardFile(header.Section)),
			"restore the card, or switch with `coldstart start SECTION`")
		return nil
	case section == nil:
		return err
	case err != nil:
		p.Section, p.Fault, p.Chosen = section, err, true
		return nil //nolint:nilerr // it is the position's Fault
	}
	p.Section, p.Chosen = section, true
	p.resume(header)
	return nil
}

// resume finds a header's session and handoff in the active section.
func (p *Position) resume(header record.Header) {
	section := p.Section
	if p.Session = header.SessionIn(section.Card); p.Session == nil || header.Session == 0 {
		p.Session = section.Current()
	}
	if p.Session != nil && !section.IsOpen(p.Session) {
		if p.Mode == record.Build {
			p.Mode, p.Outlived = record.Idle, header.Handoff
		}
		p.resumeCurrent()
		return
	}
	switch p.Handoff = section.Handoff(p.Session); {
	case header.TypedOver():
		p.Handoff = history.Join(p.Handoff, history.For(p.Session, header.Handoff))
	case hasSeen(header, section.Heads(p.Session)):
		p.Handoff = history.For(p.Session, header.Handoff)
	}
	// After a renumbering the card's order decides, unless this checkout has a stake in the session.
	if p.Handoff.Session != header.Session && p.Mode != record.Build && !p.Unsaved() {
		p.resumeCurrent()
	}
}

func (p *Position) resumeCurrent() {
	p.Session = p.Section.Current()
	p.Handoff = p.Section.Handoff(p.Session)
}

// hasSeen reports whether a header was written after all of its session's records, so that its words stand.
func hasSeen(header record.Header, heads []*record.Close) bool {
	if header.Checkout != "" {
		return slices.Equal(header.LastClose, pathsOf(heads))
	}
	// Format 1 named only the newest record, in whatever section.
	return !slices.ContainsFunc(heads, func(head *record.Close) bool {
		newer := head.Format > 1 || head.Name() > path.Base(header.LastClose[0])
		return newer && !slices.Contains(header.LastClose, head.Path)
	})
}

func pathsOf(records []*record.Close) []string {
	var paths []string
	for _, entry := range records {
		paths = append(paths, entry.Path)
	}
	return paths
}

// Slug returns the active section's name, or nothing.
func (p *Position) Slug() string {
	if p.Section == nil {
		return ""
	}
	return p.Section.Slug
}

// IsStub reports whether the active session is not planned far enough to build.
func (p *Position) IsStub() bool { return p.Section != nil && len(history.Lacks(p.Session)) > 0 }

// Building reports whether a build of the active session is live in this checkout.
func (p *Position) Building() bool {
	return p.Mode == record.Build && p.Session != nil && !p.unclaimed
}

// Live returns the checkout's mode and, during a build, its session. It is for hooks,
// so it reads no records: a build follows a change of branch for as long as its card does.
func Live(root *store.Root) (record.Header, *card.Session) {
	file, err := record.ReadPointer(root)
	if err != nil || !file.WrittenIn(root) {
		return record.Header{Mode: record.Idle}, nil
	}
	header := file.Header
	if branch := root.Branch(); !header.IsFor(branch) {
		if earlier, found := unshelve(root, branch); found {
			header = earlier
		}
	}
	if header.Mode != record.Build || header.Section == "" {
		return header, nil
	}
	if plan, err := card.Read(root, header.Section); err == nil {
		if session := header.SessionIn(plan); session != nil && session.Status == card.StatusOpen {
			return header, session
		}
	}
	return header, nil
}
