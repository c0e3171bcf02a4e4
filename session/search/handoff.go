package search

import (
	"bytes"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
)

// handoffHits returns the handoffs that match: the pointer's, then the close
// records' from the newest. Each close repeats much of the one before it, so a
// section's words are given only where they last stood.
func (s *searcher) handoffHits(tree *record.Tree) []Hit {
	var hits []Hit
	given := make(map[[2]string]bool)
	try := func(entry *record.Close, status string, standing float64) {
		hit := Hit{Kind: HandoffHit, Path: entry.Path, Slug: entry.Section, Title: entry.Section, Status: status}
		if len(entry.Problems) > 0 || !s.settle(&hit, s.matchHandoff(entry), s.subject.inHandoff(entry.Handoff), standing) {
			return
		}
		if words := [2]string{hit.Slug, hit.Text}; !given[words] {
			given[words], hits = true, append(hits, hit)
		}
	}
	pointer := tree.Pointer
	try(&record.Close{Source: pointer.Source, Section: pointer.Section, Handoff: pointer.Handoff}, "current", liveStanding)
	for _, entry := range slices.Backward(tree.Closes) {
		try(entry, entry.At.UTC().Format(time.DateOnly), lapsedStanding)
	}
	return hits
}

// matchHandoff reads the words that someone left: the next action, the blockers
// and the reasons for departures.
func (s *searcher) matchHandoff(entry *record.Close) evidence {
	if len(s.terms) == 0 {
		return evidence{}
	}
	tally := newTally(s.terms)
	read := func(key string, texts ...string) {
		for _, text := range texts {
			tally.addText(text, headingWeight, evidence{key: key})
		}
	}
	read("next", entry.Handoff.Next)
	read("blockers", entry.Handoff.Blockers...)
	read("reasons", entry.Reasons.Outside, entry.Reasons.Amend, entry.Reasons.Drop)
	return tally.result()
}

// completeHandoff gives a hit its section's title, and the line of the field that
// matched. The tree has neither, so they are read for the few hits that are shown.
func completeHandoff(tree *record.Tree, hit *Hit) {
	if card, err := card.Read(tree.Root, hit.Slug); err == nil {
		hit.Title = card.Title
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
