// Package history turns a section's close records into its state. It is the only
// code that says what they add up to, and it reads no clock.
//
// Each record is about one session, and names as its parents the records of that
// session which it replaces. Those that nothing replaces are the session's heads.
// There is one, until a merge brings a second; the next record replaces both.
package history

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// A Section is a card, and what its records say of each session.
type Section struct {
	*card.Card
	Records []*record.Close // those that can be read, in order of name

	Malformed problem.List // the records that cannot be read
	Unlinked  problem.List // those with an unknown parent, or in a cycle of parents

	byName lineage
	heads  map[*card.Session][]*record.Close // newest name first; under nil while the card has no open session
}

// Read reads one section. A missing card gives fs.ErrNotExist. A malformed card
// gives its problems, and a section with no sessions, so that it can still be paused.
func Read(root *store.Root, slug string) (*Section, error) {
	plan, cardErr := card.Read(root, slug)
	if problems := problem.From(cardErr); problems != nil {
		plan = &card.Card{Source: problem.Source{Path: layout.CardFile(slug), Problems: problems}, Slug: slug}
	} else if cardErr != nil {
		return nil, cardErr
	}
	records, err := record.ReadCloses(root, slug)
	if err != nil {
		return nil, err
	}
	return Of(plan, records), cardErr
}

// In returns a section of a loaded tree, or nil if it has none of that name.
func In(tree *record.Tree, slug string) *Section {
	if plan := tree.Card(slug); plan != nil {
		return Of(plan, tree.ClosesOf(slug))
	}
	return nil
}

// Sections are those of a tree, in order of slug.
type Sections []*Section

// All returns every section of a loaded tree.
func All(tree *record.Tree) Sections {
	all := make(Sections, len(tree.Cards))
	for i, plan := range tree.Cards {
		all[i] = Of(plan, tree.ClosesOf(plan.Slug))
	}
	return all
}

// Named returns the section that has a slug, or nil.
func (all Sections) Named(slug string) *Section {
	i, found := slices.BinarySearchFunc(all, slug, func(s *Section, slug string) int {
		return strings.Compare(s.Slug, slug)
	})
	if !found {
		return nil
	}
	return all[i]
}

// Of works out a section's state from its card and its records, which are in order of name.
func Of(plan *card.Card, records []*record.Close) *Section {
	s := &Section{Card: plan}
	for _, entry := range records {
		if len(entry.Problems) > 0 {
			s.Malformed = append(s.Malformed, entry.Problems...)
		} else {
			s.Records = append(s.Records, entry)
		}
	}
	if len(s.Records) == 0 {
		return s
	}
	s.byName, s.heads = make(lineage, len(records)), make(map[*card.Session][]*record.Close)
	for _, entry := range records {
		s.byName[entry.Name()] = entry
	}
	cyclic := s.byName.inCycles()
	var orphans []*record.Close
	for _, head := range s.findHeads(cyclic) {
		if session := s.SessionOf(head); session != nil {
			s.heads[session] = append(s.heads[session], head)
		} else if !head.Outcome.Ends() {
			orphans = append(orphans, head)
		}
	}
	for _, head := range orphans { // last, since the endings decide which session is open
		s.heads[s.shownWith(head)] = append(s.heads[s.shownWith(head)], head)
	}
	s.findUnlinked(cyclic)
	return s
}

// shownWith returns a handoff's own session or, so that it is never lost, the first open one if that is gone.
func (s *Section) shownWith(entry *record.Close) *card.Session {
	return cmp.Or(s.SessionOf(entry), s.FirstOpen())
}

// With returns the section as it is once a record is added.
func (s *Section) With(entry *record.Close) *Section {
	after := Of(s.Card, append(slices.Clone(s.Records), entry))
	after.Malformed = s.Malformed
	return after
}

// SessionOf returns the session that a record is about, under its present number. It is nil if that is gone.
func (s *Section) SessionOf(entry *record.Close) *card.Session {
	return s.Find(entry.Key, entry.Session)
}

// Heads returns the records of a session that no other replaces.
func (s *Section) Heads(session *card.Session) []*record.Close { return s.heads[session] }

// Ending returns the record that a done or dropped session rests on. It is nil if
// there is none, or if the session was taken up again after it.
func (s *Section) Ending(session *card.Session) *record.Close {
	for _, head := range s.heads[session] {
		if head.Outcome.Ends() && StatusAfter(head.Outcome) == session.Status {
			return head
		}
	}
	return nil
}

// StatusAfter returns the status that an ending gives its session.
func StatusAfter(outcome record.Outcome) card.Status {
	if outcome == record.Dropped {
		return card.StatusDropped
	}
	return card.StatusDone
}

// IsOpen reports whether a session is still to be done. One that says done with no record to show for it is.
func (s *Section) IsOpen(session *card.Session) bool {
	return session.Status == card.StatusOpen || session.Status == card.StatusDone && s.Ending(session) == nil
}

