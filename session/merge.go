package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// resolvePointer rebuilds a pointer that a git merge left in conflict. The side
// that closed or paused last stays active, and the other's handoff stays in its
// section's records, where `start SECTION` finds it.
func (r *Regenerated) resolvePointer(w store.Writer, tree *record.Tree) error {
	if file := tree.File(layout.PointerFile); file == nil || file.ConflictLine == 0 {
		return nil
	}
	raw, err := w.Read(layout.PointerFile)
	if err != nil {
		return err
	}
	ours, theirs, err := record.PointerSides(raw)
	if err != nil {
		return err
	}
	merge := merging{tree: tree, place: &place{root: w.Root, pointer: ours, checkout: record.ReadCheckout(w.Root)}}
	winner, loser := merge.side(ours, theirs), merge.side(theirs, ours)
	if merge.outranks(loser, winner) {
		winner, loser = loser, winner
	}
	var files batch
	staying := []side{winner, loser}
	if loser.Section != "" && (loser.Section != winner.Section || loser.Session != winner.Session) {
		staying = staying[:1]
		if _, _, err := merge.join(&files, loser); err != nil {
			return err
		}
	}
	handoff, lastClose, err := merge.join(&files, staying...)
	if err != nil {
		return err
	}
	mode := record.Idle
	if merge.isLive(winner) {
		mode = record.Build
	}
	files.add(ours.Edit(handoff, mode, lastClose))
	if err := files.write(w); err != nil {
		return err
	}
	r.Merged, r.Written = true, append(r.Written, layout.PointerFile)
	return nil
}

type merging struct {
	*place
	tree *record.Tree
}

// A side is where one branch stood, with only the part of its handoff that the
// records of that section do not hold.
type side struct {
	record.Handoff
	overtyped string // the recorded next action, if another was typed in its place
	lastClose string
	closedAt  int64
}

// side reads one branch's header, into which git may have blended lines of the
// other's. So it believes only what no record explains: that was typed by hand.
func (m merging) side(header, other *record.Pointer) side {
	own, others := m.recordAt(header.LastClose), m.recordAt(other.LastClose)
	s := side{lastClose: header.LastClose}
	s.Section, s.Session = header.Section, header.Session
	s.Next = strings.Join(slices.DeleteFunc(strings.Split(header.Next, otherBranch), m.explains), otherBranch)
	s.Blockers = slices.DeleteFunc(slices.Clone(header.Blockers), m.explains)
	if own != nil {
		s.closedAt = own.At.UnixMilli()
		if own != others && header.Section == other.Section && !own.Parked {
			s.Section = own.Handoff.Section
		}
		if own.Handoff.Section == s.Section {
			s.Session = own.Handoff.Session
			if s.Next != "" {
				s.overtyped = own.Handoff.Next
			} else if own.Section != s.Section { // a close that led here is filed with the section that it left
				s.Next = own.Handoff.Next
			}
		}
	}
	switch card := m.tree.Card(s.Section); {
	case card == nil || card.Finished():
		s.Section, s.Session = "", 0
		if header.Section == "" && (others == nil || others.Handoff.Next != header.Next) {
			s.Next = header.Next
		}
	case len(card.Problems) == 0 && card.Session(0) != nil:
		s.Session = cmp.Or(history.OpenSessionOf(card, s.Handoff), card.Session(0)).Number
	}
	return s
}

// join returns the one handoff of sides that stay together, where the first
// stood, and the record that holds it. If there is none, it adds one to files.
func (m merging) join(files *batch, sides ...side) (handoff record.Handoff, lastClose string, err error) {
	to, firstStep, err := m.recorded(sides[0].Section, sides[0].Session)
	if err != nil {
		return handoff, "", err
	}
	recorded := to.Handoff
	for _, s := range sides {
		actions := slices.DeleteFunc(strings.Split(to.Next, otherBranch), func(action string) bool { return action == s.overtyped })
		to.Next = strings.Join(actions, otherBranch)
		to.absorb(s.Handoff, firstStep)
	}
	switch {
	case to.Section != "" && (to.Next != recorded.Next || len(to.Blockers) != len(recorded.Blockers)):
		entry, err := m.newRecord(record.Paused, to.Section, to.Session, to)
		if err != nil {
			return handoff, "", err
		}
		files.add(entry.File())
		return to.Handoff, entry.Path, nil
	case to.from != nil:
		return to.Handoff, to.from.Path, nil
	}
	return to.Handoff, sides[0].lastClose, nil
}

// recorded is takeUp for a section whose card may be in conflict too.
func (m merging) recorded(slug string, number int) (to destination, firstStep string, err error) {
	card := m.tree.Card(slug)
	if card == nil {
		return to, "", nil
	} else if len(card.Problems) == 0 {
		to, err = takeUp(m.root, card, number, m.tree.Decisions)
		return to, freshHandoff(card, card.Session(number), nil).Next, err
	}
	to.Section, to.Session = slug, number
	saved, err := standing(m.root, slug, number)
	for _, entry := range saved {
		to.absorb(entry.Handoff, "")
		to.from, to.ticked = saved[0], max(to.ticked, entry.Ticked)
	}
	return to, "", err
}

func (m merging) recordAt(name string) *record.Close {
	if i := slices.IndexFunc(m.tree.Closes, func(entry *record.Close) bool { return entry.Path == name && len(entry.Problems) == 0 }); i >= 0 {
		return m.tree.Closes[i]
	}
	return nil
}

// explains reports whether a record or a card already holds a text.
func (m merging) explains(text string) bool {
	return slices.ContainsFunc(m.tree.Closes, func(entry *record.Close) bool {
		return slices.Contains(strings.Split(entry.Handoff.Next, otherBranch), text) || slices.Contains(entry.Handoff.Blockers, text)
	}) || slices.ContainsFunc(m.tree.Cards, func(plan *card.Card) bool {
		return slices.ContainsFunc(plan.Sessions, func(session *card.Session) bool {
			return slices.ContainsFunc(session.Steps, func(step card.Step) bool { return step.Text == text })
		})
	})
}

func (m merging) isLive(s side) bool {
	return s.Section != "" && m.checkout.Mode == record.Build && m.checkout.Section == s.Section && m.checkout.Session == s.Session
}

// outranks prefers work to none, a build under way here to any other, and then the later record.
func (m merging) outranks(a, b side) bool {
	switch {
	case (a.Section == "") != (b.Section == ""):
		return a.Section != ""
	case m.isLive(a) != m.isLive(b):
		return m.isLive(a)
	}
	return a.closedAt > b.closedAt
}
