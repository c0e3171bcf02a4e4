package checks

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

// sourceDir is where a harness root keeps this package.
const sourceDir = "checks"

func rosterComplete() class {
	declaring := func(name string) string {
		return "package checks\nfunc f() class { return class{name: " + strconv.Quote(name) + "} }\n"
	}
	return class{
		name:    "roster-complete",
		summary: "Every class in the source is on the roster",
		doc: "The roster is written by hand, so a class can be written and never run. This compares the classes declared " +
			"in " + sourceDir + "/ with the roster of the program that is running, which also shows up a stale binary.",
		scope: harnessOnly,
		run:   runRosterComplete,
		selfTest: selfTest{
			clean:   hermetic.Files{layout.ConfigFile: harnessConfig, "checks/listed.go": declaring("listed")},
			roster:  []class{canary("listed")},
			defects: []defect{{plant: hermetic.Files{"checks/lost.go": declaring("lost")}, subject: "checks/lost.go", says: "not on the roster"}},
		},
	}
}

func runRosterComplete(_ context.Context, p *pass) error {
	registered, declared := names(p.roster), 0
	positions, files, err := p.parseGo(sourceDir)
	if err != nil {
		return err
	}
	for _, file := range files {
		for _, c := range declaredClasses(positions, file) {
			if declared++; !slices.Contains(registered, c.name) {
				p.report(problem.Problem{
					Path: c.Filename, Line: c.Line, Message: "the class " + c.name + " is not on the roster, so it never runs",
					Fix: "add it to " + sourceDir + "/roster.go, and build Coldstart again",
				})
			}
		}
	}
	if declared == 0 {
		p.report(problem.Problem{
			Path: layout.ConfigFile, Message: "the shape is harness, and " + sourceDir + "/ declares no class",
			Fix: "write `shape: mount`, unless this is Coldstart's own repository",
		})
	}
	p.judged(declared, "declaration")
	return nil
}

type declaration struct {
	name string
	token.Position
}

// declaredClasses finds each literal `class{name: "…"}` in a Go file.
func declaredClasses(positions *token.FileSet, file *ast.File) []declaration {
	var found []declaration
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok || !isIdent(literal.Type, "class") {
			continue
		}
		for _, element := range literal.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok && isIdent(field.Key, "name") {
				if text, ok := field.Value.(*ast.BasicLit); ok {
					found = append(found, declaration{strings.Trim(text.Value, "\"`"), positions.PositionFor(text.Pos(), false)})
				}
			}
		}
	}
	return found
}

func isIdent(expr ast.Expr, name string) bool {
	ident, ok := expr.(*ast.Ident)
	return ok && ident.Name == name
}
