package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func registryRows() checks.Class {
	return checks.Class{
		Name:    "registry-rows",
		Summary: "The registry's rows are well-formed and distinct",
		Doc: "Each row of registry.tsv is a pattern, a kind and a purpose, with tabs between them. The pattern is a " +
			"path or glob inside the project, and appears once. A row that matches no file is allowed.",
		Run: runRegistryRows,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant:   hermetic.Files{layout.RegistryFile: "a\tnote\tOne\na\tnote\tTwo\n"},
				Subject: layout.RegistryFile, Says: "already on line 1",
			},
			{Plant: hermetic.Files{layout.RegistryFile: ""}, Subject: layout.RegistryFile, Says: "no rows"},
		}},
	}
}

func runRegistryRows(_ context.Context, p *checks.Pass) error {
	registry := p.Tree.Registry
	p.Report(registry.Problems...)
	if len(registry.Rows)+len(registry.Problems) == 0 {
		p.Report(problem.Problem{
			Path: registry.Path, Message: "the registry has no rows",
			Fix: "restore it from git, or delete it and run `coldstart init`",
		})
	}
	p.NoteChecked(len(registry.Rows), "row")
	return nil
}
