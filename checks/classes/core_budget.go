package classes

import (
	"context"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func coreBudget() checks.Class {
	return checks.Class{
		Name:    "core-budget",
		Summary: "What agents always load fits the budget",
		Doc: "The block made from `CORE.md`, and the name and description of each docked capability, are in every " +
			"conversation. Together they may take `budget` bytes. The project's own instructions are neither counted " +
			"nor judged.",
		Run: runCoreBudget,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{
				layout.ConfigFile: "format: 1\nbudget: 200\n", "AGENTS.md": strings.Repeat("Mine. ", 100),
			},
			Defects: []checks.Defect{
				{
					Plant: hermetic.Files{layout.CoreFile: strings.Repeat("x", 200)}, Subject: layout.CoreFile,
					Says: "over the budget",
				},
				{
					Plant: hermetic.Files{testSkill: skillText("a", strings.Repeat("x", 200))}, Subject: testSkill,
					Says: "over the budget",
				},
			},
		},
	}
}

func runCoreBudget(_ context.Context, p *checks.Pass) error {
	loaded, err := projections.AlwaysLoaded(p.Tree)
	for _, cause := range problem.From(err) {
		p.CannotJudge(cause)
	}
	p.Report(loaded.Excess()...)
	p.Notef("%s of %s are always loaded", phrase.Number(loaded.Bytes), phrase.Count(loaded.Budget, "byte"))
	return nil
}
