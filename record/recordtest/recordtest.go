// Package recordtest holds what the tests of record and its sub-packages share.
package recordtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// Files gives the content of each path.
type Files map[string]string

// Project returns a root that holds a config and the files.
func Project(t *testing.T, contents Files) *store.Root {
	t.Helper()
	dir := t.TempDir()
	Put(t, dir, Files{layout.ConfigFile: "format: 1\n"})
	Put(t, dir, contents)
	root, err := store.Locate(dir)
	Must(t, err)
	t.Cleanup(func() { Must(t, root.Close()) })
	return root
}

// Put writes the files below dir.
func Put(tb testing.TB, dir string, contents Files) {
	tb.Helper()
	for name, content := range contents {
		Must(tb, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		Must(tb, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Equal reports how got differs from want.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// WantProblem expects the tree's fault, at a line, with a cause and a remedy.
func WantProblem(t *testing.T, err error, line int, cause string) {
	t.Helper()
	problems := problem.From(err)
	if len(problems) == 0 || problems[0].Line != line || !strings.Contains(problems[0].Message, cause) ||
		problems[0].Fix == "" {
		t.Errorf("got %v, want a problem on line %d that says %q", err, line, cause)
	}
}
