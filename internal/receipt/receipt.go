// Package receipt writes the receipt of a verification or an audit, in each of the formats.
//
// Every format carries the exit code, the claim, and the classes that were
// skipped or broke. None decides anything: a writer only lays out the receipt.
package receipt

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/audit"
)

// Formats returns the names that [Write] takes, the default first.
func Formats() []string { return []string{"text", "json", "sarif", "junit", "github"} }

// AuditFormats returns the names that [WriteAudit] takes, the default first.
func AuditFormats() []string { return append(Formats(), "markdown") }

// A page is a receipt, with the words in which verification and an audit differ.
type page struct {
	checks.Receipt
	activity string // "verification" or "audit"
	scope    string // what was judged
	claim    string
	audit    *audit.Report // nil for verification
}

// Write writes a receipt of verification to w in the named format.
func Write(w io.Writer, format string, r checks.Receipt) error {
	selection := "all selected"
	if len(r.Only) > 0 {
		selection = "only " + phrase.List(r.Only, len(r.Only))
	}
	scope := fmt.Sprintf("%d of %s applicable, %s", r.Applicable, phrase.Count(len(r.Classes), "class"), selection)
	return write(w, format, page{Receipt: r, activity: "verification", scope: scope, claim: r.Claim()})
}

// WriteAudit writes the report of an audit to w in the named format.
func WriteAudit(w io.Writer, format string, r audit.Report) error {
	scope := "audit of all done sessions"
	if r.Since != "" {
		scope = "audit since " + r.Since
	}
	if r.Base != "" {
		scope += " (merge base " + r.Base[:7] + ")"
	}
	return write(w, format, page{Receipt: r.Receipt, activity: "audit", scope: scope, claim: r.Claim(), audit: &r})
}

func write(w io.Writer, format string, r page) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case "text":
		writeText(out, term.For(w), r)
	case "json":
		err = writeJSON(out, r)
	case "sarif":
		err = writeSARIF(out, r)
	case "junit":
		err = writeJUnit(out, r)
	case "github":
		writeGitHub(out, r)
	case "markdown":
		writeMarkdown(out, r)
	default:
		err = fmt.Errorf("unknown format %q: the formats are %s", format, strings.Join(Formats(), ", "))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// heading says what the run is a statement about, in two lines.
func (r page) heading() (runner, roster string) {
	runner = fmt.Sprintf("coldstart %s, tree %s, %s", r.Runner, cmp.Or(r.Tree, "at no known commit"), r.Env)
	shape := cmp.Or(r.Shape, "no root opened")
	if r.Prefix != "" {
		shape += " in " + r.Prefix
	}
	return runner, fmt.Sprintf("%s, %s, %s mode", shape, r.scope, r.Mode())
}

// lastLine is the last line. It states the exit because `go run` does not pass it on.
func lastLine(r page) string { return fmt.Sprintf("exit %d: %s", r.Exit, r.claim) }

// repoPath returns a finding's file as CI services name it: from the git top level.
func repoPath(r page, f checks.Finding) string { return path.Join(r.Prefix, f.Path) }

// problemText returns all that a problem says besides its place, safe to print.
func problemText(f problem.Problem) string {
	lines := append([]string{term.Clean(f.Message)}, term.Lines(f.Detail)...)
	if f.Fix != "" {
		lines = append(lines, "fix: "+term.Clean(f.Fix))
	}
	return strings.Join(lines, "\n")
}

// reasonText returns why a class gave no verdict, safe to print.
func reasonText(class checks.Result) string {
	return problemText(problem.Problem{Message: class.Reason, Detail: class.Detail})
}
