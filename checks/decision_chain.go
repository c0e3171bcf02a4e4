package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/problem"
)

func decisionChain() class {
	superseding := func(slug string) hermetic.Files {
		return hermetic.Files{testDecision: "---\ndate: 2027-01-02\nsupersedes: [" + slug + "]\n---\n# D\n"}
	}
	return class{
		name:    "decision-chain",
		summary: "Decisions supersede only decisions that exist, without a cycle",
		doc:     "A `supersedes` that dangles leaves the old decision standing. One that loops leaves none standing.",
		scope:   bothShapes,
		run:     runDecisionChain,
		selfTest: selfTest{
			clean: superseding(""),
			defects: []defect{
				{plant: superseding("gone"), subject: testDecision, says: "no such decision"},
				{plant: superseding("d"), subject: testDecision, says: "cycle"},
			},
		},
	}
}

func runDecisionChain(_ context.Context, p *pass) error {
	nodes := make([]node, len(p.tree.Decisions))
	for i, decision := range p.tree.Decisions {
		nodes[i] = node{slug: decision.Slug, place: problem.Problem{Path: decision.Path, Line: decision.SupersedesLine}}
		if p.sound(decision.Source) {
			nodes[i].edges = decision.Supersedes
		}
	}
	judgeGraph(p, nodes, "supersedes", "decision")
	return nil
}
