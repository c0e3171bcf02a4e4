package record_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

const cleanCard = "# A\n\n## Session 1: B\n\nGoal: C.\n\n### Steps\n\n- [ ] D\n\n### Checks\n\n- `make`\n"

type files map[string]string

// project returns a root that holds a config and the files.
func project(t *testing.T, contents files) *store.Root {
	t.Helper()
	dir := t.TempDir()
	put(t, dir, files{layout.ConfigFile: "format: 1\n"})
	put(t, dir, contents)
	root, err := store.Locate(dir)
	must(t, err)
	t.Cleanup(func() { must(t, root.Close()) })
	return root
}

func put(t *testing.T, dir string, contents files) {
	t.Helper()
	for name, content := range contents {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
}

func load(t *testing.T, contents files) *record.Tree {
	t.Helper()
	tree, err := record.Load(t.Context(), project(t, contents))
	must(t, err)
	return tree
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// wantProblem expects the tree's fault, at a line, with a cause and a remedy.
func wantProblem(t *testing.T, err error, line int, cause string) {
	t.Helper()
	problems := problem.From(err)
	if len(problems) == 0 || problems[0].Line != line || !strings.Contains(problems[0].Message, cause) || problems[0].Fix == "" {
		t.Errorf("got %v, want a problem on line %d that says %q", err, line, cause)
	}
}

// savedForms are the ways in which editors save one text.
var savedForms = map[string]func(string) string{
	"lf":               func(text string) string { return text },
	"crlf":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"cr":               func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"bom and crlf":     func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	"no last line end": func(text string) string { return strings.TrimSuffix(text, "\n") },
}
