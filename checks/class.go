package checks

import (
	"context"
	"strings"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

// A Class is one kind of defect, and the means of finding it. Each is declared
// by a function, so that nothing is built until verification needs it.
type Class struct {
	Name    string
	Summary string // one line, without a full stop
	Doc     string // what it catches, why, and what it leaves alone

	HarnessOnly bool // a mount skips the class

	// Run reports defects through the pass. It returns an error only when it
	// could not judge.
	Run      func(context.Context, *Pass) error
	SelfTest SelfTest

	// Commands says that Run may start the project's commands. Such classes
	// take turns, since commands share a working tree, and set their own timeouts.
	Commands bool
	Own      *record.ProjectClass // the declaration, for one of the project's classes
}

// SourceDir is where a harness root keeps the built-in classes.
const SourceDir = "checks/classes"

// Source returns the file that declares a class, and the line if it is known.
func (c Class) Source() (path string, line int) {
	if c.Own != nil {
		return layout.ConfigFile, c.Own.Line
	}
	return SourceDir + "/" + strings.ReplaceAll(c.Name, "-", "_") + ".go", 0
}

// A Roster returns every class of a project, in the order of the receipt.
type Roster func(record.Config) []Class

// Describe returns the declarations of classes, for help and reference pages.
func Describe(roster []Class) []projections.Class {
	classes := make([]projections.Class, len(roster))
	for i, c := range roster {
		classes[i] = projections.Class{Name: c.Name, Summary: c.Summary, Doc: c.Doc, HarnessOnly: c.HarnessOnly}
	}
	return classes
}

// Names returns the names of classes, in order.
func Names(roster []Class) []string {
	names := make([]string, len(roster))
	for i, c := range roster {
		names[i] = c.Name
	}
	return names
}

// A CommandError is the failure of a project's command to give a verdict.
type CommandError struct {
	Err    error
	Output string // the end of what it printed
}

func (e *CommandError) Error() string { return e.Err.Error() }
func (e *CommandError) Unwrap() error { return e.Err }
