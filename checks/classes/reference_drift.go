package classes

import (
	"context"
	"errors"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
)

// errNoVerbs keeps a caller's omission from reading as a fault of the tree.
var errNoVerbs = errors.New("the caller did not say which verbs exist")

func referenceDrift() checks.Class {
	options, before := checks.Options{Verbs: []projections.Verb{{Name: "look"}}}, []checks.Class{checks.Canary("old")}
	pages := projections.Reference(projections.Catalogue{Classes: checks.Describe(before), Verbs: options.Verbs})
	return checks.Class{
		Name:    "reference-drift",
		Summary: "The reference pages match the classes and verbs",
		Doc: "The pages under docs/reference/ are generated from the declarations in the program that is running. " +
			"A missing or stale page is shown with a unified diff.",
		HarnessOnly: true,
		Run:         runReferenceDrift,
		SelfTest: checks.SelfTest{
			Options:   options,
			Roster:    before,
			Generated: func(*record.Tree) []projections.File { return pages },
			Defects: []checks.Defect{
				{Roster: []checks.Class{checks.Canary("new")}, Subject: pages[0].Path, Says: "differs"},
			},
		},
	}
}

func runReferenceDrift(_ context.Context, p *checks.Pass) error {
	if len(p.Verbs) == 0 {
		return errNoVerbs
	}
	return compareGenerated(p, projections.Reference(projections.Catalogue{
		Classes: checks.Describe(p.Roster), Verbs: p.Verbs, Flags: p.Flags,
	}))
}
