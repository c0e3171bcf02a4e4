package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// trialInput returns the input of a trial that runs only on the checkout.
func (b *branch) trialInput(config record.Config, lines []string) trial.Input {
	// More time cannot turn a failure into a pass, but less could fake a failure without the work.
	config.Timeout = max(b.base.config.Timeout, b.config.Timeout)
	return trial.Input{Root: b.root, Config: config, Checks: lines, Progress: b.Progress, Memo: &b.memo}
}

// runTrial runs a session's checks with and without some work.
func (b *branch) runTrial(
	ctx context.Context, d *doneSession, config record.Config, w work, skipWithout bool,
) (trial.Result, error) {
	input := b.trialInput(config, d.commands())
	input.SkipWithout, input.SkipEarlier = skipWithout, d.changesTests()
	before, err := b.treeWithout(ctx, w)
	if err != nil {
		return trial.Result{}, err
	}
	input.Snapshots, input.Before, input.After = b.snapshots, before, b.now.Tree
	return trial.Run(ctx, input)
}

// excusedFromProof reports whether the card or a waiver says that no check fails without the work.
// A record that says proved all the same must still be proved.
func (d *doneSession) excusedFromProof() bool {
	return d.ending.Proof != record.Proved && (d.block.NoProof != "" || d.ending.Reasons.NoProof != "")
}

// prove runs a session's proof again.
func (b *branch) prove(ctx context.Context, d *doneSession) error {
	if d.block.Retired != "" {
		b.judgeRetirement(d)
		return nil
	}
	listed, err := b.listedWork(ctx, d)
	if err != nil {
		return err
	}
	b.judgePresence(d, listed)
	if len(d.commands()) == 0 {
		d.Proof = record.NoProof
		d.setVerdict(Manual)
		return nil
	}
	fmt.Fprintln(b.Progress, "proving", d.Session)
	if listed, err = b.withUnclaimed(ctx, d, listed); err != nil {
		return err
	}
	result, err := b.tryWork(ctx, d, b.withUnlisted(d, listed))
	if err == nil && b.judgeChecks(d.claim, result.Checks) {
		b.judgeEarlierTests(d, result)
		b.judgeProof(d, result)
	}
	return err
}

// tryWork tries a session's own work under the base's config, and goes further only where that is not enough.
func (b *branch) tryWork(ctx context.Context, d *doneSession, own work) (trial.Result, error) {
	config, excused := b.base.config, d.excusedFromProof()
	narrow, wide := b.withoutExcusedTests(d, own), b.withoutExcusedTests(d, b.withSuccessors(d, own))
	result, err := b.runTrial(ctx, d, config, narrow, excused)
	if err == nil && result.Verdict == trial.Unknown && !result.Failed() && !sameCopySettings(config, b.config) {
		config = b.config
		if result, err = b.runTrial(ctx, d, config, narrow, excused); result.Verdict != trial.Unknown {
			b.addException(d.claim, record.Exception{
				Kind: settings, Detail: "only the branch's config gives a sound copy",
			})
		}
	}
	if first := result; err == nil && first.Verdict == trial.None && !excused && !maps.Equal(narrow, wide) {
		result, err = b.runTrial(ctx, d, config, wide, false)
		result.Earlier, result.ChangedTests = first.Earlier, first.ChangedTests
	}
	rewound := b.rewind(own, b.sessionsAfter(d))
	if err == nil && result.Earlier != nil && !maps.Equal(narrow, rewound) {
		result.Earlier, err = b.confirmEarlierFailure(ctx, d, config, rewound)
	}
	return result, err
}

func sameCopySettings(a, b record.Config) bool {
	return a.Setup == b.Setup && slices.Equal(a.Link, b.Link) && slices.Equal(a.Tests, b.Tests)
}

// judgeRetirement lets a session go unproved only if there is another on the branch that can have outdated it.
func (b *branch) judgeRetirement(d *doneSession) {
	if !slices.ContainsFunc(b.done, func(other *doneSession) bool { return other.block.Retired == "" }) {
		b.refute(proofClass, d.claim, d.problem(
			"it is retired already, and no session on the branch can have outdated it", "take out the line `Retired`"))
		return
	}
	b.addException(d.claim, record.Exception{Kind: retired, Detail: "no check ran", Reason: d.block.Retired})
	d.setVerdict(Retired)
}