// IsLive reports whether the record at a path is about work that is still to be done.
func (s *Section) IsLive(name string) bool {
	entry := s.byName[path.Base(name)]
	if entry == nil || s.Finished() {
		return false
	}
	session := s.shownWith(entry)
	return session == nil || s.IsOpen(session)
}

// FirstOpen returns the first session that is still to be done, or nil.
func (s *Section) FirstOpen() *card.Session {
	if i := slices.IndexFunc(s.Sessions, s.IsOpen); i >= 0 {
		return s.Sessions[i]
	}
	return nil
}

// Current returns the session to take up: one that was paused where it now stands,
// or else the first open one. It may be nil.
func (s *Section) Current() *card.Session {
	for _, session := range s.Sessions {
		if pause := s.LastPause(session); pause != nil && pause.Session == session.Number && s.IsOpen(session) {
			return session
		}
	}
	return s.FirstOpen()
}

// LastPause returns a pause among the heads of a session, or nil.
func (s *Section) LastPause(session *card.Session) *record.Close {
	for _, head := range s.heads[session] {
		if head.Outcome == record.Paused {
			return head
		}
	}
	return nil
}

// Finished reports whether the card has sessions, and none is open.
func (s *Section) Finished() bool {
	return len(s.Problems) == 0 && len(s.Sessions) > 0 && s.FirstOpen() == nil
}

// Lacks names what a session, which is nil for a card that has none, needs before it can be built.
func Lacks(session *card.Session) []string {
	if session == nil {
		return []string{"a session"}
	}
	return session.Lacks()
}

// Outcome sums up a finished section as Done, Imported or Dropped.
func (s *Section) Outcome() record.Outcome {
	outcome := record.Dropped
	for _, session := range s.Sessions {
		if ending := s.Ending(session); ending != nil && ending.Outcome == record.Imported {
			return record.Imported
		} else if session.Status == card.StatusDone {
			outcome = record.Done
		}
	}
	return outcome
}

// Waits returns the sections that this one needs, and that are not finished. Lookup gives nil for an unknown one.
func (s *Section) Waits(lookup func(slug string) *Section) []string {
	var waits []string
	for _, slug := range s.Needs {
		if needed := lookup(slug); needed == nil || !needed.Finished() {
			waits = append(waits, slug)
		}
	}
	return waits
}

// WaitsIn is Waits among the sections of a loaded tree.
func (s *Section) WaitsIn(tree *record.Tree) []string {
	return s.Waits(func(slug string) *Section { return In(tree, slug) })
}

// NewRecord begins the record that follows a session's heads. The session is nil for a card that has none.
func (s *Section) NewRecord(outcome record.Outcome, session *card.Session, branch string) *record.Close {
	entry := &record.Close{Outcome: outcome, Section: s.Slug, At: time.Now(), Branch: branch}
	for _, head := range s.heads[session] {
		entry.Parents = append(entry.Parents, head.Name())
	}
	if session == nil {
		return entry
	}
	entry.Session, entry.Key = session.Number, session.Key()
	if outcome.Ends() {
		entry.Terms, entry.Steps, entry.Checks = session.Terms().Digest(), len(session.Steps), len(session.Checks)
	}
	return entry
}

// Repeats returns the head that a new record would only say again, or nil. A verb
// that was killed after writing its record finds that one when it is run again.
func (s *Section) Repeats(entry *record.Close) *record.Close {
	heads := s.heads[s.SessionOf(entry)]
	if len(heads) != 1 || len(s.Unlinked) > 0 {
		return nil
	}
	head := heads[0]
	sameEvent := head.Outcome == entry.Outcome && head.Key == entry.Key && head.Branch == entry.Branch
	sameHandoff := head.Handoff.SameWords(entry.Handoff) && maps.Equal(head.Seen, entry.Seen)
	sameWork := maps.Equal(head.Changed, entry.Changed) && (head.Start == nil) == (entry.Start == nil)
	sameEvidence := head.Terms == entry.Terms && head.Proof == entry.Proof &&
		slices.Equal(head.Exceptions, entry.Exceptions)
	if sameEvent && sameHandoff && sameWork && sameEvidence {
		return head
	}
	return nil
}

// AddedSinceClose names the steps and checks that a merge or an edit has added to a session
// since it ended. Prose may be reworded after a close; a command may not.
func AddedSinceClose(session *card.Session, ending *record.Close) []string {
	var added []string
	counted := ending.Format > 1 && ending.Terms != ""
	for i, step := range session.Steps {
		if !step.Done && ending.Outcome == record.Done || counted && i >= ending.Steps {
			added = append(added, "the step "+phrase.Quote(step.Text))
		}
	}
	for i, check := range session.Checks {
		ran := slices.ContainsFunc(ending.Commands, func(command record.CommandResult) bool {
			return command.Run == check.Text
		})
		if !ran && (check.Kind == card.CommandCheck && ending.Outcome == record.Done || counted && i >= ending.Checks) {
			added = append(added, "the check "+phrase.Quote(check.Text))
		}
	}
	return added
}
