package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/problem"
)

func decisionChain() checks.Class {
	superseding := func(slug string) hermetic.Files {
		return hermetic.Files{testDecision: "---\ndate: 2027-01-02\nsupersedes: [" + slug + "]\n---\n# D\n"}
	}
	return checks.Class{
		Name:    "decision-chain",
		Summary: "Decisions supersede only decisions that exist, without a cycle",
		Doc:     "A `supersedes` that dangles leaves the old decision standing. One that loops leaves none standing.",
		Run:     runDecisionChain,
		SelfTest: checks.SelfTest{
			Clean: superseding(""),
			Defects: []checks.Defect{
				{Plant: superseding("gone"), Subject: testDecision, Says: "no such decision"},
				{Plant: superseding("d"), Subject: testDecision, Says: "cycle"},
			},
		},
	}
}

func runDecisionChain(_ context.Context, p *checks.Pass) error {
	nodes := make([]node, len(p.Tree.Decisions))
	for i, decision := range p.Tree.Decisions {
		nodes[i] = node{slug: decision.Slug, place: problem.Problem{Path: decision.Path, Line: decision.SupersedesLine}}
		if p.RequireValid(decision.Source) {
			nodes[i].edges = decision.Supersedes
		}
	}
	judgeGraph(p, nodes, "supersedes", "decision")
	return nil
}
