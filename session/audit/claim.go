package audit

import (
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// A claim is a session that says it is finished.
type claim struct {
	*Session // what the report says of it
	section  *history.Section
	block    *card.Session
	ending   *record.Close // nil if it has no record
}

// addClaim adds a finished session to the report.
func (a *audit) addClaim(section *history.Section, block *card.Session) *claim {
	c := &claim{section: section, block: block, ending: section.Ending(block), Session: &Session{
		Section: section.Slug, Number: block.Number, Goal: block.Goal, Verdict: Unjudged,
		Checks: []Check{}, Exceptions: []record.Exception{},
	}}
	switch {
	case block.Status == card.StatusDropped:
		c.Verdict = Dropped
	case c.ending == nil:
		a.refute(recordsClass, c, c.problem("it is marked done, with no successful close on record", c.reopenFix("")))
	case c.ending.Outcome == record.Imported:
		c.Verdict = Imported
	}
	a.report.Sessions = append(a.report.Sessions, c.Session)
	return c
}

// problem returns a finding about the session.
func (c *claim) problem(message, fix string) problem.Problem {
	return problem.Problem{Path: c.section.Path, Line: c.block.Line, Message: c.String() + ": " + message, Fix: fix}
}

// checkProblem returns a finding about one of the session's checks.
func (c *claim) checkProblem(line, message, fix string, outcome trial.Outcome) problem.Problem {
	p := c.problem(message, fix)
	if i := slices.IndexFunc(c.block.Checks, func(check card.Check) bool { return check.Text == line }); i >= 0 {
		p.Line = c.block.Checks[i].Line
	}
	p.Detail = outcome.Output
	return p
}

// refute reports an error that undoes a claim.
func (a *audit) refute(kind class, c *claim, p problem.Problem) {
	a.fail(kind, p)
	c.Verdict = Fails
}

// setVerdict gives a verdict to a claim that nothing has refuted.
func (c *claim) setVerdict(verdict Verdict) {
	if c.Verdict != Fails {
		c.Verdict = verdict
	}
}

// reopenFix tells how a session gets a new record.
func (c *claim) reopenFix(waiver string) string {
	slug := phrase.ShellWord(c.section.Slug)
	if waiver != "" {
		waiver = " " + waiver
	}
	return "write `Status: open`, run `coldstart start " + slug + " --from REF` with the commit before its work, " +
		"and then `coldstart close " + slug + waiver + "`"
}

const retireFix = "if a later session has outdated it, write `Retired: why` in this session's block"

// commandsOf returns a session's command checks.
func commandsOf(block *card.Session) []string {
	var lines []string
	for _, check := range block.Checks {
		if check.Kind == card.CommandCheck {
			lines = append(lines, check.Text)
		}
	}
	return lines
}

// judgeChecks records the results of a claim's checks, and reports whether all passed.
func (a *audit) judgeChecks(c *claim, results []trial.CheckResult) bool {
	passed := true
	for _, result := range results {
		after := result.After
		check := Check{Failure: after.Failure, CommandResult: record.CommandResult{
			Run: result.Line, Exit: after.Exit, Millis: after.Time.Milliseconds(), FailsWithout: result.Proves,
		}}
		if after.Counts != nil {
			check.Passed, check.Skipped = after.Counts.Passed, after.Counts.Skipped
		}
		if c.Checks = append(c.Checks, check); after.Failed() {
			passed = false
			a.refute(checksClass, c, c.checkProblem(result.Line,
				"the check "+phrase.Quote(result.Line)+" "+after.Failure, after.Fix+"; "+retireFix, after))
		}
	}
	return passed
}
