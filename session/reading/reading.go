// Package reading works out a session's reading list: its own files, then the
// standing decisions and the notes that bear on it.
package reading

import (
	"cmp"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/lists"
)

// mostOfEach bounds the decisions, and the notes, that join a list.
const mostOfEach = 5

// A Subject is the session that a list is for.
type Subject struct {
	Section string
	Session *card.Session
	Listed  []string // by a handoff, in place of the card's Read list
}

// Own returns the files that the handoff or the card names.
func (s Subject) Own() []string {
	if len(s.Listed) > 0 {
		return s.Listed
	}
	return slices.DeleteFunc(card.Paths(s.Session.Read), glob.Escapes)
}

// listIn works out the reading list from a tree that has the decisions and notes.
func listIn(tree *record.Tree, subject Subject) []string {
	changes := card.Paths(subject.Session.Changes)
	var decisions, notes []match
	lapsed := make(map[string]bool)
	for _, decision := range tree.Decisions {
		if lapsed[decision.Path] = !decision.Standing(); decision.Standing() {
			fit := subject.fit(decision.Section, decision.Paths, changes)
			decisions = append(decisions, match{decision.Path, decision.Date, fit})
		}
	}
	touched := slices.Concat(changes, subject.Own())
	for _, note := range tree.Notes {
		notes = append(notes, match{note.Path, note.Date, subject.fit(note.Section, note.Paths, touched)})
	}
	own := subject.Own()
	if len(subject.Listed) > 0 { // format 1 copied the decisions of the day into each handoff
		own = slices.DeleteFunc(slices.Clone(own), func(name string) bool { return lapsed[name] })
	}
	return lists.Union(own, append(best(decisions), best(notes)...))
}

type match struct {
	path string
	date record.Date
	fit  int
}

// fit ranks a decision or note: those of the section first, then by how closely a path matches. Zero is no match.
func (s Subject) fit(section string, paths, touched []string) int {
	const ownSection = 1 << 16
	fit := 0
	for _, pattern := range paths {
		if slices.ContainsFunc(touched, func(name string) bool { return glob.Overlap(pattern, name) }) {
			fit = max(fit, 1+glob.Specificity(pattern))
		}
	}
	if section == s.Section {
		fit += ownSection
	}
	return fit
}

func best(matches []match) []string {
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.fit == 0 })
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(b.fit-a.fit, b.date.Compare(a.date)) })
	var files []string
	for _, m := range matches[:min(len(matches), mostOfEach)] {
		files = append(files, m.path)
	}
	return files
}
