package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/problem"
)

func sectionOrder() class {
	return class{
		name:    "section-order",
		summary: "Sections need only sections that exist, without a cycle",
		doc:     "A section that needs an unknown one, or that needs itself by any route, can never become ready.",
		scope:   bothShapes,
		run:     runSectionOrder,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{testCard: "---\nneeds: [gone]\n---\n# A\n"}, subject: testCard, says: "no such section"},
			{plant: hermetic.Files{testCard: "---\nneeds: [a]\n---\n# A\n"}, subject: testCard, says: "cycle"},
		}},
	}
}

func runSectionOrder(_ context.Context, p *pass) error {
	nodes := make([]node, len(p.tree.Cards))
	for i, card := range p.tree.Cards {
		nodes[i] = node{slug: card.Slug, place: problem.Problem{Path: card.Path, Line: card.NeedsLine}}
		if p.sound(card.Source) {
			nodes[i].edges = card.Needs
		}
	}
	judgeGraph(p, nodes, "needs", "section")
	return nil
}
