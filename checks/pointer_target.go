package checks

import (
	"context"
	"fmt"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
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
			{plant: hermetic.Files{record.PointerFile: "---\nsection: gone\n---\n"}, subject: record.PointerFile, says: `no section "gone"`},
			{plant: hermetic.Files{testCard: testSession + "Status: done\n"}, subject: record.PointerFile, says: "finished", ratchet: true},
		}},
	}
}

func runPointerTarget(_ context.Context, p *pass) error {
	pointer := p.tree.Pointer
	if !p.sound(pointer.Source) {
		return nil
	}
	at := func(key, message, fix string) record.Problem {
		return record.Problem{Path: pointer.Path, Line: pointer.Line(key), Message: message, Fix: fix}
	}
	const (
		otherSection = "name another section there, or delete the section and session lines"
		moveOn       = "run `coldstart close`, which moves the pointer on"
	)
	switch card, session := p.tree.Active(); {
	case pointer.Section == "":
		p.notef("no section is active")
	case card == nil:
		p.report(at("section", "there is no section "+record.Quote(pointer.Section)+p.guess(pointer.Section, sectionSlugs(p.tree)), otherSection))
	case !p.sound(card.Source):
	case session == nil && pointer.Session != 0:
		p.report(at("session", fmt.Sprintf("%s has no session %d", card.Path, pointer.Session), "correct the number, or delete the line to take the card's first open session"))
	case card.Finished():
		p.ratchet(at("section", "the section "+record.Quote(card.Slug)+" is finished", moveOn))
	case session == nil:
		p.notef("at %s, which has no session yet", card.Slug)
	case session.Status != record.StatusOpen:
		p.ratchet(at("session", fmt.Sprintf("session %d of %s is already %s", session.Number, card.Path, session.Status), moveOn))
	default:
		p.notef("at session %d of %s", session.Number, card.Slug)
	}
	if pointer.LastClose != "" && p.tree.File(pointer.LastClose) == nil {
		p.notef("the last close, %s, is not here", pointer.LastClose)
	}
	return nil
}

func sectionSlugs(tree *record.Tree) []string {
	slugs := make([]string, len(tree.Cards))
	for i, card := range tree.Cards {
		slugs[i] = card.Slug
	}
	return slugs
}
