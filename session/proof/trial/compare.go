package trial

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/session/proof/trial/copies"
	"github.com/coldstart/coldstart/session/proof/trial/testfiles"
)

// A comparison is the part of a trial that runs in the copy.
//
// The run with the work goes first. It shows which checks can pass in the copy at all,
// and it warms the caches, so that a later run fails only for what was taken out.
type comparison struct {
	*trial
	copy *copies.Copy
	work *testfiles.Classified

	with    *copyRun // nil until the checks have run with the work
	tooSlow string   // a command that timed out, and that nearly does so with the work too
}

// A copyRun is how the setup and the checks ended on one version of the files.
type copyRun struct {
	setup  Outcome
	checks []Outcome
}

func (r *copyRun) timedOut() bool {
	return r.setup.timedOut || slices.ContainsFunc(r.checks, func(check Outcome) bool { return check.timedOut })
}

func (t *trial) compare(ctx context.Context) error {
	prefix := t.Root.GitPrefix()
	source := copies.Source{
		Snapshots: t.Snapshots, Start: t.Before, Now: t.After, Prefix: prefix,
		Waiting: func() { fmt.Fprintln(t.Progress, "waiting for another proof of this checkout to end") },
	}
	for _, name := range t.Config.Link {
		source.Link = append(source.Link, prefix+name)
	}
	kept, err := copies.Open(ctx, source)
	if err != nil {
		return err
	}
	defer kept.Close()
	c := &comparison{trial: t, copy: kept, work: testfiles.Classify(testfiles.Work{
		Files: kept.Files, Changes: kept.Changes, Start: kept.Start(), Now: os.DirFS(t.Snapshots.Top),
		Prefix: prefix, Checks: t.Checks, Globs: t.Config.Tests,
	})}
	for _, name := range c.work.ChangedTests() {
		t.result.ChangedTests = append(t.result.ChangedTests, t.fromRoot(name))
	}
	if c.SkipWithout && c.hasIgnoredWork() {
		if err := c.runWithWork(ctx); err != nil {
			return err
		}
	}
	if err := c.runWithoutWork(ctx); err != nil {
		return err
	}
	if err := c.runEarlierTests(ctx); err != nil {
		return err
	}
	c.decide(ctx)
	return nil
}

// hasIgnoredWork reports whether some of IgnoredWork is no cache, no dependency, and not what the checks wrote.
func (c *comparison) hasIgnoredWork() bool {
	isCache := func(part string) bool { // a folder that is called just cache may hold code
		return part == "__pycache__" || strings.HasPrefix(part, ".") && strings.HasSuffix(part, "cache")
	}
	dependencies := sync.OnceValue(c.copy.Dependencies)
	return slices.ContainsFunc(c.IgnoredWork, func(name string) bool {
		if slices.ContainsFunc(strings.Split(name, "/"), isCache) || glob.AnyCovers(dependencies(), name) {
			return false
		}
		info, err := os.Lstat(filepath.Join(c.Snapshots.Top, name))
		return err == nil && (info.IsDir() || info.ModTime().Before(c.began))
	})
}

// fromRoot returns a path from git's top level as one from the project's root.
func (t *trial) fromRoot(name string) string {
	rel, _ := filepath.Rel(t.Root.Dir, filepath.Join(t.Snapshots.Top, name)) // both are absolute
	return filepath.ToSlash(rel)
}

// run undoes some changes in the copy, and runs the setup and each check that is not empty.
// The setup may fail on other versions of the files; the checks then say whether that matters.
func (c *comparison) run(ctx context.Context, title string, undos []testfiles.Undo, lines []string) (*copyRun, error) {
	swaps := make([]copies.Swap, len(undos))
	for i, undo := range undos {
		swaps[i] = copies.Swap(undo)
	}
	run := &copyRun{checks: make([]Outcome, len(lines))}
	err := c.copy.Sync(ctx, swaps)
	if err == nil && c.Config.Setup != "" {
		fmt.Fprintln(c.Progress, "setting up the copy")
		run.setup, err = c.runInCopy(ctx, c.Config.Setup)
	}
	for i, line := range lines {
		if err == nil && line != "" {
			c.announce(title+", check", i)
			run.checks[i], err = c.runInCopy(ctx, line)
		}
	}
	return run, err
}

