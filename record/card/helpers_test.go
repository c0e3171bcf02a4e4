package card_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/record/problem"
)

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
