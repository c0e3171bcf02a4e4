package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func registryRows() class {
	return class{
		name:    "registry-rows",
		summary: "The registry's rows are well-formed and distinct",
		doc: "Each row of registry.tsv is a pattern, a kind and a purpose, with tabs between them. " +
			"The pattern is a path or glob inside the project, and appears once. A row that matches no file is allowed.",
		scope: bothShapes,
		run:   runRegistryRows,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{layout.RegistryFile: "a\tnote\tOne\na\tnote\tTwo\n"}, subject: layout.RegistryFile, says: "already on line 1"},
			{plant: hermetic.Files{layout.RegistryFile: ""}, subject: layout.RegistryFile, says: "no rows"},
		}},
	}
}

func runRegistryRows(_ context.Context, p *pass) error {
	registry := p.tree.Registry
	p.report(registry.Problems...)
	if len(registry.Rows)+len(registry.Problems) == 0 {
		p.report(problem.Problem{Path: registry.Path, Message: "the registry has no rows", Fix: "restore it from git, or delete it and run `coldstart init`"})
	}
	p.judged(len(registry.Rows), "row")
	return nil
}
