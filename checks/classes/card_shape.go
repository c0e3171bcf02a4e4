package classes

import (
	"context"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
)

func cardShape() checks.Class {
	return checks.Class{
		Name:    "card-shape",
		Summary: "Plan cards are well-formed",
		Doc: "Each section has a PLAN.md with a title and distinctly numbered sessions. A stub is a note, not a " +
			"finding.\n\n" +
			"A check that is neither one code span alone nor begins with words is ambiguous, and is never run. In " +
			"the active session that is a ratchet; in another open session, a note. So is other text that may be " +
			"meant to hold up the close, and would not.",
		Run: runCardShape,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant: hermetic.Files{testCard: testSession + "## Session 1: Again\n"}, Subject: testCard,
				Says: "repeated",
			},
			{
				Plant: hermetic.Files{testCard: testSession + "### Checks\n- `make` passes\n"}, Subject: testCard,
				Says: "ambiguous", Ratchet: true,
			},
		}},
	}
}

func runCardShape(_ context.Context, p *checks.Pass) error {
	_, active := p.Tree.Active()
	// Only unclear text makes the verdict depend on the pointer.
	activeIsKnown := sync.OnceValue(func() bool { return p.RequireValid(p.Tree.Pointer.Source) })
	var stubs []string
	for _, plan := range p.Tree.Cards {
		if p.Report(plan.Problems...); len(plan.Problems) > 0 {
			continue
		}
		if len(plan.Lacks()) > 0 {
			stubs = append(stubs, plan.Slug)
		}
		for _, session := range plan.Sessions {
			if session.Status != card.StatusOpen {
				continue
			}
			for _, unclear := range session.Unclear() {
				switch unclear.Path = plan.Path; {
				case !activeIsKnown():
				case session == active:
					p.Ratchet(unclear)
				default:
					p.Notef("%s must be mended before its session: %s", unclear.Place(), unclear.Message)
				}
			}
		}
	}
	if len(stubs) > 0 {
		p.Notef("%s: %s", phrase.Count(len(stubs), "stub"), phrase.List(stubs, 5))
	}
	p.NoteChecked(len(p.Tree.Cards), "card")
	return nil
}
