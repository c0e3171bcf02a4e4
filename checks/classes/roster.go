// Package classes holds what verification looks for: one file a class, and the
// roster that lists them. The package checks runs them.
package classes

import (
	"slices"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
)

// Roster returns every class of a project, in the order of the receipt.
func Roster(config record.Config) []checks.Class {
	builtIn := []checks.Class{
		registryRows(),
		fileClassified(),
		textEncoding(),
		conflictMarkers(),
		portableNames(),
		pointerShape(),
		pointerTarget(),
		cardShape(),
		cardPaths(),
		oneGoal(),
		doneEvidence(),
		sectionOrder(),
		decisionShape(),
		decisionChain(),
		noteShape(),
		links(),
		anchors(),
		mapPresent(),
		mapDrift(config),
		coreBudget(),
		dockShape(),
		rulesFire(),
		hostsWired(),
		libraryShape(),
		rosterComplete(),
		verbRefs(),
		referenceDrift(),
	}
	return slices.Concat(builtIn, projectClasses(config), []checks.Class{selfTestIntegrity()})
}
