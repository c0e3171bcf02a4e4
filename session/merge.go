package session

import (
	"slices"

	"github.com/coldstart/coldstart/record"
)

// resolvePointer rebuilds a pointer that a git merge left in conflict. The side
// that closed or paused last stays active, and the other's handoff stays in its
// section's records, where `start SECTION` finds it.
func (r *Regenerated) resolvePointer(w record.Writer, tree *record.Tree) error {
	if file := tree.File(record.PointerFile); file == nil || file.ConflictLine == 0 {
		return nil
	}
	raw, err := w.Read(record.PointerFile)
	if err != nil {
		return err
	}
	ours, theirs, err := record.PointerSides(raw)
	if err != nil {
		return err
	}
	merge := merging{tree: tree, place: &place{root: w.Root, pointer: ours, checkout: w.Checkout()}}
	winner, loser := merge.side(ours, theirs), merge.side(theirs, ours)
	if merge.outranks(loser, winner) {
		winner, loser = loser, winner
	}
	if winner.Section == loser.Section && winner.Session == loser.Session || loser.Section == "" {
		winner.absorb(loser)
		loser = side{}
	}
	var files batch
	lastClose := winner.lastClose
	for _, kept := range []side{loser, winner} {
		if kept.Section == "" || !kept.unrecorded {
			continue
		}
		entry, err := merge.newRecord(record.Paused, kept.Section, kept.Session, kept.destination)
		if err != nil {
			return err
		}
		if files.add(entry.File()); kept.Section == winner.Section && kept.Session == winner.Session {
			lastClose = entry.Path
		}
	}
	mode := record.Idle
	if merge.isLive(winner) {
		mode = record.Build
	}
	files.add(ours.Edit(winner.Handoff, mode, lastClose))
	if err := files.write(w); err != nil {
		return err
	}
	r.Merged, r.Written = true, append(r.Written, record.PointerFile)
	return nil
}

type merging struct {
	*place
	tree *record.Tree
}

// A side is one branch's handoff.
type side struct {
	destination
	lastClose  string
	closedAt   int64
	unrecorded bool // it holds something that no record does
}

// side rebuilds one branch's handoff from its own record, since git may have
// blended the other branch's lines into its header. Of the header it believes only
// what no record explains: that was typed by hand.
func (m merging) side(header, other *record.Pointer) side {
	built := side{lastClose: header.LastClose}
	own, others := m.recordAt(header.LastClose), m.recordAt(other.LastClose)
	if own != nil {
		built.closedAt = own.At.UnixMilli()
	}
	section := header.Section
	if own != nil && own != others && header.Section == other.Section && !own.Parked {
		section = own.Handoff.Section
	}
	card := m.tree.Card(section)
	if card == nil || card.Finished() {
		return m.sectionless(built, header, others)
	}
	// A record that cannot be read is verification's to report; the card still gives a handoff.
	built.destination, _ = takeUp(m.root, card, 0, m.tree.Decisions)
	if own != nil && own.Handoff.Section == section && own.Handoff.Session == built.Session {
		built.Handoff, built.ticked, built.from = own.Handoff, own.Ticked, own
	}
	if section != header.Section {
		return built
	}
	shared := header.Section != other.Section
	if header.Next != "" && header.Next != built.Next && !m.explains(header.Next) && (!shared || header.Next != other.Next) {
		built.Next, built.unrecorded = header.Next, true
	}
	for _, blocker := range header.Blockers {
		if !slices.Contains(built.Blockers, blocker) && !m.explains(blocker) {
			built.Blockers, built.unrecorded = append(built.Blockers, blocker), true
		}
	}
	return built
}

// sectionless keeps the note of a side that has no open work to point at.
func (m merging) sectionless(built side, header *record.Pointer, others *record.Close) side {
	if header.Section == "" && (others == nil || others.Handoff.Next != header.Next) {
		built.Next = header.Next
		built.Blockers = slices.DeleteFunc(slices.Clone(header.Blockers), m.explains)
	}
	return built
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
		return entry.Handoff.Next == text || slices.Contains(entry.Handoff.Blockers, text)
	}) || slices.ContainsFunc(m.tree.Cards, func(card *record.Card) bool {
		return slices.ContainsFunc(card.Sessions, func(session *record.Session) bool {
			return slices.ContainsFunc(session.Steps, func(step record.Step) bool { return step.Text == text })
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

// absorb joins two handoffs of one session, so that neither is lost.
func (s *side) absorb(other side) {
	before := s.Handoff
	if s.Next == "" {
		s.Next = other.Next
	} else if other.Next != "" && other.Next != s.Next {
		s.Next += "; from the other branch: " + other.Next
	}
	s.Blockers, s.Reading = union(s.Blockers, other.Blockers), union(s.Reading, other.Reading)
	s.unrecorded = s.unrecorded || s.Next != before.Next || len(s.Blockers) != len(before.Blockers) || len(s.Reading) != len(before.Reading)
}
