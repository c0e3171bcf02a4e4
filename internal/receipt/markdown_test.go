package receipt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/receipt"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/audit"
)

// audited is a report with a user's text in every place that can hold one.
func audited(text string) audit.Report {
	finding := checks.Finding{
		Severity: checks.Error,
		Problem:  problem.Problem{Path: text, Line: 3, Message: text, Fix: text, Detail: text},
	}
	warning := checks.Finding{Severity: checks.Warning, Problem: problem.Problem{Path: text, Message: text}}
	return audit.Report{
		Receipt: checks.Receipt{
			Runner: "v0.2.0", Tree: "9f2c1ab", Env: "linux/amd64", Shape: "mount", Exit: 1,
			Classes: []checks.Result{{
				Name: "audit-checks", Status: checks.Failed, Notes: []string{text},
				Findings: []checks.Finding{finding, warning},
			}},
		},
		Since: text, Base: "0123456789", Commands: 1,
		Sessions: []*audit.Session{{
			Section: text, Number: 1, Goal: text, Verdict: audit.Fails,
			Exceptions: []record.Exception{{Kind: record.Widened}},
			Checks:     []audit.Check{{CommandResult: record.CommandResult{Run: text}, Failure: text}},
		}},
	}
}

func writeAudit(t fataler, format string, r audit.Report) string {
	var b strings.Builder
	if err := receipt.WriteAudit(&b, format, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestWriteAudit_MatchesTheGoldenFiles(t *testing.T) {
	for _, format := range []string{"markdown", "json"} {
		matchGolden(t, "testdata/audit."+format, writeAudit(t, format, audited("a | <b> `c` @all #1")))
	}
}

// structure lists the kinds of node in a page, apart from text and code spans.
func structure(page string) []string {
	var kinds []string
	_ = ast.Walk(parser.New().Parse([]byte(page)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if kind := node.Kind(); entering && kind != ast.KindText && kind != ast.KindCodeSpan {
			kinds = append(kinds, kind.String())
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

func TestWriteAudit_KeepsAnyTextOutOfTheMarkup(t *testing.T) {
	plain := writeAudit(t, "markdown", audited("x"))
	bars := func(page string) int {
		_, table, _ := strings.Cut(page, "\n### Sessions")
		table, _, _ = strings.Cut(table, "\n### Notes")
		return strings.Count(table, "|") - strings.Count(table, `\|`)
	}
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\r", "\x1b", " ", "`", "```", "|", "\\", "*", "_",
		"<b>", "[a](b)", "![a](b)", "# ", "@a", "https://a.b", "<!--",
	}))
	rapid.Check(t, func(t *rapid.T) {
		page := writeAudit(t, "markdown", audited(strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "")+"x"))
		if !slices.Equal(structure(page), structure(plain)) || bars(page) != bars(plain) ||
			strings.ContainsAny(page, "\r\x1b") {
			t.Errorf("the text changed the page:\n%s", page)
		}
	})
}

func TestWriteAudit_FitsAComment(t *testing.T) {
	r := audited(strings.Repeat("<*>\n", 2000))
	r.Classes, r.Sessions = slices.Repeat(r.Classes, 500), slices.Repeat(r.Sessions, 500)
	r.Error = r.Since
	page := writeAudit(t, "markdown", r)
	if len(page) > 65_536 || strings.Count(page, "the json format lists them all") != 4 {
		t.Errorf("the page has %d bytes, or does not say what it left out", len(page))
	}
}
