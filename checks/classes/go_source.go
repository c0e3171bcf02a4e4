package classes

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// parseGo parses the Go files of one folder, tests aside, and fails the class on
// any that it cannot. Go is the one kind of file that a class reads for itself:
// to the record it is only text.
func parseGo(p *checks.Pass, folder string) (*token.FileSet, []*ast.File, error) {
	positions := token.NewFileSet()
	var files []*ast.File
	for _, file := range p.Tree.Files {
		if path.Dir(file.Path) != folder || path.Ext(file.Path) != ".go" || strings.HasSuffix(file.Path, "_test.go") {
			continue
		}
		parsed, err := parseGoFile(positions, p.Tree.Root, file.Path)
		switch problems := problem.From(err); {
		case problems != nil:
			p.CannotJudge(problems[0])
		case err != nil:
			return nil, nil, err
		default:
			files = append(files, parsed)
		}
	}
	return positions, files, nil
}

func parseGoFile(positions *token.FileSet, root *store.Root, name string) (*ast.File, error) {
	source, err := root.Read(name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, problem.Refuse(name, list[0].Pos.Line, "the Go does not parse: "+list[0].Msg, "mend the syntax")
	}
	return file, err
}
