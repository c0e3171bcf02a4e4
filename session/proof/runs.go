package proof

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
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
		input.Snapshots, input.IgnoredWork = j.found.snapshots, j.found.ignoredSince(j.baseline)
		var nearest []git.Entry
		for path, version := range j.found.nearest {
			if isPadded(j.found.changes[path].Old) {
				nearest = append(nearest, git.Entry{Path: path, Version: version})
			}
		}
		if input.Before, err = j.found.treeWithout(ctx, nearest...); err != nil {
			return err
		}
		if input.After, err = j.found.snapshots.Overlay(ctx, j.found.now.Tree, j.found.written); err != nil {
			return err
		}
	}
	result, err := trial.Run(ctx, input)
	j.result = &result
	return err
}

// unprovable says why the work cannot be taken out of a copy, if it cannot.
func (j *Judgment) unprovable() string {
	f := j.found
	if f.unchecked != "" {
		return f.unchecked
	}
	for _, path := range f.paths() {
		switch change := f.changes[path]; {
		case isPadded(change.Old) && !f.nearest[path].Exists():
			return "this clone lacks the files as they were when the session began; run `git fetch --unshallow`, " +
				"or close in the checkout where it began"
		case change.Old == change.New && f.inChanges(path):
			return "the work is partly inside another repository, which must be a submodule and have it committed"
		}
	}
	return j.baseline.Unprovable
}

func (j *Judgment) judgeRuns(v *Verdict) {
	commands := j.checks(card.CommandCheck)
	// Only a person can excuse this: no baseline shows that the card's own excuse was agreed.
	if j.baseline == nil && len(commands) > 0 && j.waivers.NoProof == "" {
		j.refuse(v, NotStarted, j.Session.Line, "the session was never started, so nothing shows what its work is",
			"run "+j.startFrom("REF")+", with the commit before that work, or say why with "+
				j.closeWith("--no-proof WHY"))
	}
	if j.result == nil {
		return
	}
	for i, check := range j.result.Checks {
		command := record.CommandResult{
			Run: check.Line, Exit: check.After.Exit, Millis: check.After.Time.Milliseconds(),
			FailsWithout: check.Proves,
		}
		if counted := check.After.Counts; counted != nil {
			command.Passed, command.Skipped = counted.Passed, counted.Skipped
		}
		if v.Commands = append(v.Commands, command); check.After.Failed() {
			message := "the check " + phrase.Quote(check.Line) + " " + check.After.Failure
			j.refuse(v, CheckFailed, commands[i].Line, message, check.After.Fix).Detail = check.After.Output
		}
	}
	j.judgeTests(v, commands)
	if len(commands) == 0 {
		v.Proof, v.ProofDetail = record.NoProof, "every check is manual"
	} else if !j.result.Failed() {
		j.judgeProof(v, commands[0].Line)
	}
}

const shortCommit = 12

func (j *Judgment) startFrom(ref string) string {
	return "`coldstart start " + phrase.ShellWord(j.Section.Slug) + " --from " + ref + "`"
}

// judgeProof gives the verdict on checks that all pass.
func (j *Judgment) judgeProof(v *Verdict, line int) {
	waived := j.waivers.NoProof != "" && (j.Session.NoProof == "" || j.baseline == nil)
	if waived {
		v.Reasons.NoProof = j.waivers.NoProof
		v.addException(record.NoProofWaiver, j.waivers.NoProof, "no check was shown to fail without the work")
	}
	excused := waived || j.Session.NoProof != ""
	switch {
	case j.result.Verdict == trial.Proved:
		v.Proof = record.Proved
	case j.result.Verdict == trial.Unknown && (!excused || j.found.unchecked == ""):
		// An excuse does not cover doubt about the earlier tests, unless the lack of a baseline is shown anyway.
		v.Proof, v.ProofDetail = record.UnknownProof, j.unprovable()
		if v.Advice = v.ProofDetail; v.Advice == "" {
			v.ProofDetail, v.Advice = j.found.published(j.result.Why), j.result.Why+"; "+j.result.Remedy
			v.Doubt = j.result.Detail
		}
	case excused:
		v.Proof, v.ProofDetail = record.NoProof, j.Session.NoProof
		// The card excuses work that no check can show, not the lack of work.
		if !waived && j.Session.ChangesOnlyProject() && j.found.isKnownEmpty() {
			v.addException(record.Unchanged, "", "git shows no change to a file in its Changes")
		}
	default:
		fix := "add a check that fails without the work, such as one that names a new test; " +
			"if there can be none, as for a refactor, say why with " + j.closeWith("--no-proof WHY")
		if leftOut := j.baseline.LeftOut; len(leftOut) > 0 {
			fix = "edits to " + phrase.List(leftOut, mostNamed) + " came before the start, so they do not count: " +
				"if they are the work, run " + j.startFrom(j.baseline.First[:shortCommit]) + "; otherwise " + fix
		} else if len(j.found.changes) <= len(j.result.ChangedTests) { // no code changed
			fix = "if the work was done before the start, run " + j.startFrom("REF") +
				", with the commit before it; " +
				"if no code needs to change, say why with " + j.closeWith("--no-proof WHY")
		}
		j.refuse(v, NoProof, line, "there is no proof: "+j.result.Why, fix)
	}
}

// published returns a reason as a record may hold it.
func (f *changeSet) published(why string) string {
	for _, files := range []map[string]bool{f.untrackedAtStart, f.excluded} {
		for name := range files {
			if f.isPrivate(name) && strings.Contains(why, strings.TrimPrefix(name, f.prefix)) {
				return "the reason concerns a file that git does not track"
			}
		}
	}
	return why
}

// judgeTests judges the test files that the session changed.
func (j *Judgment) judgeTests(v *Verdict, commands []card.Check) {
	changed := j.result.ChangedTests
	for _, name := range changed {
		if !j.found.isPrivate(j.found.prefix+name) && len(v.ChangedTests) < record.MostListed {
			v.ChangedTests = append(v.ChangedTests, name)
		}
	}
	if earlier := j.result.Earlier; earlier != nil {
		check := commands[earlier.Check]
		j.refuse(v, ChangesTests, check.Line,
			"the session changed "+phrase.List(changed, mostNamed)+
				", and with the test files as they were at the start, the check "+
				phrase.Quote(check.Text)+" "+earlier.Failure,
			"restore the tests and make the code pass them; if what they expect has really changed, say why with "+
				j.closeWith("--changes-tests WHY"),
		).Detail = earlier.Output
	} else if why := j.waivers.ChangesTests; why != "" && j.Session.ChangesTests == "" && len(changed) > 0 {
		v.Reasons.ChangesTests = why
		v.addException(record.ChangesTestsWaiver, why,
			cmp.Or(phrase.List(v.ChangedTests, mostNamed), "test files that git does not track"))
	}
}
