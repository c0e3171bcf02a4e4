// Package floors_test holds the packages to the table in docs/architecture.md.
package floors_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	module       = "github.com/coldstart/coldstart/"
	top          = "../../"
	printingFrom = 5
)

// A row is one line of the table. Rows of one floor may not import each other.
type row struct{ line, floor int }

// rows reads the table, so that the page cannot drift from what is enforced.
func rows(t *testing.T) map[string]row {
	t.Helper()
	page, err := os.ReadFile(top + "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	byName := make(map[string]row)
	for line, cells := range regexp.MustCompile(`(?m)^\| (\d) \| (.*?) \|`).FindAllStringSubmatch(string(page), -1) {
		for name := range strings.SplitSeq(cells[2], ", ") {
			byName[firstFolder(strings.Trim(name, "`"))] = row{line, int(cells[1][0] - '0')}
		}
	}
	return byName
}

func firstFolder(name string) string {
	first, _, _ := strings.Cut(name, "/")
	return first
}

// sources parses every Go file but the tests, whatever its build tags.
func sources(t *testing.T) map[string]*ast.File {
	t.Helper()
	files := make(map[string]*ast.File)
	err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && entry.Name() != "mage_output_file.go":
			files[name], err = parser.ParseFile(token.NewFileSet(), top+name, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func TestPackagesImportOnlyFromBelowOrTheirOwnRow(t *testing.T) {
	table := rows(t)
	for name, file := range sources(t) {
		from, listed := table[firstFolder(name)]
		if !listed {
			t.Errorf("%s is on no floor", name)
		}
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(path, module)
			if to := table[firstFolder(imported)]; ours && to != from && to.floor >= from.floor {
				t.Errorf("%s, on floor %d, imports %s from floor %d", name, from.floor, imported, to.floor)
			}
		}
	}
}

func TestOnlyTheTopFloorsPrint(t *testing.T) {
	table := rows(t)
	prints := regexp.MustCompile(`^(fmt\.Print.*|log\..*|os\.Std(out|err))$`)
	for name, file := range sources(t) {
		// A matrix child answers its parent, not a person.
		if table[firstFolder(name)].floor >= printingFrom || name == "hermetic/child.go" {
			continue
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if owner, ok := selector.X.(*ast.Ident); ok && prints.MatchString(owner.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s", name, owner.Name, selector.Sel.Name)
				}
			}
		}
	}
}
