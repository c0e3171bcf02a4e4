package history

import (
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// findHeads returns the records that none replaces, newest name first, and notes
// those whose parents make no sense. All holds the malformed records too.
func (s *Section) findHeads(all []*record.Close) []*record.Close {
	byName := make(map[string]*record.Close, len(all))
	for _, entry := range all {
		byName[entry.Name()] = entry
	}
	cyclic := inCycles(s.Records, byName)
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
	for _, head := range heads {
		unknown := slices.IndexFunc(head.Parents, func(parent string) bool { return byName[parent] == nil })
		switch {
		case cyclic[head.Name()]:
			s.unlink(head, "the record's parents lead back to it")
		case unknown >= 0:
			s.unlink(head, "the record follows "+phrase.Quote(head.Parents[unknown])+", which is not here")
		}
	}
	return append(heads, oldHeads(s.Records, children)...)
}

func (s *Section) unlink(head *record.Close, message string) {
	s.Unlinked = append(s.Unlinked, problem.Problem{
		Path: head.Path, Message: message,
		Fix: "restore the section's records from git, or join the handoffs that are here with `coldstart pause " +
			phrase.ShellWord(s.Slug) + "`",
	})
}

// inCycles returns the names of the records that are their own ancestors. Only an edit can make one.
func inCycles(records []*record.Close, byName map[string]*record.Close) map[string]bool {
	// Names nearly always sort after their parents', and a cycle needs one that does not.
	cyclic := make(map[string]bool)
	for _, entry := range records {
		if !slices.ContainsFunc(entry.Parents, func(parent string) bool { return parent >= entry.Name() }) || cyclic[entry.Name()] {
			continue
		}
		if above := ancestors(entry, byName); above[entry.Name()] {
			for name := range above {
				cyclic[name] = cyclic[name] || ancestors(byName[name], byName)[entry.Name()]
			}
		}
	}
	return cyclic
}

// ancestors returns the names of the records that one follows, however far back.
func ancestors(entry *record.Close, byName map[string]*record.Close) map[string]bool {
	found := make(map[string]bool)
	for rest := slices.Clone(entry.Parents); len(rest) > 0; rest = rest[1:] {
		if parent := byName[rest[0]]; parent != nil && !found[rest[0]] {
			found[rest[0]], rest = true, append(rest, parent.Parents...)
		}
	}
	return found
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
