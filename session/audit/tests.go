package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// A session's earlier tests are first tried with only its own changes taken out. That can break tests
// which others built on those changes, as on a new helper. So a failure counts only once it is
// confirmed with the tests as they really stood together.

// withoutExcusedTests takes out the test files that another session was allowed to change. Their earlier
// versions need not pass, unless the session at hand was the last to change them and began from a known version.
func (b *branch) withoutExcusedTests(d *doneSession, w work) work {
	w = maps.Clone(w)
	for _, other := range b.done {
		if other == d || !other.changesTests() {
			continue
		}
		for _, name := range other.ending.ChangedTests {
			change := w[b.prefix+name]
			if listing, listed := proof.Listed(d.ending, name); !listed ||
				!proof.IsShortID(listing.Old, change.Old) || !proof.IsShortID(listing.New, change.New) {
				delete(w, change.Path)
			}
		}
	}
	return w
}

// sessionsAfter returns the sessions whose work was not yet there when one began. That is all of them
// if a squash has lost the versions between.
func (b *branch) sessionsAfter(d *doneSession) []*doneSession {
	if slices.ContainsFunc(b.done, func(other *doneSession) bool { return b.missingStart(other) != "" }) {
		return b.done
	}
	isEarlier := func(other *doneSession) bool { return other.ending.At.Before(d.ending.At) }
	return slices.DeleteFunc(slices.Clone(b.done), isEarlier)
}

// rewind adds to some work each file of the sessions, whole, as the first of them found it.
func (b *branch) rewind(w work, sessions []*doneSession) work {
	w = maps.Clone(w)
	newestFirst := func(x, y *doneSession) int { return y.ending.At.Compare(x.ending.At) }
	for _, d := range slices.SortedStableFunc(slices.Values(sessions), newestFirst) {
		for name := range d.ending.Changed {
			version := b.startVersion(d, name)
			if change, known := b.ownChange(d, name); known && b.followsAnother(d, name) {
				version = change.Old
			}
			w.set(b.prefix+name, version, b.present[b.prefix+name])
		}
	}
	return w
}

// confirmEarlierFailure returns how a session's checks fail on the tests from before some work, or nil if they pass.
func (b *branch) confirmEarlierFailure(
	ctx context.Context, d *doneSession, config record.Config, rewound work,
) (*trial.EarlierFailure, error) {
	result, err := b.runTrial(ctx, d, config, rewound, true)
	unexcused := b.withoutExcusedTests(d, rewound)
	if err != nil || result.Earlier == nil || len(unexcused) == len(rewound) {
		return result.Earlier, err
	}
	// The excused tests stay as they are, and so must the new files that they may need.
	maps.DeleteFunc(unexcused, func(_ string, change git.Change) bool { return !change.Old.Exists() })
	result, err = b.runTrial(ctx, d, config, unexcused, true)
	return result.Earlier, err
}

func (b *branch) judgeEarlierTests(d *doneSession, result trial.Result) {
	switch earlier := result.Earlier; {
	case earlier == nil:
	case b.predatesProof(d):
		b.addException(d.claim, record.Exception{Kind: unproved, Detail: describeEarlierFailure(result)})
	default:
		b.refute(proofClass, d.claim, d.checkProblem(result.Checks[earlier.Check].Line, describeEarlierFailure(result),
			"restore the tests and make the code pass them; if what they expect has really changed, "+
				d.reopenFix("--changes-tests WHY"), earlier.Outcome))
	}
}

func describeEarlierFailure(result trial.Result) string {
	return "with " + phrase.List(result.ChangedTests, mostNamed) + " as before, the check " +
		phrase.Quote(result.Checks[result.Earlier.Check].Line) + " " + result.Earlier.Failure
}

// judgeUncoveredTests runs each session's checks with the base's version of the test files that no session covers.
// If they then fail, a test was changed to suit the sessions' work, unless uncovered code explains it.
func (b *branch) judgeUncoveredTests(ctx context.Context) error {
	uncovered := b.uncovered()
	var tried [][]string
	for _, d := range b.done {
		lines := d.commands()
		repeats := slices.ContainsFunc(tried, func(earlier []string) bool { return slices.Equal(earlier, lines) })
		if len(uncovered) == 0 || d.Verdict != Holds || d.changesTests() || repeats {
			continue
		}
		tried = append(tried, lines)
		fmt.Fprintln(b.Progress, "trying", d.Session, "without the changes that no session covers")
		result, err := b.runTrial(ctx, d, b.base.config, b.withoutExcusedTests(d, uncovered), true)
		if err == nil && result.Earlier != nil {
			result.Earlier, err = b.confirmEarlierFailure(ctx, d, b.base.config, b.rewind(uncovered, b.done))
		}
		if err != nil {
			return err
		} else if result.Earlier == nil {
			continue
		}
		p := d.checkProblem(lines[result.Earlier.Check],
			"no session covers the changed tests, and "+describeEarlierFailure(result),
			"restore the tests, or change them in a session whose card says `Changes tests: why`",
			result.Earlier.Outcome)
		isCode := func(path string) bool {
			name, _ := b.fromRoot(path)
			return !layout.IsMarkdown(name) && !slices.Contains(result.ChangedTests, name)
		}
		if b.predatesProof(d) || slices.ContainsFunc(slices.Collect(maps.Keys(uncovered)), isCode) {
			b.warn(coverageClass, p)
		} else {
			b.refute(proofClass, d.claim, p)
		}
	}
	return nil
}
