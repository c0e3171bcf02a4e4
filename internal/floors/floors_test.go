package floors_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/coldstart/coldstart/"
	top    = "../../"
)

// entryOf returns the entry of the table that covers a package, and its floor.
// The entry is empty if none does.
func entryOf(pkg string) (entry string, floor int) {
	names := []string{pkg}
	for dir := pkg; dir != "."; dir = path.Dir(dir) {
		names = append(names, dir+"/...")
	}
	for _, name := range names {
		for floor, entries := range floors {
			if slices.Contains(entries, name) {
				return name, floor
			}
		}
	}
	return "", 0
}

func mayImport(importer, imported string) bool {
	from, fromFloor := entryOf(importer)
	to, toFloor := entryOf(imported)
	return from == to || toFloor < fromFloor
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
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") &&
			entry.Name() != "mage_output_file.go":
			files[name], err = parser.ParseFile(token.NewFileSet(), top+name, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func TestPackagesImportOnlyFromBelow(t *testing.T) {
	for name, file := range sources(t) {
		if entry, _ := entryOf(path.Dir(name)); entry == "" {
			t.Errorf("%s is on no floor; add its package to table_test.go", name)
			continue
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if ours && !mayImport(path.Dir(name), imported) {
				t.Errorf("%s imports %s, which is not on a lower floor", name, imported)
			}
		}
	}
}

func TestTheTableCoversSubPackages(t *testing.T) {
	for _, pair := range [][2]string{
		{"record", "record/store"},
		{"session/board", "session/history"},
		{"session", "session/proof/counts"},
		{"internal/cli", "importer"},
		{"importer", "internal/term"},
	} {
		if upper, lower := pair[0], pair[1]; !mayImport(upper, lower) || mayImport(lower, upper) {
			t.Errorf("%s does not lie above %s", upper, lower)
		}
	}
}

func TestOnlyTheTopFloorsPrint(t *testing.T) {
	_, printingFrom := entryOf(lowestPrinter)
	prints := regexp.MustCompile(`^(fmt\.Print.*|log\..*|os\.Std(out|err))$`)
	for name, file := range sources(t) {
		// A matrix child answers its parent, not a person.
		if _, floor := entryOf(path.Dir(name)); floor >= printingFrom || name == "hermetic/child.go" {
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
