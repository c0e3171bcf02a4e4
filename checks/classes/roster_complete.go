package classes

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func rosterComplete() checks.Class {
	declaring := func(name string) string {
		return "package classes\nfunc f() checks.Class { return checks.Class{Name: " + strconv.Quote(name) + "} }\n"
	}
	const lost = checks.SourceDir + "/lost.go"
	return checks.Class{
		Name:    "roster-complete",
		Summary: "Every class in the source is on the roster",
		Doc: "The roster is written by hand, so a class can be written and never run. This compares the " +
			"classes declared in " + checks.SourceDir + "/ with the roster of the program that is running, " +
			"which also shows up a stale binary.",
		HarnessOnly: true,
		Run:         runRosterComplete,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{
				layout.ConfigFile: harnessConfig, checks.SourceDir + "/listed.go": declaring("listed"),
			},
			Roster: []checks.Class{checks.Canary("listed")},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{lost: declaring("lost")}, Subject: lost, Says: "not on the roster"},
			},
		},
	}
}

func runRosterComplete(_ context.Context, p *checks.Pass) error {
	registered, declared := checks.Names(p.Roster), 0
	positions, files, err := parseGo(p, checks.SourceDir)
	if err != nil {
		return err
	}
	for _, file := range files {
		for _, c := range declaredClasses(positions, file) {
			if declared++; !slices.Contains(registered, c.name) {
				p.Report(problem.Problem{
					Path: c.Filename, Line: c.Line,
					Message: "the class " + c.name + " is not on the roster, so it never runs",
					Fix:     "add it to " + checks.SourceDir + "/roster.go, and build Coldstart again",
				})
			}
		}
	}
	if declared == 0 {
		p.Report(problem.Problem{
			Path: layout.ConfigFile, Message: "the shape is harness, and " + checks.SourceDir + "/ declares no class",
			Fix: "write `shape: mount`, unless this is Coldstart's own repository",
		})
	}
	p.NoteChecked(declared, "declaration")
	return nil
}

type declaration struct {
	name string
	token.Position
}

// declaredClasses finds each literal `checks.Class{Name: "…"}` in a Go file.
func declaredClasses(positions *token.FileSet, file *ast.File) []declaration {
	var found []declaration
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok || dottedName(literal.Type) != "checks.Class" {
			continue
		}
		for _, element := range literal.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok && dottedName(field.Key) == "Name" {
				if text, ok := field.Value.(*ast.BasicLit); ok {
					found = append(found,
						declaration{strings.Trim(text.Value, "\"`"), positions.PositionFor(text.Pos(), false)})
				}
			}
		}
	}
	return found
}

// dottedName spells a name such as a.B, and any other expression as "".
// go/types could, but it would slow each start of the program.
func dottedName(expression ast.Expr) string {
	switch name := expression.(type) {
	case *ast.Ident:
		return name.Name
	case *ast.SelectorExpr:
		return dottedName(name.X) + "." + name.Sel.Name
	}
	return ""
}
