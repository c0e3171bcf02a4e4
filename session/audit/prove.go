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

// input begins a trial on the checkout alone.
func (b *branch) input(config record.Config, lines []string) trial.Input {
	// More time cannot turn a failure into a pass, but less could fake a failure without the work.
	config.Timeout = max(b.base.config.Timeout, b.config.Timeout)
	return trial.Input{Root: b.root, Config: config, Checks: lines, Progress: b.Progress, Memo: &b.memo}
}

// try runs a session's checks with and without some work.
func (b *branch) try(ctx context.Context, d *done, config record.Config, w work, skipWithout bool) (trial.Result, error) {
	input := b.input(config, d.commands())
	input.SkipWithout, input.SkipEarlier = skipWithout, d.changesTests()
	before, err := b.treeWithout(ctx, b.withoutExcusedTests(d, w))
	if err != nil {
		return trial.Result{}, err
	}
	input.Snapshots, input.Before, input.After = b.snapshots, before, b.now.Tree
	return trial.Run(ctx, input)
}

// excusedFromProof reports whether the card or a waiver says that no check fails without the work.
// A record that says proved all the same is held to its word.
func (d *done) excusedFromProof() bool {
	return d.ending.Proof != record.Proved && (d.block.NoProof != "" || d.ending.Reasons.NoProof != "")
}

// prove runs a session's proof again.
func (b *branch) prove(ctx context.Context, d *done) error {
	listed, err := b.listedWork(ctx, d)
	if err != nil {
		return err
	}
	own := b.withUnlisted(d, listed)
	if d.work = own; d.block.Retired != "" {
		b.judgeRetirement(d)
		return nil
	}
	wider := b.withSuccessors(d, own)
	b.judgePresence(d, listed)
	if len(d.commands()) == 0 {
		d.Proof = record.NoProof
		d.settle(Manual)
		return nil
	}
	fmt.Fprintln(b.Progress, "proving", d.Session)
	result, err := b.try(ctx, d, b.base.config, own, d.excusedFromProof())
	if err == nil && result.Verdict == trial.None && !d.excusedFromProof() && !maps.Equal(own, wider) {
		earlier := result.Earlier
		result, err = b.try(ctx, d, b.base.config, wider, false)
		result.Earlier = earlier
	}
	if err == nil && result.Verdict == trial.Unknown && !result.Failed() && !preparesAlike(b.base.config, b.config) {
		if result, err = b.try(ctx, d, b.config, own, d.excusedFromProof()); result.Verdict != trial.Unknown {
			b.except(d.claim, record.Exception{Kind: settings, Detail: "only the branch's config gives a sound copy"})
		}
	}
	if err == nil && b.weighChecks(d.claim, result.Checks) {
		b.weighProof(d, result)
	}
	return err
}

func preparesAlike(a, b record.Config) bool {
	return a.Setup == b.Setup && slices.Equal(a.Link, b.Link) && slices.Equal(a.Tests, b.Tests)
}

// judgeRetirement lets a session go unproved only if there is another on the branch that can have outdated it.
func (b *branch) judgeRetirement(d *done) {
	if !slices.ContainsFunc(b.done, func(other *done) bool { return other.block.Retired == "" }) {
		b.refute(proofClass, d.claim, d.problem("it is retired already, and no session on the branch can have outdated it",
			"take out the line `Retired`"))
		return
	}
	b.except(d.claim, record.Exception{Kind: retired, Detail: "no check ran", Reason: d.block.Retired})
	d.settle(Retired)
}

// judgePresence finds work that was never committed or was reverted, which passing checks do not always show.
func (b *branch) judgePresence(d *done, listed work) {
	var absent, merged []string
	for _, name := range slices.Sorted(maps.Keys(d.ending.Changed)) {
		path := b.prefix + name
		_, isWork := listed[path]
		_, changed := b.changes[path]
		if !isWork && !slices.ContainsFunc(b.done, func(next *done) bool { return b.carriesOn(d, next, name) }) {
			absent = append(absent, name)
		} else if isWork && !changed && !d.past.begun {
			merged = append(merged, name)
		}
	}
	switch {
	case len(absent) == 0:
	case len(absent) == len(d.ending.Changed) && d.ending.Unlisted == 0 && b.lostStart(d) == "":
		b.refute(proofClass, d.claim, d.problem("its changes to "+phrase.List(absent, mostNamed)+" are not in this tree",
			"commit the work, or undo its revert; "+retireIt))
	default:
		b.except(d.claim, record.Exception{
			Kind: undone, Detail: "its changes to " + phrase.List(absent, mostNamed) + " are not in this tree",
		})
	}
	if len(merged) > 0 {
		b.except(d.claim, record.Exception{
			Kind: mergedBefore, Detail: "the base has its changes to " + phrase.List(merged, mostNamed) + " already",
		})
	}
}

// weighProof holds what the copy showed against what the record claims.
func (b *branch) weighProof(d *done, result trial.Result) {
	// Format 1 asked for no proof, so there a lack of one is only listed.
	lacks := func(detail string, refute func()) {
		if d.ending.Format == 1 {
			b.except(d.claim, record.Exception{Kind: unproved, Detail: detail})
		} else {
			refute()
		}
	}
	if earlier := result.Earlier; earlier != nil {
		line := result.Checks[earlier.Check].Line
		message := bentTests(result)
		lacks(message, func() {
			b.refute(proofClass, d.claim, d.checkProblem(line, message,
				"restore the tests and make the code pass them; if what they expect has really changed, "+
					d.closeAgain("--changes-tests WHY"), earlier.Outcome))
		})
	}
	lost := b.lostStart(d)
	switch d.Proof = record.Proof(result.Verdict); {
	case result.Verdict == trial.Proved, result.Verdict == trial.None && d.excusedFromProof():
	case result.Verdict == trial.Unknown:
		b.weighDoubt(d, result.Why, result.Remedy, result.Detail)
		return
	case lost != "":
		b.weighDoubt(d, "this clone lacks "+lost+" as it was when the session began",
			"audit the branch before it is squashed, in a clone that is not shallow", "")
		return
	default:
		lacks(result.Why, func() {
			claimed := "there is no proof, and no waiver: "
			if d.ending.Proof == record.Proved {
				claimed = "its record says proved, but "
			}
			b.refute(proofClass, d.claim, d.problem(claimed+result.Why,
				"see that all of its work is committed; if no check can fail without it, "+d.closeAgain("--no-proof WHY")))
		})
	}
	d.settle(Holds)
}

func bentTests(result trial.Result) string {
	return "with " + phrase.List(result.ChangedTests, mostNamed) + " as before, the check " +
		phrase.Quote(result.Checks[result.Earlier.Check].Line) + " " + result.Earlier.Failure
}

// weighDoubt judges a proof that the audit could not decide. That stands only if the record claims no more.
func (b *branch) weighDoubt(d *done, why, remedy, output string) {
	if d.Proof = record.UnknownProof; d.ending.Proof != record.Proved {
		b.except(d.claim, record.Exception{Kind: unproved, Detail: why})
		d.settle(Holds)
		return
	}
	p := d.problem("its record says proved, and that cannot be tested here: "+why, remedy)
	p.Detail = output
	b.doubt(proofClass, p)
}
