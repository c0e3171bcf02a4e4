// Package trial finds out whether a session's checks prove its work. Each check
// runs on the checkout, and then up to three times in a copy:
//
//	                 code          test files
//	with the work    now           now            must pass, or the copy cannot be trusted
//	without the work at the start  now            at least one check must fail
//	earlier tests    now           at the start   must pass
//
// The package knows nothing of cards, records or waivers, and changes none of the user's files.
package trial

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/proof/counts"
	"github.com/coldstart/coldstart/session/proof/trial/copies"
	"github.com/coldstart/coldstart/shell"
)

// Input is the work to try.
type Input struct {
	Root   *store.Root
	Config record.Config

	// Snapshots holds the trees Before, which is the checkout without the work, and
	// After, which is what it holds now. If it is nil, checks run only on the checkout.
	Snapshots     *git.Snapshots
	Before, After string

	Checks []string // command lines

	// These leave out a run that the card or a waiver excuses.
	SkipWithout, SkipEarlier bool

	// IgnoredWork is what git ignores and the work may have made or edited, from git's top level.
	// Since no commit will hold it, the checks then run in the copy whatever is excused.
	IgnoredWork []string

	Progress io.Writer // may be nil
	Memo     *Memo     // may be nil
}

// A Verdict says what the checks show of the work.
type Verdict string

// The verdicts.
const (
	Proved  Verdict = "proved"  // a check fails without the work
	None    Verdict = "none"    // none does, or that run was left out
	Unknown Verdict = "unknown" // the runs could not tell
)

// A Result is what the runs showed. Work is done only if no check's After
// failed, Earlier is nil, and the Verdict is not an unexcused None.
type Result struct {
	Checks []CheckResult // in the order given

	Verdict Verdict
	Why     string // of None and Unknown
	Remedy  string // of Unknown
	Detail  string // of Unknown: the output of what failed

	ChangedTests []string        // from the project's root; those that existed at the start come first
	Earlier      *EarlierFailure // set if the start's tests fail on the present code
}

// A CheckResult is how one check fared.
type CheckResult struct {
	Line    string
	After   Outcome
	Without *Outcome // nil if it did not run without the work
	Proves  bool     // the verdict Proved rests on this check
}

// An EarlierFailure is a check that passes only because test files changed.
type EarlierFailure struct {
	Check int // an index of Checks
	Outcome
}

// Failed reports whether a check failed on the checkout.
func (r Result) Failed() bool {
	return slices.ContainsFunc(r.Checks, func(check CheckResult) bool { return check.After.Failed() })
}

// A trial is one call of Run.
type trial struct {
	Input
	result Result
	env    []string
	began  time.Time
}

// Run tries the work. Its error is that of an interrupt: a copy that cannot be
// made gives the verdict Unknown.
func Run(ctx context.Context, in Input) (Result, error) {
	if len(in.Checks) == 0 {
		return Result{Verdict: None, Why: "no check is a command"}, nil
	}
	if in.Progress == nil {
		in.Progress = io.Discard
	}
	if in.Memo == nil {
		in.Memo = &Memo{}
	}
	t := &trial{Input: in, env: counts.Env(ctx), began: time.Now()}
	for i, line := range t.Checks {
		after, err := t.runOnCheckout(ctx, i)
		if err != nil {
			return Result{}, err
		}
		t.result.Checks = append(t.result.Checks, CheckResult{Line: line, After: after})
	}
	switch {
	case t.result.Failed():
		t.unknown(doubt{why: "a check fails", remedy: "make every check pass"})
	case t.Snapshots == nil:
		t.unknown(doubt{
			why:    "nothing shows how the files stood when the session began",
			remedy: "keep the project in git, and run `coldstart start` before the work",
		})
	default:
		if err := t.compare(ctx); ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		} else if err != nil {
			t.unknown(doubt{
				why:    "no copy of the project could be made",
				remedy: "fix the cause; copies go in your cache folder, or else in the temporary one",
				detail: err.Error(),
			})
		}
	}
	return t.result, nil
}

func (t *trial) command(line, dir string) shell.Command {
	return shell.Command{
		Line: line, Dir: dir, Env: t.env, Timeout: t.Config.Timeout,
		Guards: []shell.Guard{
			{Root: dir, Verb: "close"},
			{Root: t.Root.Dir, Verb: "close"},
			{Root: dir, Verb: "audit"},
			{Root: t.Root.Dir, Verb: "audit"},
		},
	}
}

func (t *trial) announce(run string, check int) {
	const longest = 200
	fmt.Fprintf(t.Progress, "%s %d of %d: %s\n", run, check+1, len(t.Checks), phrase.Clip(t.Checks[check], longest))
}

// RemoveCopies deletes the copies that are kept of the checkouts with these top
// levels, and of all checkouts that are gone. It leaves a copy that is in use.
func RemoveCopies(ctx context.Context, tops ...string) error { return copies.Remove(ctx, tops...) }
