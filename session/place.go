package session

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// A place is where the pointer leads: the few files on the walk from it.
type place struct {
	root     *store.Root
	pointer  *record.Pointer
	checkout record.Checkout

	handoff record.Handoff // the pointer's, or that of a pause that was cut short
	card    *card.Card     // nil with no active section, or with a fault
	session *card.Session  // nil with a fault, or when the card has no open session
	fault   error          // why the walk ended early

	latest     *record.Close // the section's newest record, if it is sound
	unfinished *record.Close // a close that reached its commit point but not the pointer
}

// locate walks from the pointer to its session. A fault beyond the pointer is
// kept in the place, since some verbs are the way out of it.
func locate(root *store.Root) (*place, error) {
	pointer, err := record.ReadPointer(root)
	if err != nil {
		return nil, err
	}
	here := &place{root: root, pointer: pointer, checkout: record.ReadCheckout(root), handoff: pointer.Handoff}
	if pointer.Section == "" {
		return here, nil
	}
	if err := here.findSession(); problem.From(err) != nil {
		here.fault = err
	} else if err != nil {
		return nil, err
	}
	for entry, err := range newestFirst(root, pointer.Section) {
		if err != nil {
			return nil, err
		}
		here.latest = entry
		break
	}
	here.noticeInterruption()
	here.noticeMerge()
	return here, nil
}

// locateForChange is locate for a verb that cannot do without a pointer, or
// bury a close that is half made.
func locateForChange(root *store.Root) (*place, error) {
	here, err := locate(root)
	if err != nil {
		return nil, orMissingPointer(err)
	}
	if here.unfinished != nil {
		return nil, problem.Refuse(here.unfinished.Path, 0, "this close was cut short", "run `coldstart close` to finish it first")
	}
	return here, nil
}

func orMissingPointer(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return problem.Refuse(layout.PointerFile, 0, "the file is missing", "run `coldstart init` to restore it")
	}
	return err
}

func (p *place) findSession() error {
	card, err := card.Read(p.root, p.pointer.Section)
	if errors.Is(err, fs.ErrNotExist) {
		return problem.Refuse(layout.PointerFile, p.pointer.Line("section"),
			fmt.Sprintf("the section %s has no card at %s", phrase.Quote(p.pointer.Section), layout.CardFile(p.pointer.Section)),
			"restore the card, or switch with `coldstart start SECTION`")
	} else if err != nil {
		return err
	}
	p.card, p.session = card, card.Session(p.pointer.Session)
	if p.session == nil && p.pointer.Session != 0 {
		return problem.Refuse(layout.PointerFile, p.pointer.Line("session"),
			fmt.Sprintf("%s has no session %d", card.Path, p.pointer.Session),
			"restore that session, or run "+startCommand(card.Slug)+" to take up the first open one")
	}
	return nil
}

func startCommand(slug string) string { return "`coldstart start " + phrase.ShellWord(slug) + "`" }

// noticeInterruption looks for a record that follows the pointer's last close
// and that the pointer has not caught up with.
func (p *place) noticeInterruption() {
	entry := p.latest
	if entry == nil || entry.Path == p.pointer.LastClose || entry.Previous != p.pointer.LastClose || p.card == nil {
		return
	}
	session := p.card.Session(entry.Session)
	if session == nil || p.pointer.Session != 0 && p.pointer.Session != entry.Session {
		return
	}
	switch entry.Outcome {
	case record.Paused:
		if entry.Handoff.Section == p.pointer.Section {
			p.handoff = entry.Handoff
		}
	case record.Done, record.Dropped:
		if session.Status == statusAfter(entry.Outcome) || session.Status == card.StatusOpen && p.stillHolds(entry, session) {
			p.unfinished = entry
		}
	default:
	}
}

