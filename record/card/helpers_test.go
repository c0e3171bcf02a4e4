package card_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/recordtest"
)

var (
	must        = recordtest.Must
	wantProblem = recordtest.WantProblem
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	recordtest.Equal(t, got, want)
}

// savedForms are the ways in which editors save one text.
var savedForms = map[string]func(string) string{
	"lf":               func(text string) string { return text },
	"crlf":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"cr":               func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"bom and crlf":     func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	"no last line end": func(text string) string { return strings.TrimSuffix(text, "\n") },
}