// judgePresence finds work that was never committed or was reverted, which passing checks do not always show.
func (b *branch) judgePresence(d *doneSession, listed work) {
	var absent, merged []string
	for _, name := range slices.Sorted(maps.Keys(d.ending.Changed)) {
		path := b.prefix + name
		_, isWork := listed[path]
		_, changed := b.changes[path]
		isSuccessor := func(next *doneSession) bool { return b.isSuccessor(d, next, name) }
		if !isWork && !slices.ContainsFunc(b.done, isSuccessor) {
			absent = append(absent, name)
		} else if isWork && !changed && !d.history.begun && !b.beganAs(name, b.present[path]) {
			merged = append(merged, name)
		}
	}
	gone := "its changes to " + phrase.List(absent, mostNamed) + " are not in this tree"
	switch {
	case len(absent) == 0:
	case len(absent) == len(d.ending.Changed) && d.ending.Unlisted == 0 && b.missingStart(d) == "":
		b.refute(proofClass, d.claim, d.problem(gone, "commit the work, or undo its revert; "+retireFix))
	default:
		b.addException(d.claim, record.Exception{Kind: undone, Detail: gone})
	}
	if len(merged) > 0 {
		b.addException(d.claim, record.Exception{
			Kind: mergedBefore, Detail: "the base has its changes to " + phrase.List(merged, mostNamed) + " already",
		})
	}
}

// predatesProof reports whether a session was closed under format 1, which asked for none.
// In a project that never had that format, such a record is no excuse.
func (b *branch) predatesProof(d *doneSession) bool {
	isOld := func(entry *record.Close) bool { return entry.Format == 1 }
	return isOld(d.ending) && d.ending.Proof == "" &&
		(b.base.config.Format == 1 || slices.ContainsFunc(b.base.tree.Closes, isOld))
}

// judgeProof compares what the copy showed with what the record claims.
func (b *branch) judgeProof(d *doneSession, result trial.Result) {
	fix := "see that all of its work is committed; if no check can fail without it, " + d.reopenFix("--no-proof WHY")
	lost, shared := b.missingStart(d), b.lostShared(d)
	switch d.Proof = record.Proof(result.Verdict); {
	case len(shared) > 0 && result.Verdict != trial.Unknown && (!d.excusedFromProof() || !d.changesTests()):
		// Whatever the runs showed may be the other session's doing, so it counts neither for this one nor against it.
		b.judgeLostVersions(d, shared)
	case result.Verdict == trial.Proved, result.Verdict == trial.None && d.excusedFromProof():
		d.setVerdict(Holds)
	case result.Verdict == trial.Unknown:
		b.judgeUnknownProof(d, result.Why, result.Remedy, result.Detail)
	case lost != "":
		b.judgeUnknownProof(d, "this clone lacks "+lost+" as it was when the session began",
			"run `git fetch --unshallow`; or "+d.reopenFix("--no-proof WHY"), "")
	case b.predatesProof(d):
		b.addException(d.claim, record.Exception{Kind: unproved, Detail: result.Why})
		d.setVerdict(Holds)
	case d.ending.Proof == record.Proved:
		b.refute(proofClass, d.claim, d.problem("its record says proved, but "+result.Why, fix))
	default:
		b.refute(proofClass, d.claim, d.problem("there is no proof, and no waiver: "+result.Why, fix))
	}
}

func (b *branch) judgeLostVersions(d *doneSession, shared []string) {
	d.Proof = record.UnknownProof
	for i := range d.Checks {
		d.Checks[i].FailsWithout = false
	}
	b.addException(d.claim, record.Exception{
		Kind: lostVersions,
		Detail: phrase.List(shared, mostNamed) + " changed in another session too, and git's history lacks the " +
			"versions in between, so the checks pass but the proof cannot be repeated",
	})
	d.setVerdict(Holds)
}

// judgeUnknownProof judges a proof that the audit could not decide. That stands only if the record claims no more.
func (b *branch) judgeUnknownProof(d *doneSession, why, remedy, output string) {
	if d.Proof = record.UnknownProof; d.ending.Proof != record.Proved {
		b.addException(d.claim, record.Exception{Kind: unproved, Detail: why})
		d.setVerdict(Holds)
		return
	}
	p := d.problem("its record says proved, and that cannot be tested here: "+why, remedy)
	p.Detail = output
	b.cannotJudge(proofClass, p)
}
