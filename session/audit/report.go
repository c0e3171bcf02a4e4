package audit

import (
	"cmp"
	"fmt"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A Report is a receipt, with what became of each session.
type Report struct {
	checks.Receipt
	Since    string // as it was typed; empty for the whole project
	Base     string // the commit at which the branch left it
	Commands int    // how many distinct ones ran on the checkout
	Sessions []*Session
}

// A Session is what an audit found of one finished session.
type Session struct {
	Section    string             `json:"section"`
	Number     int                `json:"session"`
	Goal       string             `json:"goal"`
	Verdict    Verdict            `json:"verdict"`
	Proof      record.Proof       `json:"proof,omitempty"` // as the audit found it
	Checks     []Check            `json:"checks"`
	Exceptions []record.Exception `json:"exceptions"`
}

func (s *Session) String() string { return fmt.Sprintf("session %d of %s", s.Number, s.Section) }

// A Check is the result of one command.
type Check struct {
	record.CommandResult
	Failure string `json:"failure,omitempty"` // finishes the sentence "the check …"
}

// A Verdict is a session's outcome in one word.
type Verdict string

// The verdicts. For the last four, no check ran.
const (
	Holds    Verdict = "holds"
	Fails    Verdict = "fails"
	Unjudged Verdict = "unjudged"
	Manual   Verdict = "manual"
	Retired  Verdict = "retired"
	Dropped  Verdict = "dropped"
	Imported Verdict = "imported"
)

// mostNamed bounds the items that one sentence names.
const mostNamed = 5

func newReport(options Options) Report {
	r := Report{Since: options.Since, Sessions: []*Session{}}
	r.Runner, r.Env, r.Strict = checks.Revision(), checks.Environment(), options.Strict
	r.Classes = describeClasses(options.Since != "")
	r.Applicable = len(r.Classes)
	return r
}

// sessionsWith returns the names of the sessions that have a verdict.
func (r Report) sessionsWith(verdict Verdict) []string {
	var names []string
	for _, session := range r.Sessions {
		if session.Verdict == verdict {
			names = append(names, session.String())
		}
	}
	return names
}

// Claim returns the one sentence that the audit supports.
func (r Report) Claim() string {
	errs := phrase.Count(r.Count(checks.Error), "error")
	failing, held := r.sessionsWith(Fails), len(r.sessionsWith(Holds))
	var claim string
	switch {
	case r.Error != "":
		return "The audit could not be completed, so nothing is claimed about this tree."
	case r.Exit == 2:
		return "Nothing is claimed about this tree, because the audit could not judge " +
			cmp.Or(phrase.List(r.sessionsWith(Unjudged), mostNamed), "it") + "."
	case len(failing) > 0:
		return fmt.Sprintf("The audit found %s, and cannot uphold %s.", errs, phrase.List(failing, mostNamed))
	case r.Exit == 1:
		return fmt.Sprintf("The audit found %s in %s.", errs, phrase.List(r.Named(checks.Failed), mostNamed))
	case r.Since == "":
		claim = "The checks of " + phrase.Count(held, "done session") + " pass"
	case held == 0:
		claim = "No session with a command to run became done since " + r.Since
	default:
		claim = "The audit upholds " + phrase.Count(held, "session") + " that became done since " + r.Since
	}
	if n := r.Count(checks.Warning); n > 0 {
		claim += ", with " + phrase.Count(n, "warning") + " that strict mode would refuse"
	}
	return claim + "."
}

func (a *audit) add(c class, severity checks.Severity, p problem.Problem) {
	result := &a.report.Classes[c]
	result.Findings = append(result.Findings, checks.Finding{Severity: severity, Problem: p})
}

// fail reports errors.
func (a *audit) fail(c class, problems ...problem.Problem) {
	for _, p := range problems {
		a.add(c, checks.Error, p)
	}
}

// warn reports what a reviewer should look at, and strict mode refuses.
func (a *audit) warn(c class, p problem.Problem) {
	if a.Strict {
		a.fail(c, p)
	} else {
		a.add(c, checks.Warning, p)
	}
}

func (a *audit) note(c class, text string) {
	a.report.Classes[c].Notes = append(a.report.Classes[c].Notes, text)
}

// cannotJudge reports what keeps a class from giving a verdict.
func (a *audit) cannotJudge(c class, p problem.Problem) {
	a.fail(c, p)
	a.report.Classes[c].Status, a.report.Classes[c].Reason = checks.Broken, "it could not be judged"
}

// finish sets each class's status and the exit code. An error leaves the whole audit without a verdict.
func (a *audit) finish(err error) Report {
	r := a.report
	r.Commands = a.memo.Commands()
	for i := range r.Classes {
		result := &r.Classes[i]
		checks.SortFindings(result.Findings)
		switch {
		case result.Status == checks.Broken:
			r.Exit = 2
		case len(result.Findings) > 0 && result.Findings[0].Severity == checks.Error:
			result.Status, r.Exit = checks.Failed, max(r.Exit, 1)
		case err != nil:
			result.Status, result.Reason = checks.Skipped, "the audit broke before it could judge"
		default:
			result.Status = checks.OK
		}
	}
	if err != nil {
		r.Exit, r.Error = 2, err.Error()
	}
	return r
}