// noticeMerge takes in a handoff of the active session that the pointer has never
// held: git can bring one from another branch and leave the pointer without a conflict.
func (p *place) noticeMerge() {
	entry := p.latest
	if entry == nil || p.pointer.LastClose == "" || entry.Path == p.pointer.LastClose || !p.open() || history.OpenSessionOf(p.card, entry.Handoff) != p.session {
		return
	}
	if last := p.lastClose(); last != nil && last.Handoff.Section == p.card.Slug && !last.At.Before(entry.At) {
		return
	}
	to, saved := destination{Handoff: p.handoff}, entry.Handoff
	if p.session.Ticked() > entry.Ticked {
		saved.Next = ""
	}
	firstStep, _ := p.session.FirstOpenStep()
	to.absorb(saved, firstStep)
	p.handoff = to.Handoff
}

// stillHolds reports whether a record's evidence speaks of the work as it is
// now. It does not after, say, git has reverted the work but left the record.
func (p *place) stillHolds(entry *record.Close, session *card.Session) bool {
	for name, fingerprint := range entry.Changed {
		if p.root.Fingerprint(name) != fingerprint {
			return false
		}
	}
	return entry.Terms == session.Terms().Digest() && (entry.Outcome == record.Dropped || session.Ticked() == len(session.Steps))
}

func statusAfter(outcome record.Outcome) card.Status {
	if outcome == record.Dropped {
		return card.StatusDropped
	}
	return card.StatusDone
}

// open reports whether the pointer leads to a session that is not finished.
func (p *place) open() bool { return p.session != nil && p.session.Status == card.StatusOpen }

// hasFolder reports whether there is an active section to file records in, even
// one whose card does not parse.
func (p *place) hasFolder() bool {
	_, err := p.root.Stat(layout.CardFile(p.pointer.Section))
	return p.pointer.Section != "" && err == nil
}

// number returns the active session's number, as far as it is known.
func (p *place) number() int {
	if p.session != nil {
		return p.session.Number
	}
	return p.pointer.Session
}

// startedHere reports whether this checkout began the active session and has not put it down.
func (p *place) startedHere() bool {
	return p.open() && p.checkout.Section == p.pointer.Section && p.checkout.Session == p.session.Number
}

// building reports whether a build is live in this checkout.
func (p *place) building() bool {
	return p.startedHere() && p.pointer.Mode == record.Build && p.checkout.Mode == record.Build
}

// lastClose reads the record that the pointer names. One that is gone or
// damaged only costs a notice, so it reads as nil; verification reports it.
func (p *place) lastClose() *record.Close {
	if p.latest != nil && (p.latest.Path == p.pointer.LastClose || p.latest.Previous == p.pointer.LastClose) {
		return p.latest
	}
	if p.pointer.LastClose == "" {
		return nil
	}
	entry, err := record.ReadClose(p.root, p.pointer.LastClose)
	if err != nil {
		return nil
	}
	return entry
}

// next returns the next action: the saved one, unless the work has moved past it.
func (p *place) next(last *record.Close) string {
	saved := p.handoff.Next
	if !p.open() || saved != "" && !p.tickedSinceSaved(last) {
		return saved
	}
	if step, ok := p.session.FirstOpenStep(); ok {
		return step
	}
	return ""
}

func (p *place) tickedSinceSaved(last *record.Close) bool {
	saved, ticked := p.handoff.Next, p.session.Ticked()
	switch {
	case last != nil && last.Handoff.Section == p.card.Slug && last.Handoff.Session == p.session.Number && last.Handoff.Next == saved:
		return ticked > last.Ticked
	case p.startedHere() && p.checkout.Next == saved && ticked > p.checkout.Ticked:
		return true
	}
	// Nothing says when it was written, but it may name a step that is now done.
	isSaved := func(done bool) func(card.Step) bool {
		return func(step card.Step) bool { return step.Done == done && step.Text == saved }
	}
	return slices.ContainsFunc(p.session.Steps, isSaved(true)) && !slices.ContainsFunc(p.session.Steps, isSaved(false))
}

// reading returns the reading list in force.
func (p *place) reading() []string {
	if len(p.handoff.Reading) > 0 || p.session == nil {
		return p.handoff.Reading
	}
	return card.Paths(p.session.Read)
}
