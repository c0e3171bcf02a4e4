package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// roster returns every class of a project, in the order of the receipt.
func roster(config record.Config) []class {
	builtIn := []class{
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
	return slices.Concat(builtIn, projectClasses(config), []class{selfTestIntegrity()})
}

// Describe returns the declarations of a project's roster, in order.
func Describe(config record.Config) []projections.Class { return describe(roster(config)) }

func describe(roster []class) []projections.Class {
	classes := make([]projections.Class, len(roster))
	for i, c := range roster {
		classes[i] = projections.Class{Name: c.name, Summary: c.summary, Doc: c.doc, HarnessOnly: c.scope == harnessOnly}
	}
	return classes
}

// validate refuses a roster with a faulty declaration, before anything runs.
func validate(roster []class) error {
	var faults []error
	seen := make(map[string]class)
	for _, c := range roster {
		fault := c.fault()
		if first, repeated := seen[strings.ToLower(c.name)]; repeated {
			fault = "the name is taken; choose another"
			if first.own != nil && c.own == nil {
				c = first // blame the declaration that the user can change
			}
		}
		seen[strings.ToLower(c.name)] = c
		if fault != "" {
			path, line := c.source()
			faults = append(faults, fmt.Errorf("%s: class %s: %s", problem.Problem{Path: path, Line: line}.Place(), phrase.Quote(c.name), fault))
		}
	}
	return errors.Join(faults...)
}

func (c class) fault() string {
	breaksWord := func(r rune) bool { return r == ',' || unicode.IsSpace(r) || !unicode.IsPrint(r) }
	switch {
	case c.name == "" || strings.ContainsFunc(c.name, breaksWord):
		return "the name is not one word; write it as in no-todo"
	case c.summary == "":
		return "no summary declared"
	case c.scope != bothShapes && c.scope != harnessOnly:
		return fmt.Sprintf("unknown scope %q", c.scope)
	case c.run == nil:
		return "no run function declared"
	case len(c.selfTest.defects) == 0:
		return "no self-test declared"
	case c.own != nil:
		return plantFault(c.own)
	}
	return ""
}

func names(roster []class) []string {
	names := make([]string, len(roster))
	for i, c := range roster {
		names[i] = c.name
	}
	return names
}
