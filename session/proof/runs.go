package proof

import (
	"cmp"
	"context"
	"io"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// RunChecks runs the command checks with and without the work. It holds no lock.
func (j *Judgment) RunChecks(ctx context.Context, progress io.Writer) (err error) {
	input := trial.Input{
		Root: j.Root, Config: j.Config, Checks: j.Commands(), Progress: progress,
		SkipWithout: j.Session.NoProof != "" || j.waivers.NoProof != "",
		SkipEarlier: j.Session.ChangesTests != "" || j.waivers.ChangesTests != "",
	}
	if j.unprovable() == "" && len(input.Checks) > 0 {
		input.Snapshots = j.found.snapshots
		if input.Before, err = j.found.before(ctx); err != nil {
			return err
		}
		if input.After, err = j.found.snapshots.Overlay(ctx, j.found.now.Tree, j.found.leftOut); err != nil {
			return err
		}
	}
	result, err := trial.Run(ctx, input)
	j.result = &result
	return err
}

// unprovable says why the work cannot be taken out of a copy, if it cannot.
func (j *Judgment) unprovable() string {
	if j.found.unchecked != "" {
		return j.found.unchecked
	}
	for path, change := range j.found.changes {
		if name, judged := j.found.judged(path); change.Old == change.New && judged && j.inScope(name) {
			return "the work is partly inside another repository, " + phrase.Quote(name) + "; commit it there, and close again"
		}
	}
	return j.baseline.Unprovable
}

func (j *Judgment) weighRuns(v *Verdict) {
	commands := j.checks(card.CommandCheck)
	excused := j.Session.NoProof != "" || j.waivers.NoProof != ""
	if j.baseline == nil && len(commands) > 0 && !excused {
		j.refuse(v, NotStarted, j.Session.Line, "the session was never started, so nothing shows what its work is",
			"run `coldstart start "+phrase.ShellWord(j.Section.Slug)+" --from REF`, with the commit before that work")
	}
	if j.result == nil {
		return
	}
	for i, check := range j.result.Checks {
		command := record.CommandResult{
			Run: check.Line, Exit: check.After.Exit, Millis: check.After.Time.Milliseconds(), FailsWithout: check.Proves,
		}
		if counted := check.After.Counts; counted != nil {
			command.Passed, command.Skipped = counted.Passed, counted.Skipped
		}
		if v.Commands = append(v.Commands, command); check.After.Failed() {
			j.refuse(v, CheckFailed, commands[i].Line,
				"the check "+phrase.Quote(check.Line)+" "+check.After.Failure, check.After.Fix).Detail = check.After.Output
		}
	}
	j.weighTests(v, commands)
	switch {
	case len(commands) == 0:
		v.Proof, v.ProofDetail = record.NoProof, "every check is manual"
	case j.Session.NoProof != "":
		v.Proof, v.ProofDetail = record.NoProof, j.Session.NoProof
	case j.waivers.NoProof != "":
		v.Proof, v.Reasons.NoProof = record.NoProof, j.waivers.NoProof
		v.except(record.NoProofWaiver, j.waivers.NoProof, "no check was shown to fail without the work")
	case j.result.Failed():
	case j.result.Verdict == trial.Proved:
		v.Proof = record.Proved
	case j.result.Verdict == trial.Unknown:
		v.Proof, v.ProofDetail = record.UnknownProof, cmp.Or(j.unprovable(), j.result.Why+"; "+j.result.Remedy)
		v.Doubt = j.result.Detail
	default:
		j.refuse(v, NoProof, commands[0].Line, "there is no proof: "+j.result.Why,
			"add a check that fails without the work, such as one that names a new test; "+
				"if there can be none, as for a refactor, say why with "+j.closeWith("--no-proof WHY"))
	}
}

// weighTests judges the test files that the session changed.
func (j *Judgment) weighTests(v *Verdict, commands []card.Check) {
	changed := j.result.ChangedTests
	for _, name := range changed {
		if !j.found.isPrivate(j.found.prefix+name) && len(v.ChangedTests) < record.MostListed {
			v.ChangedTests = append(v.ChangedTests, name)
		}
	}
	if earlier := j.result.Earlier; earlier != nil {
		check := commands[earlier.Check]
		j.refuse(v, ChangesTests, check.Line,
			"the session changed "+phrase.List(changed, mostNamed)+", and with the test files as they were at the start, "+
				"the check "+phrase.Quote(check.Text)+" "+earlier.Failure,
			"restore the tests and make the code pass them; if what they expect has really changed, say why with "+
				j.closeWith("--changes-tests WHY"),
		).Detail = earlier.Output
	} else if why := j.waivers.ChangesTests; why != "" && j.Session.ChangesTests == "" && len(changed) > 0 {
		v.Reasons.ChangesTests = why
		v.except(record.ChangesTestsWaiver, why, cmp.Or(phrase.List(v.ChangedTests, mostNamed), "test files that git does not track"))
	}
}
