package receipt_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/receipt"
	"github.com/coldstart/coldstart/record/problem"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// mixed has every status, a root below the git top level, and text that each
// format must escape.
func mixed() checks.Receipt {
	return checks.Receipt{
		Runner: "v0.1.0", Tree: "9f2c1ab+dirty", Env: "linux/amd64 go1.26.8", Shape: "mount", Prefix: "apps/api",
		Only: []string{"links", "one-goal", "map-drift", "lint"}, Applicable: 5, Exit: 2,
		Classes: []checks.Result{
			{Name: "one-goal", Summary: "One job", Status: checks.OK, Findings: []checks.Finding{
				{
					Severity: checks.Warning,
					Problem: problem.Problem{
						Path: ".coldstart/sections/a/PLAN.md", Line: 5,
						Message: `the goal has an "and"`, Fix: "split it",
					},
				},
			}},
			{
				Name: "links", Summary: "Links resolve", Doc: "A link needs its `file`.\n\nWeb links are left alone.",
				Status: checks.Failed, Notes: []string{"2 links", "src/app.py is not there yet"},
				Findings: []checks.Finding{
					{
						Severity: checks.Error,
						Problem: problem.Problem{
							Path: "größe: 100%, #1.md", Line: 3,
							Message: "[x](<y>) & {0}\n::error::\x1b[2J", Fix: "mend the link",
						},
					},
					{
						Severity: checks.Error,
						Problem: problem.Problem{
							Path: "b.md", Message: "gone.md does not exist",
							Fix: "mend the link",
						},
					},
				},
			},
			{Name: "anchors", Summary: "Anchors resolve", Status: checks.Unselected, Reason: "not selected"},
			{Name: "map-drift", Summary: "Maps are fresh", Status: checks.Failed, Findings: []checks.Finding{{
				Severity: checks.Error, Problem: problem.Problem{
					Path: ".coldstart/MAP.md", Line: 4, Message: "differs from regeneration",
					Fix:    "run `coldstart regenerate`",
					Detail: "--- on disk\n+++ regenerated\n@@ -4 +4 @@\n-old\n+new\n",
				},
			}}},
			{Name: "verb-refs", Summary: "Verbs exist", Status: checks.Skipped, Reason: "for a harness root only"},
			{
				Name: "lint", Summary: "Lint passes", Status: checks.Broken, Reason: "`npm run lint` exited 127",
				Detail: "sh: npm: not found",
			},
		},
	}
}

type fataler interface{ Fatal(...any) }

func write(t fataler, format string, r checks.Receipt) string {
	var b strings.Builder
	if err := receipt.Write(&b, format, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestWrite_MatchesTheGoldenFiles(t *testing.T) {
	for _, format := range receipt.Formats() {
		matchGolden(t, "testdata/mixed."+format, write(t, format, mixed()))
	}
}

func matchGolden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func TestWrite_ShowsARunThatNeverStartedAsAnError(t *testing.T) {
	r := checks.Receipt{
		Exit: 2, Error: "no root here",
		Classes: []checks.Result{{Name: "links", Status: checks.Skipped, Reason: "did not run"}},
	}
	for format, want := range map[string]string{
		"text": "exit 2: ", "json": `"exit": 2`, "sarif": `"executionSuccessful": false`, "junit": `errors="1"`,
		"github": "::error ",
	} {
		got := write(t, format, r)
		if !strings.Contains(got, want) || !strings.Contains(got, r.Error) || strings.Contains(got, "null") {
			t.Errorf("%s lacks %q or the error, or has a null:\n%s", format, want, got)
		}
	}
}

func TestWrite_BoundsTextButNotJSON(t *testing.T) {
	r := mixed()
	r.Classes[1].Findings = slices.Repeat(r.Classes[1].Findings, 2500)
	r.Classes[1].Notes = slices.Repeat(r.Classes[1].Notes, 2500)
	got := write(t, "text", r)
	if strings.Count(got, "\n") > 60 || !strings.Contains(got, "4,980 more findings") ||
		!strings.Contains(got, "5,001 errors") {
		t.Errorf("got:\n%s", got)
	}
	if got := strings.Count(write(t, "json", r), `"severity"`); got != 5002 {
		t.Errorf("JSON has %d findings, want 5002", got)
	}
}

func TestWrite_KeepsAnyTextInert(t *testing.T) {
	piece := rapid.OneOf(rapid.String(),
		rapid.SampledFrom([]string{"\n", "\r", "\x1b", "\x00", "\xff", "::", "]]>", "<", `"`}))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "") + "x"
		r := checks.Receipt{Prefix: s, Only: []string{s}, Error: s, Classes: []checks.Result{{
			Name: s, Summary: s, Status: checks.Broken, Reason: s, Detail: s, Notes: []string{s},
			Findings: []checks.Finding{{
				Severity: checks.Error,
				Problem:  problem.Problem{Path: s, Message: s, Fix: s, Detail: s},
			}},
		}}}
		if !json.Valid([]byte(write(t, "json", r))) || !json.Valid([]byte(write(t, "sarif", r))) {
			t.Error("invalid JSON")
		}
		if err := xml.Unmarshal([]byte(write(t, "junit", r)), new(struct{})); err != nil {
			t.Error(err)
		}
		if got := write(t, "github", r); strings.Count(got, "\n") != 4 || strings.ContainsAny(got, "\r\x1b") {
			t.Errorf("want four workflow commands, got %q", got)
		}
		if got := write(t, "text", r); strings.ContainsAny(got, "\r\x1b\x00") {
			t.Errorf("text can steer a terminal: %q", got)
		}
	})
}

func TestWrite_ReportsALostReceipt(t *testing.T) {
	reader, writer := io.Pipe()
	full := errors.New("disk full")
	reader.CloseWithError(full)
	for _, format := range receipt.Formats() {
		if err := receipt.Write(writer, format, mixed()); !errors.Is(err, full) {
			t.Errorf("%s: got %v, want %v", format, err, full)
		}
	}
	if err := receipt.Write(io.Discard, "yaml", mixed()); err == nil {
		t.Error("an unknown format was accepted")
	}
}
