package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
)

// closeBuild tries every condition, so that one refusal lists every reason.
func (c *closing) closeBuild(ctx context.Context) (err error) {
	subject := subjectAt(c.at)
	if subject.Config, err = record.ReadConfig(c.root); err != nil {
		return err
	}
	baseline, err := proof.Load(ctx, subject)
	if err != nil {
		return err
	}
	if dry := c.result.DryRun; dry != nil {
		judgment, _, err := c.examine(ctx, subject, baseline)
		if err != nil {
			return err
		}
		c.listVerification(judgment.Commands(), subject.Config)
		verdict := judgment.Verdict()
		c.result.Evidence, dry.Refusals = verdict.Evidence, append(dry.Refusals, verdict.Refusals...)
		return nil
	}

	defer c.startSelfTests(ctx, subject.Config)()
	var judgment *proof.Judgment
	var tree *record.Tree
	// The lock keeps another verb from writing after the record is read and before the snapshot sees it.
	if err := c.root.Update(ctx, func(store.Writer) (err error) {
		judgment, tree, err = c.examine(ctx, subject, baseline)
		return err
	}); err != nil {
		return err
	}
	findings, err := c.runChecks(ctx, judgment, tree)
	if err != nil {
		return err
	}
	mayVerifyAgain := true
	conclude := func(w store.Writer, here *pointer.Position) error {
		recordChanged, err := judgment.Recheck(ctx)
		if err == nil && judgment.LearnedByproducts() {
			err = baseline.Save(subject)
		}
		verdict := judgment.Verdict()
		if err := cmp.Or(err, slices.Concat(verdict.Refusals, findings).Err()); err != nil {
			return err
		}
		if recordChanged && mayVerifyAgain {
			return errRecordChanged
		} else if recordChanged {
			if tree, err = c.load(ctx); err != nil {
				return err
			}
		}
		if err := c.finish(ctx, w, here, tree, c.doneRecord(verdict)); err != nil {
			return err
		}
		proof.Forget(subject)
		return nil
	}
	if err := c.update(ctx, conclude); !errors.Is(err, errRecordChanged) {
		return err
	}
	mayVerifyAgain = false
	if findings, err = c.verifyAgain(ctx); err != nil {
		return err
	}
	return c.update(ctx, conclude)
}

// errRecordChanged gives up the lock, since verification may run the project's commands.
var errRecordChanged = errors.New("the record changed while the checks ran")

// examine finds what the session has changed, and loads the record meanwhile.
func (c *closing) examine(
	ctx context.Context, subject proof.Subject, baseline *proof.Baseline,
) (judgment *proof.Judgment, tree *record.Tree, err error) {
	var loading errgroup.Group
	loading.Go(func() (err error) { tree, err = c.load(ctx); return err })
	judgment, err = proof.Examine(ctx, subject, baseline, c.options.Waivers)
	if err := cmp.Or(err, loading.Wait()); err != nil {
		return nil, nil, err
	}
	judgment.Consult(tree)
	return judgment, tree, nil
}

// runChecks runs the session's checks and then strict verification, whose findings it returns.
func (c *closing) runChecks(ctx context.Context, judgment *proof.Judgment, tree *record.Tree) (problem.List, error) {
	if err := c.reopen(tree); err != nil {
		return nil, err
	}
	if err := judgment.RunChecks(ctx, c.options.Progress); err != nil {
		return nil, fmt.Errorf("the close was stopped, and nothing was written: %w", err)
	}
	return c.verify(ctx, tree, c.at, judgment.GitStatus())
}

// verifyAgain verifies a record that a check, or anything else, has changed since it was loaded.
func (c *closing) verifyAgain(ctx context.Context) (problem.List, error) {
	tree, err := record.Load(ctx, c.root)
	if err != nil {
		return nil, err
	}
	if err := c.reopen(tree); err != nil {
		return nil, err
	}
	return c.verify(ctx, tree, c.at, nil)
}

// reopen marks the session open in memory: a status written by hand is no obstacle to the close that earns it.
func (c *closing) reopen(tree *record.Tree) error {
	if c.at.Session.Status == card.StatusOpen {
		return nil
	}
	reopened, err := c.withStatus(card.StatusOpen)
	if err == nil {
		tree.Apply(reopened)
	}
	return err
}

// doneRecord puts a verdict with no refusals in the result, and returns its record.
func (c *closing) doneRecord(verdict proof.Verdict) *record.Close {
	if verdict.Doubt != "" {
		for line := range strings.Lines("in the copy, the check printed:\n" + verdict.Doubt) {
			fmt.Fprintln(c.options.Progress, strings.TrimSuffix(line, "\n"))
		}
	}
	verdict.Receipt = c.result.Receipt
	c.result.Evidence = verdict.Evidence
	entry := c.newRecord(record.Done)
	entry.Work = verdict.Work
	c.result.ProofDetail = cmp.Or(verdict.Advice, verdict.ProofDetail)
	return entry
}
