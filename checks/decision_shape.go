package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

const testDecision = layout.DecisionsDir + "/d.md"

func decisionShape() class {
	return class{
		name:    "decision-shape",
		summary: "Decisions are well-formed",
		doc: "A decision has front matter with an unambiguous date, and a title. Its status must be a known one, " +
			"and its paths must be valid globs inside the project.",
		scope: bothShapes,
		run:   runDecisionShape,
		selfTest: selfTest{
			clean:   hermetic.Files{testDecision: "---\ndate: 2027-01-02\n---\n# D\n"},
			defects: []defect{{plant: hermetic.Files{testDecision: "---\ndate: someday\n---\n# D\n"}, subject: testDecision, says: "someday"}},
		},
	}
}

func runDecisionShape(_ context.Context, p *pass) error {
	for _, decision := range p.tree.Decisions {
		p.report(decision.Problems...)
	}
	p.judged(len(p.tree.Decisions), "decision")
	return nil
}
