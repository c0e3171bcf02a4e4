package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/problem"
)

func sectionOrder() checks.Class {
	return checks.Class{
		Name:    "section-order",
		Summary: "Sections need only sections that exist, without a cycle",
		Doc:     "A section that needs an unknown one, or that needs itself by any route, can never become ready.",
		Run:     runSectionOrder,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant: hermetic.Files{testCard: "---\nneeds: [gone]\n---\n# A\n"}, Subject: testCard,
				Says: "no such section",
			},
			{Plant: hermetic.Files{testCard: "---\nneeds: [a]\n---\n# A\n"}, Subject: testCard, Says: "cycle"},
		}},
	}
}

func runSectionOrder(_ context.Context, p *checks.Pass) error {
	nodes := make([]node, len(p.Tree.Cards))
	for i, card := range p.Tree.Cards {
		nodes[i] = node{slug: card.Slug, place: problem.Problem{Path: card.Path, Line: card.NeedsLine}}
		if p.RequireValid(card.Source) {
			nodes[i].edges = card.Needs
		}
	}
	judgeGraph(p, nodes, "needs", "section")
	return nil
}
