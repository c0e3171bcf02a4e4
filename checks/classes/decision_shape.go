package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

const testDecision = layout.DecisionsDir + "/d.md"

func decisionShape() checks.Class {
	return checks.Class{
		Name:    "decision-shape",
		Summary: "Decisions are well-formed",
		Doc: "A decision has front matter with an unambiguous date, and a title. Its status must be a known one, " +
			"and its paths must be valid globs inside the project.",
		Run: runDecisionShape,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{testDecision: "---\ndate: 2027-01-02\n---\n# D\n"},
			Defects: []checks.Defect{
				{
					Plant: hermetic.Files{testDecision: "---\ndate: someday\n---\n# D\n"}, Subject: testDecision,
					Says: "someday",
				},
			},
		},
	}
}

func runDecisionShape(_ context.Context, p *checks.Pass) error {
	for _, decision := range p.Tree.Decisions {
		p.Report(decision.Problems...)
	}
	p.NoteChecked(len(p.Tree.Decisions), "decision")
	return nil
}
