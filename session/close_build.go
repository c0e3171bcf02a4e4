package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/shell"
)

// How a record says whether condition five was judged.
const (
	scopeChecked    = "checked"
	scopeNotChecked = "scope not checked: "
)

// closeBuild tries every condition, so that one refusal lists every reason.
func (c *closing) closeBuild(ctx context.Context) error {
	config, err := record.ReadConfig(c.root)
	if err != nil {
		return err
	}
	begun, err := c.beginning()
	if err != nil {
		return err
	}
	before, err := c.surveyForClose(ctx, begun)
	if err != nil {
		return err
	}
	c.result.Outcome = record.Done
	failed, err := c.runChecks(ctx, config.Timeout)
	if err != nil {
		return err
	}
	tree, err := record.Load(ctx, c.root)
	if err != nil {
		return err
	}
	unverified, err := c.verify(ctx, tree)
	if err != nil {
		return err
	}
	reasons := slices.Concat(c.openSteps(), failed, c.unconfirmed(), c.weakenedTerms(begun, tree.Config), c.outOfScope(tree, begun, before), unverified)
	if c.options.DryRun {
		c.result.Rehearsal.Refusals = append(c.result.Rehearsal.Refusals, reasons...)
	} else if len(reasons) > 0 {
		return reasons
	}
	return c.commit(ctx, func(w store.Writer, tree *record.Tree) error {
		after, err := c.surveyForClose(ctx, begun)
		if err != nil {
			return err
		}
		const fix = "run `coldstart close` again once nothing else is editing; if a check writes the file, add it to .gitignore"
		if moved := before.moved(after); len(moved) > 0 {
			return problem.Refuse(moved[0], 0, phrase.List(moved, 5)+" changed while the checks ran, so they prove nothing of the present files", fix)
		} else if before.head != after.head {
			return problem.Refuse(c.card.Path, c.session.Line, "git's HEAD moved while the checks ran", fix)
		}
		return c.finish(ctx, w, tree)
	})
}

func (c *closing) cardProblem(line int, message, fix string) problem.Problem {
	return problem.Problem{Path: c.card.Path, Line: line, Message: message, Fix: fix}
}

func (c *closing) openSteps() problem.List {
	var problems problem.List
	if lacks := c.session.Lacks(); len(lacks) > 0 {
		problems = append(problems, c.cardProblem(c.session.Line, fmt.Sprintf("session %d is a stub, lacking %s", c.session.Number, phrase.List(lacks, 3)),
			"add that to the card, or give the session up with `coldstart close --drop WHY`"))
	}
	for _, step := range c.session.Steps {
		if !step.Done {
			problems = append(problems, c.cardProblem(step.Line, "the step "+phrase.Quote(step.Text)+" is not ticked",
				"do it and tick it as `- [x]`, or stop here with `coldstart pause`"))
		}
	}
	return problems
}

// runChecks runs the card's commands, without the lock. Only an interrupt ends it early.
func (c *closing) runChecks(ctx context.Context, timeout time.Duration) (problem.List, error) {
	commands := slices.DeleteFunc(slices.Clone(c.session.Checks), func(check card.Check) bool { return check.Kind != card.CommandCheck })
	var problems problem.List
	for i, check := range commands {
		if c.options.DryRun {
			c.result.Rehearsal.Commands = append(c.result.Rehearsal.Commands, check.Text)
			continue
		}
		fmt.Fprintf(c.options.Progress, "check %d of %d: %s\n", i+1, len(commands), phrase.Clip(check.Text, nextBytes))
		var output shell.Tail
		began := time.Now()
		exit, err := shell.Command{
			Line: check.Text, Dir: c.root.Dir, Timeout: timeout, Stdout: &output, Stderr: &output,
			Guards: []shell.Guard{{Root: c.root.Dir, Verb: "close"}},
		}.Run(ctx)
		c.result.Commands = append(c.result.Commands, record.CommandResult{Run: check.Text, Exit: exit, Millis: time.Since(began).Milliseconds()})
		problem := c.cardProblem(check.Line, fmt.Sprintf("the check %s exited %d", phrase.Quote(check.Text), exit), "change the work until the command passes from the project's root")
		switch {
		case ctx.Err() != nil:
			return nil, fmt.Errorf("the close was interrupted, and nothing was written: %w", context.Cause(ctx))
		case errors.Is(err, shell.ErrTimeout):
			problem.Message = fmt.Sprintf("the check %s was stopped after %s", phrase.Quote(check.Text), timeout)
			problem.Fix = "make it finish sooner, or raise `timeout:` in " + layout.ConfigFile
		case err != nil:
			problem.Message = fmt.Sprintf("the check %s gave no exit code: %v", phrase.Quote(check.Text), err)
		case exit == 0:
			continue
		}
		problem.Detail = output.String()
		problems = append(problems, problem)
	}
	return problems, nil
}

