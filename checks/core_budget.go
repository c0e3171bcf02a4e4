package checks

import (
	"context"
	"strings"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func coreBudget() class {
	return class{
		name:    "core-budget",
		summary: "What agents always load fits the budget",
		doc: "The block made from `CORE.md`, and the name and description of each docked capability, are in every conversation. " +
			"Together they may take `budget` bytes. The project's own instructions are neither counted nor judged.",
		scope: bothShapes,
		run:   runCoreBudget,
		selfTest: selfTest{
			clean: hermetic.Files{layout.ConfigFile: "format: 1\nbudget: 200\n", "AGENTS.md": strings.Repeat("Mine. ", 100)},
			defects: []defect{
				{plant: hermetic.Files{layout.CoreFile: strings.Repeat("x", 200)}, subject: layout.CoreFile, says: "over the budget"},
				{plant: hermetic.Files{testSkill: skillText("a", strings.Repeat("x", 200))}, subject: testSkill, says: "over the budget"},
			},
		},
	}
}

func runCoreBudget(_ context.Context, p *pass) error {
	loaded, err := projections.AlwaysLoaded(p.tree)
	for _, cause := range problem.From(err) {
		p.unjudged(cause)
	}
	p.report(loaded.Excess()...)
	p.notef("%s of %s are always loaded", phrase.Number(loaded.Bytes), phrase.Count(loaded.Budget, "byte"))
	return nil
}