func (c *comparison) runInCopy(ctx context.Context, line string) (Outcome, error) {
	command := c.command(c.copy.Line(line), c.copy.Root())
	command.Env = slices.Concat(command.Env, c.copy.Env(ctx))
	return Check(ctx, command)
}

// runWithWork runs every check, since one that needs an ignored file would fail in a fresh clone.
func (c *comparison) runWithWork(ctx context.Context) (err error) {
	if c.with = c.Memo.withWork[c.memoKey()]; c.with != nil {
		return nil
	}
	const title = "in the copy with the work"
	c.with, err = c.run(ctx, title, nil, c.Checks)
	if err == nil && c.with.timedOut() {
		c.with, err = c.run(ctx, title, nil, c.Checks) // the first try may have spent its time filling a cache
	}
	if err == nil {
		c.Memo.withWork[c.memoKey()] = c.with
	}
	return err
}

func (c *comparison) runWithoutWork(ctx context.Context) error {
	if c.SkipWithout || len(c.work.Code) == 0 {
		return nil
	}
	if err := c.runWithWork(ctx); err != nil {
		return err
	}
	without, err := c.run(ctx, "without the work", c.work.Code, c.Checks)
	if err != nil {
		return err
	}
	for i, outcome := range without.checks {
		check, with := &c.result.Checks[i], c.with.checks[i]
		check.Without, check.Proves = &outcome, c.reallyFails(without, i)
		if !with.Failed() && c.ranFewer(check.After, outcome) && c.ranFewer(with, outcome) {
			check.After.failForFewerTests(outcome)
		}
	}
	return nil
}

func (c *comparison) runEarlierTests(ctx context.Context) error {
	if c.SkipEarlier || len(c.work.Tests) == 0 {
		return nil
	}
	lines := make([]string, len(c.Checks))
	for i, line := range c.Checks {
		lines[i] = c.work.ForEarlierTests(line)
	}
	if slices.Max(lines) == "" {
		return nil
	}
	const title = "with the earlier tests"
	earlier, err := c.run(ctx, title, c.work.Tests, lines)
	if err == nil && c.with == nil && slices.ContainsFunc(earlier.checks, Outcome.failedATest) {
		// Only a failure makes the run with the work worth its time. But then the earlier tests
		// met a cold copy, and a failure that comes of that must not refuse honest work.
		if err = c.runWithWork(ctx); err == nil && c.failsOnlyIn(earlier) {
			earlier, err = c.run(ctx, title, c.work.Tests, lines)
		}
	}
	if err != nil {
		return err
	}
	for i, outcome := range earlier.checks {
		if outcome.failedATest() && c.reallyFails(earlier, i) {
			c.result.Earlier = &EarlierFailure{i, outcome}
			break
		}
	}
	return nil
}

// failsOnlyIn reports whether a check that passes with the work failed in a run.
func (c *comparison) failsOnlyIn(run *copyRun) bool {
	for i, outcome := range run.checks {
		if outcome.failedATest() && !c.with.checks[i].Failed() {
			return true
		}
	}
	return false
}

// reallyFails reports whether a check failed because of what a run took out. A timeout
// is a hang only if the same command needs at most half the time with the work.
func (c *comparison) reallyFails(run *copyRun, check int) bool {
	outcome, with := run.checks[check], c.with.checks[check]
	switch half := c.Config.Timeout / 2; {
	case !outcome.Failed() || with.Failed():
	case run.setup.timedOut && c.with.setup.Time > half:
		c.tooSlow = c.Config.Setup
	case outcome.timedOut && with.Time > half:
		c.tooSlow = c.Checks[check]
	default:
		return true
	}
	return false
}

// ranFewer takes a summary that is missing for tests cut short, unless the check
// may be one that shows its runner's output only when it fails.
func (c *comparison) ranFewer(with, without Outcome) bool {
	if with.Counts == nil {
		return without.Counts != nil && !c.work.CapturesTestOutput()
	}
	return with.ran() < without.ran()
}
