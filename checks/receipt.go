package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A Receipt is everything that one run of verification supports. It names the
// roster, tree, mode and environment, because a green run speaks only of those.
type Receipt struct {
	Runner string // see [Revision]
	Tree   string // the commit, with "+dirty" if files differ from it; empty without one
	Env    string
	Shape  string // empty if no root could be opened
	Prefix string // the way from the git top level to the root, which subjects are relative to
	Strict bool
	Only   []string

	Classes    []Result // every registered class, in roster order
	Applicable int      // how many are in scope for the shape, whatever was selected

	Exit  int    // 0: no error; 1: the tree is at fault; 2: no verdict can be given
	Error string // why the run as a whole broke, if it did
}

// A Result is what became of one class.
type Result struct {
	Name     string
	Summary  string
	Doc      string // what the class catches, as Markdown
	Status   Status
	Reason   string // why it is broken, skipped or unselected
	Detail   string // the end of a broken command's output
	Notes    []string
	Findings []Finding
}

// A Status is a class's outcome in one word.
type Status string

// The statuses. A class with only warnings is OK.
const (
	OK         Status = "ok"
	Failed     Status = "failed"
	Broken     Status = "broken"
	Skipped    Status = "skipped"
	Unselected Status = "unselected"
)

// A Finding is a problem that a class found, with how much it matters.
type Finding struct {
	Severity Severity `json:"severity"`
	problem.Problem
}

// SortFindings puts errors first, so that a shortened list still shows why a class failed.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
}

// A Severity says whether a finding fails the run.
type Severity string

// The severities. A ratchet is a warning by default and an error under strict.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Mode returns "strict" or "default".
func (r Receipt) Mode() string {
	if r.Strict {
		return "strict"
	}
	return "default"
}

// Named returns the names of the classes that have the status.
func (r Receipt) Named(status Status) []string {
	var names []string
	for _, class := range r.Classes {
		if class.Status == status {
			names = append(names, class.Name)
		}
	}
	return names
}

// Count returns how many findings have the severity.
func (r Receipt) Count(severity Severity) int {
	n := 0
	for _, class := range r.Classes {
		for _, f := range class.Findings {
			if f.Severity == severity {
				n++
			}
		}
	}
	return n
}

// Claim returns the one sentence that the run supports.
func (r Receipt) Claim() string {
	const listed = 4
	passed, failed, broken := r.Named(OK), r.Named(Failed), r.Named(Broken)
	errs := fmt.Sprintf("%s in %s", phrase.Count(r.Count(Error), "error"), phrase.List(failed, listed))
	switch {
	case r.Error != "":
		return "Verification could not be completed, so nothing is claimed about this tree."
	case len(broken) > 0 && len(failed) > 0:
		return fmt.Sprintf("This tree has %s, and may have more: %s broke.", errs, phrase.List(broken, listed))
	case len(broken) > 0:
		return fmt.Sprintf("Nothing is claimed about this tree, because %s broke.", phrase.List(broken, listed))
	case len(failed) > 0:
		return fmt.Sprintf("This tree has %s.", errs)
	}

	var b strings.Builder
	rest := r.Applicable - len(passed)
	if rest > 0 {
		fmt.Fprintf(&b, "This tree passes %s", phrase.List(passed, listed))
	} else {
		fmt.Fprintf(&b, "This tree passes all %s", phrase.Count(len(passed), "applicable class"))
	}
	fmt.Fprintf(&b, " in %s mode", r.Mode())
	if n := r.Count(Warning); n > 0 {
		fmt.Fprintf(&b, ", with %s that strict mode would refuse", phrase.Count(n, "warning"))
	}
	if rest > 0 {
		fmt.Fprintf(&b, "; nothing is claimed for the other %s", phrase.Count(rest, "applicable class"))
	}
	return b.String() + "."
}

// Problems returns every finding, each message led by the name of its class.
func (r Receipt) Problems() problem.List {
	var problems problem.List
	for _, class := range r.Classes {
		for _, finding := range class.Findings {
			finding.Message = class.Name + ": " + finding.Message
			problems = append(problems, finding.Problem)
		}
	}
	return problems
}
