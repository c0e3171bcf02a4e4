package history

import (
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A lineage is a section's records by name, malformed ones too.
type lineage map[string]*record.Close

// findHeads returns the records that none replaces, newest name first.
func (s *Section) findHeads(cyclic map[string]bool) []*record.Close {
	children := make(map[string][]*record.Close)
	for _, entry := range s.Records {
		for _, parent := range entry.Parents {
			if !cyclic[entry.Name()] || !cyclic[parent] {
				children[parent] = append(children[parent], entry)
			}
		}
	}
	var heads []*record.Close
	for _, entry := range slices.Backward(s.Records) {
		if entry.Format > 1 && len(children[entry.Name()]) == 0 {
			heads = append(heads, entry)
		}
	}
	return append(heads, oldHeads(s.Records, children)...)
}

// findUnlinked notes the records whose parents make no sense, until one record has joined their session's heads.
func (s *Section) findUnlinked(cyclic map[string]bool) {
	for _, entry := range slices.Backward(s.Records) {
		unknown := slices.IndexFunc(entry.Parents, func(parent string) bool { return s.byName[parent] == nil })
		if unknown < 0 && !cyclic[entry.Name()] {
			continue
		}
		if heads := s.heads[s.shownWith(entry)]; len(heads) < 2 && !slices.Contains(heads, entry) {
			continue
		}
		message := "the record's parents lead back to it"
		if unknown >= 0 {
			message = "the record follows " + phrase.Quote(entry.Parents[unknown]) + ", which is not here"
		}
		s.Unlinked = append(s.Unlinked, problem.Problem{
			Path: entry.Path, Message: message,
			Fix: "restore the section's records from git, or join the handoffs that are here with `coldstart pause " +
				phrase.ShellWord(s.Slug) + "`",
		})
	}
}

// inCycles returns the names of the records that are their own ancestors. Only an edit can make one.
func (l lineage) inCycles() map[string]bool {
	cyclic := make(map[string]bool)
	for name, entry := range l {
		// Names nearly always sort after their parents', and a cycle needs one that does not.
		if cyclic[name] || !slices.ContainsFunc(entry.Parents, func(parent string) bool { return parent >= name }) {
			continue
		}
		if above := l.ancestors(entry); above[name] {
			for other := range above {
				cyclic[other] = cyclic[other] || l.ancestors(l[other])[name]
			}
		}
	}
	return cyclic
}

// ancestors returns the names of the records that one follows, however far back.
func (l lineage) ancestors(entry *record.Close) map[string]bool {
	found := make(map[string]bool)
	for rest := slices.Clone(l.parents(entry)); len(rest) > 0; rest = rest[1:] {
		if parent := l[rest[0]]; parent != nil && !found[rest[0]] {
			found[rest[0]], rest = true, append(rest, l.parents(parent)...)
		}
	}
	return found
}

// parents returns the names of the records that one replaces. In format 1,
// unless it lists them, those are all with an earlier name.
func (l lineage) parents(entry *record.Close) []string {
	if entry.Format != 1 {
		return entry.Parents
	} else if entry.Replaces != nil {
		return entry.Replaces
	}
	var earlier []string
	for name, other := range l {
		if other.Format == 1 && name < entry.Name() {
			earlier = append(earlier, name)
		}
	}
	return earlier
}

// oldHeads returns the heads among the records of format 1. Those have no parents: a
// later name replaces an earlier one, unless it lists others instead. And one
// record could both end a session and hand over the next, so it may give two heads.
func oldHeads(records []*record.Close, children map[string][]*record.Close) []*record.Close {
	var heads []*record.Close
	ended, handedOver := make(map[int]bool), make(map[int]bool)
	listed := make(map[string]bool)
	for _, entry := range slices.Backward(records) {
		if entry.Format > 1 {
			continue
		}
		ends, handsOver := entry.Outcome.Ends(), entry.Handoff.Section == entry.Section
		followed := func(asEnding bool) bool {
			return slices.ContainsFunc(children[entry.Name()], func(child *record.Close) bool {
				return !ends || !handsOver || (child.Session == entry.Session) == asEnding
			})
		}
		if number := entry.Handoff.Session; handsOver {
			if !ended[number] && !handedOver[number] && !listed[entry.Name()] && !followed(false) {
				heads = append(heads, asHandoff(entry))
			}
			handedOver[number] = handedOver[number] || entry.Replaces == nil
			for _, name := range entry.Replaces {
				listed[name] = true
			}
		}
		if ends {
			if !ended[entry.Session] && !followed(true) {
				heads = append(heads, entry)
			}
			ended[entry.Session] = true
		}
	}
	return heads
}

func asHandoff(entry *record.Close) *record.Close {
	handoff := *entry
	if handoff.Session = entry.Handoff.Session; entry.Outcome.Ends() {
		handoff.Outcome, handoff.Work, handoff.Evidence = record.Planned, record.Work{}, record.Evidence{}
	}
	return &handoff
}
