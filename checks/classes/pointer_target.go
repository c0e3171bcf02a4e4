package classes

import (
	"context"
	"fmt"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func pointerTarget() checks.Class {
	return checks.Class{
		Name:    "pointer-target",
		Summary: "The pointer names work that exists and is open",
		Doc: "The section and session that the pointer names must exist, or the next session has nowhere to resume. " +
			"A pointer left on finished work is a ratchet. A pointer with no section is fine.",
		Run: runPointerTarget,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{Plant: hermetic.Files{layout.PointerFile: "---\nsection: gone\n---\n"}, Subject: layout.PointerFile, Says: `no section "gone"`},
			{Plant: hermetic.Files{testCard: testSession + "Status: done\n"}, Subject: layout.PointerFile, Says: "finished", Ratchet: true},
		}},
	}
}

func runPointerTarget(_ context.Context, p *checks.Pass) error {
	pointer := p.Tree.Pointer
	plan, session, known := active(p, func(problem problem.Problem) { p.Report(problem) })
	if !known {
		return nil
	}
	const moveOn = "run `coldstart close`, which moves the pointer on"
	switch {
	case plan == nil:
		p.Notef("no section is active")
	case plan.Finished():
		p.Ratchet(atPointer(p, "section", "the section "+phrase.Quote(plan.Slug)+" is finished", moveOn))
	case session == nil:
		p.Notef("at %s, which has no session yet", plan.Slug)
	case session.Status != card.StatusOpen:
		p.Ratchet(atPointer(p, "session", fmt.Sprintf("session %d of %s is already %s", session.Number, plan.Path, session.Status), moveOn))
	default:
		p.Notef("at session %d of %s", session.Number, plan.Slug)
	}
	if pointer.LastClose != "" && p.Tree.File(pointer.LastClose) == nil {
		p.Notef("the last close, %s, is not here", pointer.LastClose)
	}
	return nil
}

// active returns what the pointer names, either of which may be nil. If that
// cannot be known the class fails: through dangling, when it does not exist.
func active(p *checks.Pass, dangling func(problem.Problem)) (_ *card.Card, _ *card.Session, known bool) {
	pointer := p.Tree.Pointer
	card, session := p.Tree.Active()
	switch {
	case !p.Sound(pointer.Source), card != nil && !p.Sound(card.Source):
	case card == nil && pointer.Section != "":
		dangling(atPointer(p, "section", "there is no section "+phrase.Quote(pointer.Section)+p.Guess(pointer.Section, sectionSlugs(p.Tree)),
			"name another section there, or delete the section and session lines"))
	case card != nil && session == nil && pointer.Session != 0:
		dangling(atPointer(p, "session", fmt.Sprintf("%s has no session %d", card.Path, pointer.Session),
			"correct the number, or delete the line to take the card's first open session"))
	default:
		known = true
	}
	return card, session, known
}

func atPointer(p *checks.Pass, key, message, fix string) problem.Problem {
	return problem.Problem{Path: p.Tree.Pointer.Path, Line: p.Tree.Pointer.Line(key), Message: message, Fix: fix}
}

func sectionSlugs(tree *record.Tree) []string {
	slugs := make([]string, len(tree.Cards))
	for i, card := range tree.Cards {
		slugs[i] = card.Slug
	}
	return slugs
}
