package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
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
	judgment, err := proof.Examine(ctx, subject, baseline, c.options.Waivers)
	if err != nil {
		return err
	}
	tree, err := record.Load(ctx, c.root)
	if err != nil {
		return err
	}
	judgment.Consult(tree)
	if dry := c.result.DryRun; dry != nil {
		c.listVerification(judgment.Commands(), tree.Config)
		verdict := judgment.Verdict()
		c.result.Evidence, dry.Refusals = verdict.Evidence, append(dry.Refusals, verdict.Refusals...)
		return nil
	}
	if err := judgment.RunChecks(ctx, c.options.Progress); err != nil {
		return fmt.Errorf("the close was stopped, and nothing was written: %w", err)
	}
	// A status written by hand is no obstacle to the close that earns it.
	if c.at.Session.Status != card.StatusOpen {
		reopened, err := c.withStatus(card.StatusOpen)
		if err != nil {
			return err
		}
		tree.Apply(reopened)
	}
	findings, err := c.verify(ctx, tree, c.at)
	if err != nil {
		return err
	}
	return c.commit(ctx, func(w store.Writer, here *pointer.Position) error {
		recordMoved, err := judgment.LookAgain(ctx)
		if err == nil && judgment.LearnedByproducts() {
			err = baseline.Save(subject)
		}
		verdict := judgment.Verdict()
		if err := cmp.Or(err, slices.Concat(verdict.Refusals, findings).Err()); err != nil {
			return err
		}
		if recordMoved {
			if tree, err = record.Load(ctx, c.root); err != nil {
				return err
			}
		}
		if verdict.Receipt = c.result.Receipt; verdict.Doubt != "" {
			for line := range strings.Lines("in the copy, the check printed:\n" + verdict.Doubt) {
				fmt.Fprintln(c.options.Progress, strings.TrimSuffix(line, "\n"))
			}
		}
		c.result.Evidence = verdict.Evidence
		entry := c.newRecord(record.Done)
		entry.Work = verdict.Work
		c.result.ProofDetail = cmp.Or(verdict.Advice, verdict.ProofDetail)
		if err := c.finish(ctx, w, here, tree, entry); err != nil {
			return err
		}
		proof.Forget(subject)
		return nil
	})
}

func (c *closing) listVerification(commands []string, config record.Config) {
	for _, class := range config.Classes {
		commands = append(commands, class.Run)
	}
	for _, projection := range config.Projections {
		commands = append(commands, projection.Run)
	}
	c.result.DryRun.Commands, c.result.DryRun.Verifies = lists.OrEmpty(commands), true
}

// verify runs strict verification on the tree as it would be with fresh maps, and the pointer at a position.
func (c *closing) verify(ctx context.Context, tree *record.Tree, at *pointer.Position) (problem.List, error) {
	if c.options.DryRun {
		c.listVerification(nil, tree.Config)
		return nil, nil
	}
	preview, err := at.Preview()
	if err != nil {
		return nil, err
	}
	tree.Apply(preview)
	fmt.Fprintln(c.options.Progress, "verifying the record")
	tree.Apply(projections.Maps(tree)...)
	receipt := checks.Judge(ctx, tree, classes.Roster, checks.Options{
		Strict: true, Verbs: c.options.Catalogue.Verbs, Flags: c.options.Catalogue.Flags,
		Progress: c.options.Progress, Memo: c.options.Memo,
	})
	c.result.Receipt = &record.ReceiptSummary{
		Runner: receipt.Runner, Tree: receipt.Tree, Exit: receipt.Exit,
		Applicable: receipt.Applicable, Registered: len(receipt.Classes),
	}
	problems := receipt.Problems()
	for i := range problems {
		problems[i].Kind = unverified
	}
	broken := lists.Trimmed([]string{receipt.Error})
	for _, class := range receipt.Classes {
		if class.Status == checks.Broken {
			broken = append(broken, class.Name+": "+class.Reason)
		}
	}
	if receipt.Exit == 0 {
		return nil, nil
	} else if receipt.Exit == 1 && len(problems) > 0 {
		return problems, nil
	}
	return nil, fmt.Errorf("strict verification broke, so nothing was closed: %s; "+
		"`coldstart verifystrict` shows the receipt", strings.Join(broken, "; "))
}
