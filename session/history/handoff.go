package history

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
)

// otherBranch stands between the next actions of two heads.
const otherBranch = "; from the other branch: "

// Handoff returns what was left for a session. After a merge it holds the words
// of every head, but not those that one only kept and another has since taken back.
func (s *Section) Handoff(session *card.Session) record.Handoff {
	heads := slices.DeleteFunc(slices.Clone(s.heads[session]), func(head *record.Close) bool { return head.Outcome.Ends() })
	actions := s.join(heads, func(h record.Handoff) []string { return strings.Split(h.Next, otherBranch) })
	handoff := record.Handoff{
		Section:  s.Slug,
		Next:     strings.Join(lists.Trimmed(actions), otherBranch),
		Blockers: s.join(heads, func(h record.Handoff) []string { return h.Blockers }),
		Reading:  s.join(heads, func(h record.Handoff) []string { return h.Reading }),
	}
	return For(session, handoff)
}

// For returns a handoff as it applies to a session. A next action that only
// repeats a step is dropped once the card says as much, or that step is done.
func For(session *card.Session, handoff record.Handoff) record.Handoff {
	if handoff.Session = 0; session == nil {
		return handoff
	}
	handoff.Session = session.Number
	first, _ := session.FirstOpenStep()
	handoff.Next = strings.Join(slices.DeleteFunc(strings.Split(handoff.Next, otherBranch), func(action string) bool {
		is := func(done bool) bool {
			return slices.ContainsFunc(session.Steps, func(step card.Step) bool { return step.Done == done && step.Text == action })
		}
		return action == first || is(true) && !is(false)
	}), otherBranch)
	return handoff
}

// join gathers one part of the heads' handoffs, as a three-way merge would.
func (s *Section) join(heads []*record.Close, part func(record.Handoff) []string) []string {
	if len(heads) == 1 {
		return lists.Union(part(heads[0].Handoff), nil)
	}
	byName := make(map[string]*record.Close)
	for _, entry := range s.Records {
		byName[entry.Name()] = entry
	}
	above := make(map[*record.Close]map[string]bool)
	for _, head := range heads {
		above[head] = ancestors(head, byName)
	}
	var joined []string
	for _, head := range heads {
		for _, item := range part(head.Handoff) {
			says := func(entry *record.Close) bool { return slices.Contains(part(entry.Handoff), item) }
			takenBack := slices.ContainsFunc(heads, func(other *record.Close) bool {
				return !says(other) && !above[head][other.Name()] && keptFrom(head, above[other], says, byName)
			})
			if !takenBack {
				joined = append(joined, item)
			}
		}
	}
	return lists.Union(joined, nil)
}

// keptFrom reports whether entry says something only because one of the earlier records did.
func keptFrom(entry *record.Close, earlier map[string]bool, says func(*record.Close) bool, byName map[string]*record.Close) bool {
	seen := make(map[string]bool)
	for rest := slices.Clone(entry.Parents); len(rest) > 0; rest = rest[1:] {
		if parent := byName[rest[0]]; parent != nil && !seen[rest[0]] && says(parent) {
			if earlier[rest[0]] {
				return true
			}
			seen[rest[0]], rest = true, append(rest, parent.Parents...)
		}
	}
	return false
}

// Seen returns the fingerprints that files had when a session was handed over,
// or else when the one before it was closed.
func (s *Section) Seen(session *card.Session) map[string]string {
	heads := s.heads[session]
	if i := slices.Index(s.Sessions, session); len(heads) == 0 && i > 0 {
		heads = s.heads[s.Sessions[i-1]]
	}
	if len(heads) == 0 {
		return nil
	}
	return heads[0].Seen
}
