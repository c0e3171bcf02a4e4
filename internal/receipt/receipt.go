// Package receipt writes one verification receipt in any of five formats.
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
)

// Formats returns the names that [Write] takes, the default first.
func Formats() []string { return []string{"text", "json", "sarif", "junit", "github"} }

// Write writes r to w in the named format.
func Write(w io.Writer, format string, r checks.Receipt) error {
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
	default:
		err = fmt.Errorf("unknown format %q: the formats are %s", format, strings.Join(Formats(), ", "))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// heading says what the run is a statement about, in two lines.
func heading(r checks.Receipt) (runner, roster string) {
	runner = fmt.Sprintf("coldstart %s, tree %s, %s", r.Runner, cmp.Or(r.Tree, "at no known commit"), r.Env)
	shape := cmp.Or(r.Shape, "no root opened")
	if r.Prefix != "" {
		shape += " in " + r.Prefix
	}
	selection := "all selected"
	if len(r.Only) > 0 {
		selection = "only " + phrase.List(r.Only, len(r.Only))
	}
	return runner, fmt.Sprintf("%s, %d of %s applicable, %s, %s mode", shape, r.Applicable, phrase.Count(len(r.Classes), "class"), selection, r.Mode())
}

// verdict is the last line. It states the exit because `go run` does not pass it on.
func verdict(r checks.Receipt) string { return fmt.Sprintf("exit %d: %s", r.Exit, r.Claim()) }

// repoPath returns a finding's file as CI services name it: from the git top level.
func repoPath(r checks.Receipt, f checks.Finding) string { return path.Join(r.Prefix, f.Subject) }

// story returns all that a finding says besides its place, as inert lines.
func story(f checks.Finding) string {
	lines := append([]string{term.Clean(f.Message)}, term.Lines(f.Detail)...)
	if f.Fix != "" {
		lines = append(lines, "fix: "+term.Clean(f.Fix))
	}
	return strings.Join(lines, "\n")
}

// excuse returns why a class gave no verdict, as inert lines.
func excuse(class checks.Result) string {
	return story(checks.Finding{Message: class.Reason, Detail: class.Detail})
}
