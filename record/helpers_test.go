package record_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/recordtest"
)

const cleanCard = "# A\n\n## Session 1: B\n\nGoal: C.\n\n### Steps\n\n- [ ] D\n\n### Checks\n\n- `make`\n"

type files = recordtest.Files

var (
	project     = recordtest.Project
	must        = recordtest.Must
	wantProblem = recordtest.WantProblem
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	recordtest.Equal(t, got, want)
}

func load(t *testing.T, contents files) *record.Tree {
	t.Helper()
	tree, err := record.Load(t.Context(), project(t, contents))
	must(t, err)
	return tree
}

// savedForms are the ways in which editors save one text.
var savedForms = map[string]func(string) string{
	"lf":               func(text string) string { return text },
	"crlf":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"cr":               func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"bom and crlf":     func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	"no last line end": func(text string) string { return strings.TrimSuffix(text, "\n") },
}
