package classes

import (
	"context"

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
		Summary: "The pointer names a section that exists",
		Doc: "The section that this checkout's pointer names must exist, or the next session has nowhere to resume. " +
			"A pointer that is absent, is another branch's, or names finished work is fine: the place is then derived.",
		Run: runPointerTarget,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant:   hermetic.Files{layout.PointerFile: "---\nsection: gone\n---\n"},
				Subject: layout.PointerFile, Says: `no section "gone"`,
			},
		}},
	}
}

func runPointerTarget(_ context.Context, p *checks.Pass) error {
	switch plan, session, known := active(p, func(found problem.Problem) { p.Report(found) }); {
	case !known:
	case session == nil:
		p.Notef("the pointer names no open session")
	default:
		p.Notef("at session %d of %s", session.Number, plan.Slug)
	}
	return nil
}

// active returns what the pointer names, either of which may be nil. If that
// cannot be known, the class fails; a section that does not exist is passed to dangling.
func active(p *checks.Pass, dangling func(problem.Problem)) (_ *card.Card, _ *card.Session, known bool) {
	pointer := p.Tree.Pointer
	plan, session := p.Tree.Active()
	switch {
	case !p.RequireValid(pointer.Source), plan != nil && !p.RequireValid(plan.Source):
	case plan == nil && pointer.Section != "" && pointer.AppliesTo(p.Tree.Root):
		suggestion := p.Suggest(pointer.Section, sectionSlugs(p.Tree))
		dangling(problem.Problem{
			Path: pointer.Path, Line: pointer.Line("section"),
			Message: "there is no section " + phrase.Quote(pointer.Section) + suggestion,
			Fix:     "switch with `coldstart start SECTION`, or delete the file",
		})
	default:
		known = true
	}
	return plan, session, known
}

func sectionSlugs(tree *record.Tree) []string {
	slugs := make([]string, len(tree.Cards))
	for i, card := range tree.Cards {
		slugs[i] = card.Slug
	}
	return slugs
}
