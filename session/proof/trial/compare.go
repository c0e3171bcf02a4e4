package trial

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/session/proof/trial/copies"
	"github.com/coldstart/coldstart/session/proof/trial/testfiles"
)

// A comparison is the part of a trial that runs in the copy.
type comparison struct {
	*trial
	copy *copies.Copy
	work *testfiles.Sorted

	// A suspicion counts only once its check has passed in the copy with the work in place.
	suspicions []suspicion
	unsound    map[int]Outcome // the checks that did not
	setup      Outcome         // of the last run
}

// A suspicion is something that a run in the copy seems to show of one check.
type suspicion struct {
	kind    suspicionKind
	check   int
	outcome Outcome
}

type suspicionKind int

const (
	failsWithout suspicionKind = iota
	failsEarlier
	runsFewer // tests with the work than without it
)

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
	c := &comparison{trial: t, copy: kept, unsound: make(map[int]Outcome), work: testfiles.Sort(testfiles.Work{
		Files: kept.Files, Changes: kept.Changes, Start: kept.Start(), Now: os.DirFS(t.Snapshots.Top),
		Prefix: prefix, Checks: t.Checks, Globs: t.Config.Tests,
	})}
	for _, name := range c.work.ChangedTests() {
		t.result.ChangedTests = append(t.result.ChangedTests, t.fromRoot(name))
	}
	for _, run := range []func(context.Context) error{c.runEarlierTests, c.runWithoutWork, c.runWithWork} {
		if err := run(ctx); err != nil {
			return err
		}
	}
	c.decide(ctx)
	return nil
}

// fromRoot returns a path from git's top level as one from the project's root.
func (t *trial) fromRoot(name string) string {
	rel, _ := filepath.Rel(t.Root.Dir, filepath.Join(t.Snapshots.Top, name)) // both are absolute
	return filepath.ToSlash(rel)
}

// lay prepares the copy for a run. Setup may fail on other versions of the
// files; the checks then say whether that matters.
func (c *comparison) lay(ctx context.Context, undos []testfiles.Undo) (err error) {
	swaps := make([]copies.Swap, len(undos))
	for i, undo := range undos {
		swaps[i] = copies.Swap(undo)
	}
	if err := c.copy.Lay(ctx, swaps); err != nil || c.Config.Setup == "" {
		return err
	}
	fmt.Fprintln(c.Progress, "setting up the copy")
	c.setup, err = c.runInCopy(ctx, c.Config.Setup)
	return err
}

func (c *comparison) runInCopy(ctx context.Context, line string) (Outcome, error) {
	command := c.command(c.copy.Line(line), c.copy.Root())
	command.Env = slices.Concat(command.Env, c.copy.Env(ctx))
	return Check(ctx, command)
}

func (c *comparison) runEarlierTests(ctx context.Context) error {
	if c.SkipEarlier || len(c.work.Tests) == 0 {
		return nil
	}
	lines := make([]string, len(c.Checks))
	for i, line := range c.Checks {
		lines[i] = c.work.Earlier(line)
	}
	if slices.Max(lines) == "" {
		return nil
	}
	if err := c.lay(ctx, c.work.Tests); err != nil {
		return err
	}
	for i, line := range lines {
		if line == "" {
			continue
		}
		c.announce("with the earlier tests, check", i)
		outcome, err := c.runInCopy(ctx, line)
		if err != nil {
			return err
		}
		if outcome.Failed() && !outcome.foundNoTests() {
			c.suspicions = append(c.suspicions, suspicion{failsEarlier, i, outcome})
		}
	}
	return nil
}

// runWithoutWork goes on after a failure, since any check may turn out to run fewer tests with the work.
func (c *comparison) runWithoutWork(ctx context.Context) error {
	if c.SkipWithout || len(c.work.Code) == 0 {
		return nil
	}
	if err := c.lay(ctx, c.work.Code); err != nil {
		return err
	}
	for i, line := range c.Checks {
		c.announce("without the work, check", i)
		outcome, err := c.runInCopy(ctx, line)
		if err != nil {
			return err
		}
		c.result.Checks[i].Without = &outcome
		if outcome.Failed() {
			c.suspicions = append(c.suspicions, suspicion{failsWithout, i, outcome})
		}
		if c.ranFewer(c.result.Checks[i].After, outcome) {
			c.suspicions = append(c.suspicions, suspicion{runsFewer, i, outcome})
		}
	}
	return nil
}

// ranFewer takes a summary that is missing for tests cut short, unless the check
// may be one that shows its runner's output only when it fails.
func (c *comparison) ranFewer(with, without Outcome) bool {
	if with.Counts == nil {
		return without.Counts != nil && !c.work.CapturesTestOutput()
	}
	return with.ran() < without.ran()
}

// runWithWork runs the checks from the first, which may build what later ones
// use, until no suspicion is left that could change the result.
func (c *comparison) runWithWork(ctx context.Context) error {
	if c.recall(); len(c.suspicions) == 0 {
		return nil
	}
	if err := c.lay(ctx, nil); err != nil {
		return err
	}
	for i := 0; slices.ContainsFunc(c.suspicions, func(s suspicion) bool { return s.check >= i }); i++ {
		c.announce("in the copy with the work, check", i)
		outcome, err := c.runInCopy(ctx, c.Checks[i])
		if err != nil {
			return err
		}
		if outcome.Failed() {
			c.unsound[i] = outcome
		} else {
			c.Memo.passed[c.copyRun(i)] = outcome
			c.confirm(i, outcome)
		}
	}
	return nil
}

// confirm acts on the suspicions of a check that is sound in the copy. One of each kind is enough.
func (c *comparison) confirm(i int, with Outcome) {
	check := &c.result.Checks[i]
	settled := make(map[suspicionKind]bool)
	for _, s := range c.suspicions {
		switch {
		case s.check != i:
			continue
		case s.kind == failsWithout:
			check.Proves = true
		case s.kind == failsEarlier:
			c.result.Earlier = &EarlierFailure{i, s.outcome}
		case c.ranFewer(with, s.outcome):
			check.After.failForFewerTests(s.outcome)
		default:
			continue
		}
		settled[s.kind] = true
	}
	c.suspicions = slices.DeleteFunc(c.suspicions, func(s suspicion) bool { return s.check == i || settled[s.kind] })
}
