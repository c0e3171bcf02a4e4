package checks

import (
	"context"
	"errors"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
)

// errNoVerbs keeps a caller's omission from reading as a fault of the tree.
var errNoVerbs = errors.New("the caller did not say which verbs exist")

func referenceDrift() class {
	options, before := Options{Verbs: []projections.Verb{{Name: "look"}}}, []class{canary("old")}
	pages := projections.Reference(projections.Catalogue{Classes: describe(before), Verbs: options.Verbs})
	return class{
		name:    "reference-drift",
		summary: "The reference pages match the classes and verbs",
		doc: "The pages under docs/reference/ are generated from the declarations in the program that is running. " +
			"A missing or stale page is shown with a unified diff.",
		scope: harnessOnly,
		run:   runReferenceDrift,
		selfTest: selfTest{
			options:   options,
			roster:    before,
			generated: func(*record.Tree) []projections.File { return pages },
			defects:   []defect{{roster: []class{canary("new")}, subject: pages[0].Path, says: "differs"}},
		},
	}
}

func runReferenceDrift(_ context.Context, p *pass) error {
	if len(p.Verbs) == 0 {
		return errNoVerbs
	}
	return compareGenerated(p, projections.Reference(projections.Catalogue{Classes: describe(p.roster), Verbs: p.Verbs, Flags: p.Flags}))
}
