package checks

import (
	"context"
	"sync"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func cardShape() class {
	return class{
		name:    "card-shape",
		summary: "Plan cards are well-formed",
		doc: "Each section has a PLAN.md with a title and distinctly numbered sessions. A stub is a note, not a finding.\n\n" +
			"A check that is neither one code span alone nor begins with words is ambiguous, and is never run. " +
			"In the active session that is a ratchet; in another open session, a note.",
		scope: bothShapes,
		run:   runCardShape,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{testCard: testSession + "## Session 1: Again\n"}, subject: testCard, says: "repeated"},
			{plant: hermetic.Files{testCard: testSession + "### Checks\n- `make` passes\n"}, subject: testCard, says: "ambiguous", ratchet: true},
		}},
	}
}

func runCardShape(_ context.Context, p *pass) error {
	_, active := p.tree.Active()
	// Only an ambiguous check makes the verdict depend on the pointer.
	activeIsKnown := sync.OnceValue(func() bool { return p.sound(p.tree.Pointer.Source) })
	var stubs []string
	for _, plan := range p.tree.Cards {
		if p.report(plan.Problems...); len(plan.Problems) > 0 {
			continue
		}
		if len(plan.Lacks()) > 0 {
			stubs = append(stubs, plan.Slug)
		}
		for _, session := range plan.Sessions {
			for _, check := range session.Checks {
				switch {
				case check.Kind != card.AmbiguousCheck || session.Status != card.StatusOpen || !activeIsKnown():
				case session != active:
					p.notef("%s:%d has an ambiguous check, to be rewritten before its session", plan.Path, check.Line)
				default:
					p.ratchet(problem.Problem{
						Path: plan.Path, Line: check.Line,
						Message: "the check " + phrase.Quote(check.Text) + " is ambiguous, so it will never be run",
						Fix:     "for a command, leave one code span alone in the list item; for a manual check, begin with words",
					})
				}
			}
		}
	}
	if len(stubs) > 0 {
		p.notef("%s: %s", phrase.Count(len(stubs), "stub"), phrase.List(stubs, 5))
	}
	p.judged(len(p.tree.Cards), "card")
	return nil
}