func (c *closing) unconfirmed() problem.List {
	var problems problem.List
	for _, check := range c.session.Checks {
		if check.Kind != card.ManualCheck {
			continue
		}
		if c.result.NotRun = append(c.result.NotRun, check.Text); !c.options.Confirm {
			problems = append(problems, c.cardProblem(check.Line, "the manual check "+phrase.Quote(check.Text)+" is not confirmed",
				"once a person has made it, run `coldstart close --confirm`"))
		}
	}
	return problems
}

func (c *closing) weakenedTerms(begun beginning, config record.Config) problem.List {
	if begun.Baseline == nil {
		return nil
	}
	now := c.session.Terms()
	c.result.Widened, c.result.Amended = lists.Missing(begun.Changes, now.Changes), weakened(begun.Terms, now)
	for _, gate := range lists.Missing(config.Gates(), begun.Gates) {
		c.result.Amended = append(c.result.Amended, "in "+layout.ConfigFile+", "+gate)
	}
	if c.result.Reasons.Amend = c.options.Amend; c.options.Amend != "" || len(c.result.Amended) == 0 {
		return nil
	}
	found := c.cardProblem(c.session.Line, "since the session started, these were removed or reworded:",
		"restore them, or say why with `coldstart close --amend WHY`")
	found.Detail = strings.Join(c.result.Amended, "\n")
	return problem.List{found}
}

func (c *closing) outOfScope(tree *record.Tree, begun beginning, done work) problem.List {
	c.result.Reasons.Outside = c.options.Outside
	if done.unchecked != "" {
		c.result.Scope = scopeNotChecked + done.unchecked
		c.answered = done.within(card.Paths(c.session.Changes))
		return nil
	}
	c.result.Scope = scopeChecked
	c.answered, c.result.Outside = done.judge(tree, c.card.Slug, c.session, begun)
	if c.options.Outside != "" {
		return nil
	}
	var problems problem.List
	for _, name := range c.result.Outside {
		problems = append(problems, problem.Problem{
			Path: name, Message: "the file changed, and is not in the session's Changes",
			Fix: "undo the change, or say why with `coldstart close --outside WHY`",
		})
	}
	return problems
}

// verify runs strict verification on the tree as it would be with fresh maps.
func (c *closing) verify(ctx context.Context, tree *record.Tree) (problem.List, error) {
	if rehearsal := c.result.Rehearsal; rehearsal != nil {
		rehearsal.Verifies = true
		for _, class := range tree.Config.Classes {
			rehearsal.Commands = append(rehearsal.Commands, class.Run)
		}
		for _, projection := range tree.Config.Projections {
			rehearsal.Commands = append(rehearsal.Commands, projection.Run)
		}
		return nil, nil
	}
	fmt.Fprintln(c.options.Progress, "verifying the record")
	tree.Apply(projections.Maps(tree)...)
	receipt := checks.Judge(ctx, tree, classes.Roster, checks.Options{Strict: true, Verbs: c.options.Catalogue.Verbs, Flags: c.options.Catalogue.Flags, Progress: c.options.Progress})
	c.result.Receipt = &record.ReceiptSummary{
		Runner: receipt.Runner, Tree: receipt.Tree, Applicable: receipt.Applicable, Registered: len(receipt.Classes), Exit: receipt.Exit,
	}
	var problems problem.List
	broken := lists.Trimmed([]string{receipt.Error})
	for _, class := range receipt.Classes {
		if class.Status == checks.Broken {
			broken = append(broken, class.Name+": "+class.Reason)
		}
		for _, finding := range class.Findings {
			problems = append(problems, problem.Problem{
				Path: finding.Subject, Line: finding.Line, Message: class.Name + ": " + finding.Message, Fix: finding.Fix, Detail: finding.Detail,
			})
		}
	}
	if receipt.Exit == 0 {
		return nil, nil
	} else if receipt.Exit == 1 && len(problems) > 0 {
		return problems, nil
	}
	return nil, fmt.Errorf("strict verification broke, so nothing was closed: %s; `coldstart verifystrict` shows the receipt", strings.Join(broken, "; "))
}
