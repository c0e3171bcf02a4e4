package checks

import (
	"context"
	"fmt"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func pointerTarget() class {
	return class{
		name:    "pointer-target",
		summary: "The pointer names work that exists and is open",
		doc: "The section and session that the pointer names must exist, or the next session has nowhere to resume. " +
			"A pointer left on finished work is a ratchet. A pointer with no section is fine.",
		scope: bothShapes,
		run:   runPointerTarget,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{layout.PointerFile: "---\nsection: gone\n---\n"}, subject: layout.PointerFile, says: `no section "gone"`},
			{plant: hermetic.Files{testCard: testSession + "Status: done\n"}, subject: layout.PointerFile, says: "finished", ratchet: true},
		}},
	}
}

func runPointerTarget(_ context.Context, p *pass) error {
	pointer := p.tree.Pointer
	plan, session, known := p.active(func(problem problem.Problem) { p.report(problem) })
	if !known {
		return nil
	}
	const moveOn = "run `coldstart close`, which moves the pointer on"
	switch {
	case plan == nil:
		p.notef("no section is active")
	case plan.Finished():
		p.ratchet(p.atPointer("section", "the section "+phrase.Quote(plan.Slug)+" is finished", moveOn))
	case session == nil:
		p.notef("at %s, which has no session yet", plan.Slug)
	case session.Status != card.StatusOpen:
		p.ratchet(p.atPointer("session", fmt.Sprintf("session %d of %s is already %s", session.Number, plan.Path, session.Status), moveOn))
	default:
		p.notef("at session %d of %s", session.Number, plan.Slug)
	}
	if pointer.LastClose != "" && p.tree.File(pointer.LastClose) == nil {
		p.notef("the last close, %s, is not here", pointer.LastClose)
	}
	return nil
}

// active returns what the pointer names, either of which may be nil. If that
// cannot be known the class fails: through dangling, when it does not exist.
func (p *pass) active(dangling func(problem.Problem)) (_ *card.Card, _ *card.Session, known bool) {
	pointer := p.tree.Pointer
	card, session := p.tree.Active()
	switch {
	case !p.sound(pointer.Source), card != nil && !p.sound(card.Source):
	case card == nil && pointer.Section != "":
		dangling(p.atPointer("section", "there is no section "+phrase.Quote(pointer.Section)+p.guess(pointer.Section, sectionSlugs(p.tree)),
			"name another section there, or delete the section and session lines"))
	case card != nil && session == nil && pointer.Session != 0:
		dangling(p.atPointer("session", fmt.Sprintf("%s has no session %d", card.Path, pointer.Session),
			"correct the number, or delete the line to take the card's first open session"))
	default:
		known = true
	}
	return card, session, known
}

func (p *pass) atPointer(key, message, fix string) problem.Problem {
	return problem.Problem{Path: p.tree.Pointer.Path, Line: p.tree.Pointer.Line(key), Message: message, Fix: fix}
}

func sectionSlugs(tree *record.Tree) []string {
	slugs := make([]string, len(tree.Cards))
	for i, card := range tree.Cards {
		slugs[i] = card.Slug
	}
	return slugs
}
