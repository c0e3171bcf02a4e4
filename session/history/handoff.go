package history

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
)

// A handoff may hold several next actions, with one of these between them.
const (
	otherBranch = "; from the other branch: "
	also        = "; also: "
)

func actions(handoff record.Handoff) []string {
	return lists.Trimmed(strings.Split(strings.ReplaceAll(handoff.Next, also, otherBranch), otherBranch))
}

// Join adds the words of another handoff, so that neither is lost.
func Join(handoff, other record.Handoff) record.Handoff {
	added := lists.Missing(actions(handoff), actions(other))
	handoff.Next = strings.Join(lists.Trimmed(append([]string{handoff.Next}, added...)), also)
	handoff.Blockers = lists.Union(handoff.Blockers, other.Blockers)
	handoff.Reading = lists.Union(handoff.Reading, other.Reading)
	return handoff
}

// Without returns a handoff less the words that another has too.
func Without(handoff, other record.Handoff) record.Handoff {
	handoff.Next = strings.Join(lists.Missing(actions(other), actions(handoff)), also)
	handoff.Blockers = lists.Missing(other.Blockers, handoff.Blockers)
	handoff.Reading = lists.Missing(other.Reading, handoff.Reading)
	return handoff
}

// Handoff returns what was left for a session. After a merge it holds the words
// of every head, but not those that one only kept and another has since taken back.
func (s *Section) Handoff(session *card.Session) record.Handoff {
	ends := func(head *record.Close) bool { return head.Outcome.Ends() }
	heads := slices.DeleteFunc(slices.Clone(s.heads[session]), ends)
	handoff := record.Handoff{
		Section:  s.Slug,
		Blockers: s.merge(heads, func(h record.Handoff) []string { return h.Blockers }),
		Reading:  s.merge(heads, func(h record.Handoff) []string { return h.Reading }),
	}
	if len(heads) == 1 {
		handoff.Next = strings.TrimSpace(heads[0].Handoff.Next)
	} else {
		handoff.Next = strings.Join(s.merge(heads, actions), otherBranch)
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
		var ticked, open bool
		for _, step := range session.Steps {
			if step.Text == action {
				ticked, open = ticked || step.Done, open || !step.Done
			}
		}
		return action == first || ticked && !open
	}), otherBranch)
	return handoff
}

// merge gathers one part of the heads' handoffs, as a three-way merge would.
func (s *Section) merge(heads []*record.Close, part func(record.Handoff) []string) []string {
	if len(heads) == 1 {
		return lists.Union(part(heads[0].Handoff), nil)
	}
	above := make(map[*record.Close]map[string]bool)
	for _, head := range heads {
		above[head] = s.byName.ancestors(head)
	}
	var joined []string
	for _, head := range heads {
		for _, item := range part(head.Handoff) {
			says := func(entry *record.Close) bool { return slices.Contains(part(entry.Handoff), item) }
			takenBack := slices.ContainsFunc(heads, func(other *record.Close) bool {
				return !says(other) && !above[head][other.Name()] && s.byName.keptFrom(head, above[other], says)
			})
			if !takenBack {
				joined = append(joined, item)
			}
		}
	}
	return lists.Union(joined, nil)
}

// keptFrom reports whether entry says something only because one of the earlier records did.
func (l lineage) keptFrom(entry *record.Close, earlier map[string]bool, says func(*record.Close) bool) bool {
	seen := make(map[string]bool)
	for rest := slices.Clone(entry.Parents); len(rest) > 0; rest = rest[1:] {
		if parent := l[rest[0]]; parent != nil && !seen[rest[0]] && says(parent) {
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
