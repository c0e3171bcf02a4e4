package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
)

// workStatus reads a task's status. What it does not know is open, never done.
func workStatus(status string) card.Status {
	switch {
	case hasWord(status, "partial", "partially", "partly"):
	case beginsWith(status, "done", "complete", "completed", "closed", "finished", "resolved", "shipped", "released",
		"merged", "implemented"):
		return card.StatusDone
	case beginsWith(status, "wont", "wontdo", "wontfix", "cancelled", "canceled", "dropped", "abandoned", "rejected",
		"duplicate", "obsolete", "skipped", "superseded", "withdrawn"):
		return card.StatusDropped
	}
	return card.StatusOpen
}

func isOnHold(status string) bool {
	return beginsWith(status, "blocked", "deferred", "postponed", "paused", "parked", "icebox") ||
		beginsWith(status, "on") && hasWord(status, "hold")
}

func (s *source) statusBlocker(status string) string {
	return "its status in " + s.tool.name + " is " + phrase.Quote(status)
}

func saysInPart(text string) bool { return hasWord(text, "part", "parts", "partly", "partially") }

// statusWord maps the word that a decision's status begins with.
func statusWord(text string) record.DecisionStatus {
	switch {
	case beginsWith(text, "accepted", "approved", "adopted", "agreed", "decided", "active", "final", "implemented",
		"done", "amended"):
		return record.Accepted
	case beginsWith(text, "proposed", "draft", "pending", "open"):
		return record.Proposed
	case beginsWith(text, "rejected", "declined", "withdrawn", "abandoned"):
		return record.Rejected
	case beginsWith(text, "deprecated", "obsolete", "retired", "revoked", "reverted", "reversed"):
		return record.Deprecated
	case !beginsWith(text, "superseded", "superceded", "superseeded", "replaced"):
		return ""
	case saysInPart(text): // the rest of it stands
		return record.Accepted
	}
	return record.Superseded
}

var (
	arrow   = pattern(`→|⇒|[-=]+>`)
	isoDate = pattern(`\d{4}-\d\d-\d\d`)
	clause  = pattern(`[^,;.:|/()\[\]{}—–]+`)
	// laterStatus matches a clause that gives a status, and not one such as "rejected options" or "pending review".
	laterStatus = pattern(`(?i)^[^\pL]*(?:(?:and|but|then|later|now|since|status|was)\s+)*` +
		`(\pL+(?:[^\pL]*$|[^\pL]+(?:by|on|in|as|at|since|because|due|see)\b.*))`)
)

// decisionStatus reads the lines that give a decision's status, which may tell its whole history.
// What cannot be read is proposed, and so binds no one.
func decisionStatus(lines []string) (_ record.DecisionStatus, certain bool) {
	type event struct {
		status record.DecisionStatus
		date   string
	}
	var events []event
	for i, line := range lines {
		if steps := arrow().Split(line, -1); statusWord(steps[len(steps)-1]) != "" {
			line = steps[len(steps)-1]
		}
		var found []event
		for j, text := range clause().FindAllString(line, -1) {
			if later := laterStatus().FindStringSubmatch(text); later != nil {
				text = later[1]
			} else if i+j > 0 {
				continue
			}
			if status := statusWord(text); status != "" {
				found = append(found, event{status, isoDate().FindString(line)})
			}
		}
		if len(found) > 1 && strings.Contains(line, " | ") { // a template's choices
			return record.Proposed, false
		}
		events = append(events, found...)
	}
	if len(events) == 0 {
		if beginsWith(cmp.Or(lines...), "partly", "partially", "supersedes") { // some or all of it stands
			return record.Accepted, false
		}
		return record.Proposed, false
	}
	// Dates decide where each status has one. Otherwise a decision only moves on, from proposed to ended.
	dated := !slices.ContainsFunc(events, func(e event) bool { return e.date == "" })
	order := []record.DecisionStatus{
		record.Proposed, record.Accepted, record.Rejected, record.Deprecated, record.Superseded,
	}
	last := slices.MaxFunc(events, func(a, b event) int {
		if dated && a.date != b.date {
			return cmp.Compare(a.date, b.date)
		}
		return slices.Index(order, a.status) - slices.Index(order, b.status)
	})
	return last.status, !slices.ContainsFunc(events, func(e event) bool { return e.status != last.status })
}
