package search

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
)

// The statuses of a handoff, besides the date of one that was replaced.
const (
	currentStatus = "current"
	staleStatus   = "stale" // in a pointer that is another branch's, or older than the records
)

// recordHits returns what the pointer and the close records have to say: handoffs, and sessions that changed the path.
func (s *searcher) recordHits(ctx context.Context, sifted *record.Sifted) ([]Hit, error) {
	tree := sifted.Tree
	typed, inPointer := s.handoffHit(&record.Close{
		Source: tree.Pointer.Source, Section: tree.Pointer.Section, Handoff: tree.Pointer.Handoff,
	})
	var slugs []string
	for _, entry := range tree.Closes {
		if _, found := s.handoffHit(entry); found || s.subject.inWork(entry.Work).score > 0 {
			slugs = append(slugs, entry.Section)
		}
	}
	if !inPointer && len(slugs) == 0 {
		return nil, nil
	}
	slugs = slices.Compact(slugs)
	var cards []string
	for _, slug := range lists.Union(slugs, []string{typed.Slug}) {
		cards = append(cards, layout.CardFile(slug))
	}
	if err := sifted.Admit(ctx, cards); err != nil {
		return nil, err
	}
	// Only a pointer that can be read may say something else than the records do.
	here := &pointer.Position{}
	if tree.File(layout.PointerFile) != nil && len(tree.Pointer.Problems) == 0 {
		var err error
		if here, err = pointer.Locate(ctx, tree.Root); err != nil {
			return nil, err
		}
	}
	var hits []Hit
	if inPointer {
		current := typed.Slug == here.Handoff.Section && s.stands(tree.Pointer.Handoff, here.Handoff)
		hits = append(hits, typed.judged(current, staleStatus))
	}
	for _, slug := range slugs {
		section := history.In(tree, slug)
		hits = slices.Concat(hits, s.handoffsOf(section, here), s.sessionsOf(section))
	}
	// Each handoff repeats much of the one before it, so a section's words are given only where they last stood.
	slices.SortStableFunc(hits, bestFirst)
	given := make(map[[2]string]bool)
	return slices.DeleteFunc(hits, func(hit Hit) (repeats bool) {
		words := [2]string{hit.Slug, hit.Text}
		repeats, given[words] = given[words], true
		return repeats
	}), nil
}

// handoffsOf returns a section's handoffs that match, each before those that it replaces.
func (s *searcher) handoffsOf(section *history.Section, here *pointer.Position) []Hit {
	sessions := append([]*card.Session{nil}, section.Sessions...)
	current := make(map[string]bool)
	for _, session := range sessions {
		if section.Finished() || session != nil && !section.IsOpen(session) {
			continue
		}
		standing := section.Handoff(session)
		if here.Slug() == section.Slug && here.Handoff.Session == standing.Session {
			standing = here.Handoff // which may have been typed over
		}
		for _, head := range section.Heads(session) {
			current[head.Path] = s.stands(head.Handoff, standing)
		}
	}
	var hits []Hit
	timelines := section.Timelines()
	for _, session := range slices.Backward(sessions) {
		for _, entry := range slices.Backward(timelines[session]) {
			if hit, found := s.handoffHit(entry); found {
				hits = append(hits, hit.judged(current[entry.Path], entry.At.UTC().Format(time.DateOnly)))
			}
		}
	}
	return hits
}

// stands reports whether a handoff still matches with only those of its words that the standing one has.
func (s *searcher) stands(handoff, standing record.Handoff) bool {
	kept := func(items, among []string) []string {
		return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !slices.Contains(among, item) })
	}
	handoff.Blockers = kept(handoff.Blockers, standing.Blockers)
	handoff.Reading = kept(handoff.Reading, standing.Reading)
	if !strings.Contains(standing.Next, handoff.Next) {
		handoff.Next = ""
	}
	_, found := s.handoffHit(&record.Close{Handoff: handoff})
	return found
}

// judged marks a handoff as current, or else gives it another status and a lower rank.
func (h Hit) judged(current bool, otherwise string) Hit {
	if h.Status = currentStatus; !current {
		h.Status, h.score = otherwise, h.score*lapsedStanding
	}
	return h
}

// handoffHit reads the words that someone left: the next action, the blockers and the reasons for waivers.
func (s *searcher) handoffHit(entry *record.Close) (_ Hit, found bool) {
	tally, reasons := newTally(s.terms), entry.Reasons
	tally.addTexts("next", entry.Handoff.Next)
	tally.addTexts("blockers", entry.Handoff.Blockers...)
	tally.addTexts("reasons", reasons.Outside, reasons.Amend, reasons.Drop, reasons.NoProof, reasons.ChangesTests)
	hit := Hit{Kind: HandoffHit, Path: entry.Path, Slug: entry.Section}
	found = len(entry.Problems) == 0 && s.settle(&hit, tally.result(), s.subject.inHandoff(entry.Handoff), liveStanding)
	return hit, found
}

// sessionsOf returns the sessions that changed the path, each at its last record that says so.
func (s *searcher) sessionsOf(section *history.Section) []Hit {
	var hits []Hit
	timelines := section.Timelines()
	for _, session := range append(slices.Clip(section.Sessions), nil) {
		for _, entry := range slices.Backward(timelines[session]) {
			changed := s.subject.inWork(entry.Work)
			if changed.score == 0 {
				continue
			}
			hit, number := Hit{Kind: SessionHit, Path: entry.Path, Slug: section.Slug, Status: "removed"}, entry.Session
			tally := newTally(s.terms)
			if tally.addTexts("", section.Title); session != nil {
				tally.addTexts("", session.Goal)
				hit.Status, hit.Caveats = sessionStatus(section, session)
				number = session.Number
			}
			if s.settle(&hit, tally.result(), changed, liveStanding) {
				hit.key, hit.Text = changed.key, fmt.Sprintf("session %d changed %s", number, changed.text)
				hits = append(hits, hit)
			}
			break
		}
	}
	return hits
}

func sessionStatus(section *history.Section, session *card.Session) (status, caveats string) {
	switch ending := section.Ending(session); {
	case section.IsOpen(session):
		return string(card.StatusOpen), ""
	case ending == nil:
		return string(session.Status), ""
	case ending.Outcome == record.Done:
		return string(record.Done), ending.Caveats()
	default:
		return string(ending.Outcome), ""
	}
}

// locateField gives a hit in the pointer or a record its section's title, and the line
// of the field that matched. The tree has no such lines, so they are read for the few hits that are shown.
func locateField(tree *record.Tree, hit *Hit) {
	if hit.Title = hit.Slug; tree.Card(hit.Slug) != nil {
		hit.Title = tree.Card(hit.Slug).Title
	}
	if hit.Path == layout.PointerFile {
		hit.Line = max(tree.Pointer.Line(hit.key), 1)
		return
	}
	text, _ := tree.Root.ReadText(hit.Path) // if it has gone since, line 1 is as good as any
	if above, _, found := bytes.Cut(text, []byte(`"`+hit.key+`":`)); found {
		hit.Line = 1 + bytes.Count(above, []byte{'\n'})
	}
}
