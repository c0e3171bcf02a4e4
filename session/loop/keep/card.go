package keep

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/textfile"
)

// Card returns the card by which a session is judged. That is the agent's own, with
// the session open, if it only adds to the planned one. Otherwise it is the planned
// one with the agent's ticks, and whole is false. The planned card must be well-formed.
func Card(slug string, session int, planned, edited []byte) (kept []byte, whole bool) {
	plan, _ := card.Parse(slug, planned)
	if reopened, err := card.SetStatus(slug, edited, session, plan.Session(session).Status); err == nil {
		if now, err := card.Parse(slug, reopened.Content); err == nil && onlyAdds(plan, now, session) {
			return reopened.Content, true
		}
	}
	now, _ := card.Parse(slug, edited) // a malformed card may still show its ticks
	if now == nil || now.Session(session) == nil {
		return planned, false
	}
	return withTicks(planned, plan.Session(session), now.Session(session)), false
}

func onlyAdds(plan, now *card.Card, active int) bool {
	if !slices.Equal(plan.Needs, now.Needs) || len(now.Sessions) < len(plan.Sessions) {
		return false
	}
	for i, was := range plan.Sessions {
		if now := now.Sessions[i]; !asksAsMuch(was, now) || was.Number != active && !isUntouched(was, now) {
			return false
		}
	}
	return areOpen(now.Sessions[len(plan.Sessions):])
}

func areOpen(sessions []*card.Session) bool {
	return !slices.ContainsFunc(sessions, func(session *card.Session) bool { return session.Status != card.StatusOpen })
}

// asksAsMuch lets an agent add steps, but no check: its own could supply the proof that the plan's do not give.
func asksAsMuch(was, now *card.Session) bool {
	before, after := was.Terms(), now.Terms()
	if !isWithin(before.Steps, after.Steps) {
		return false
	}
	after.Steps = before.Steps
	return before.Digest() == after.Digest() && was.Number == now.Number && was.Status == now.Status &&
		was.Retired == now.Retired && was.OneJob == now.OneJob
}

func isUntouched(was, now *card.Session) bool {
	return was.Terms().Digest() == now.Terms().Digest() &&
		slices.EqualFunc(was.Steps, now.Steps, func(a, b card.Step) bool { return a.Done == b.Done })
}

// isWithin reports whether whole has all of part, in the same order.
func isWithin(part, whole []string) bool {
	for _, text := range whole {
		if len(part) > 0 && part[0] == text {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// withTicks ticks each planned step that the agent has ticked under the same words.
func withTicks(planned []byte, was, now *card.Session) []byte {
	ticks := make(map[string]int)
	for _, step := range now.Steps {
		if step.Done {
			ticks[step.Text]++
		}
	}
	editor := textfile.NewEditor(planned)
	for _, step := range was.Steps {
		if ticks[step.Text]--; ticks[step.Text] >= 0 && !step.Done {
			line := editor.Line(step.Line)
			before, box, _ := strings.Cut(line, "[")
			if _, after, closed := strings.Cut(box, "]"); closed {
				editor.Set(step.Line, before+"[x]"+after)
			}
		}
	}
	return editor.Bytes()
}
