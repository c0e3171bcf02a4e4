package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// A doneSession is a session that was closed as done on the branch.
type doneSession struct {
	*claim
	pair    pair
	old     *card.Session // as the base has it; nil if it was planned on the branch
	history fileHistory
}

// agreed reports whether the base holds terms for the session. A stub agreed to nothing.
func (d *doneSession) agreed() bool { return d.old != nil && len(d.old.Lacks()) == 0 }

// amended reports whether a person has let the terms change.
func (d *doneSession) amended() bool { return d.ending.Reasons.Amend != "" }

// covers reports whether the session may change a file. With no Changes, it may change any.
func (d *doneSession) covers(name string) bool {
	return len(d.block.Changes) == 0 || glob.AnyCovers(card.Paths(d.block.Changes), name)
}

func (d *doneSession) lists(name string) bool {
	_, listed := d.ending.Changed[name]
	return listed
}

// commands returns the checks that the session must pass: those that the base holds, and any that it has gained.
func (d *doneSession) commands() []string {
	if d.agreed() && !d.amended() {
		return lists.Union(commandsOf(d.block), commandsOf(d.old))
	}
	return commandsOf(d.block)
}

// changesTests reports whether the card or a waiver lets the session change what earlier tests expect.
func (d *doneSession) changesTests() bool {
	return d.block.ChangesTests != "" || d.ending.Reasons.ChangesTests != ""
}

// againstBase returns the terms that the base holds, and those of the branch.
func (b *branch) againstBase(d *doneSession) (was, now proof.Terms) {
	now = proof.TermsOf(d.section.Card, d.block, record.Config{})
	if !d.agreed() {
		return now, now
	}
	was = proof.TermsOf(d.pair.was.Card, d.old, record.Config{})
	if b.base.config.Format == 1 { // it had no lines that excuse a run, so its plans may gain them
		excuses := &card.Session{NoProof: d.block.NoProof, ChangesTests: d.block.ChangesTests}
		was = append(was, termsOf(excuses, record.Config{})...)
	}
	return was, now
}

// termsOf returns the terms of a session that stands alone.
func termsOf(block *card.Session, config record.Config) proof.Terms {
	return proof.TermsOf(&card.Card{Sessions: []*card.Session{block}}, block, config)
}

func describe(terms proof.Terms) []string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.String()
	}
	return texts
}

// judgeTerms compares a session's card with the base's, and with its own record.
func (b *branch) judgeTerms(d *doneSession) {
	was, now := b.againstBase(d)
	if weakened := describe(was.Weakened(now)); len(weakened) > 0 && !d.amended() {
		p := d.problem("with no waiver, these terms of the base were removed, reworded or eased:",
			"restore them, or merge the new plan first; or "+d.reopenFix("--amend WHY"))
		p.Detail = strings.Join(weakened, "\n")
		b.refute(termsClass, d.claim, p)
	}
	if unseen := history.AddedSinceClose(d.block, d.ending); len(unseen) > 0 {
		b.refute(recordsClass, d.claim, d.problem("its close never saw "+phrase.List(unseen, mostNamed),
			"move that to a new session, or "+d.reopenFix("")))
	}
	for _, command := range d.ending.Commands {
		if !slices.Contains(commandsOf(d.block), command.Run) {
			b.refute(recordsClass, d.claim, d.problem("its record has the check "+phrase.Quote(command.Run)+
				", and its card does not", "put the check back; "+retireFix))
		}
	}
	outside := slices.DeleteFunc(slices.Sorted(maps.Keys(d.ending.Changed)), d.covers)
	if len(outside) > 0 && d.ending.Reasons.Outside == "" {
		b.refute(termsClass, d.claim, d.problem("with no waiver, it changed "+phrase.List(outside, mostNamed)+
			" outside its Changes", "undo that, or "+d.reopenFix("--outside WHY")))
	}
}

// judgeEarlierSessions looks at what the branch did to the base's sessions, other than finishing them.
func (b *branch) judgeEarlierSessions(p pair) {
	if p.was == nil || p.now != nil && len(p.now.Problems) > 0 {
		return
	}
	for _, old := range p.was.Sessions {
		block, wasDone := p.later(old), old.Status == card.StatusDone
		finding := problem.Problem{Path: p.was.Path, Fix: reviewFix}
		if block != nil {
			finding.Path, finding.Line = p.now.Path, block.Line
		}
		saying := func(what string) problem.Problem {
			finding.Message = fmt.Sprintf("session %d of %s: %s", old.Number, p.was.Slug, what)
			return finding
		}
		switch {
		case block == nil && len(old.Lacks()) == 0:
			b.warn(exceptionsClass, saying("it was "+string(old.Status)+" in the base, and is no longer on a card"))
		case block == nil || !wasDone:
		case block.Status == card.StatusOpen:
			b.warn(exceptionsClass, saying("it was done in the base, and is open again"))
		case block.Retired != "" && old.Retired == "":
			b.warn(exceptionsClass, saying("its checks were retired ("+block.Retired+")"))
		case block.Status == card.StatusDone && block.Retired == "" && !p.closedAgain(block):
			for _, line := range lists.Missing(commandsOf(block), commandsOf(old)) {
				finding.Fix = "put the check back; " + retireFix
				b.fail(termsClass, saying("it is done, and its check "+phrase.Quote(line)+" was removed or reworded"))
			}
		}
	}
}

// closedAgain reports whether a done session rests on a record that the base lacks.
func (p pair) closedAgain(block *card.Session) bool {
	ending := p.now.Ending(block)
	return ending != nil && block.Status == card.StatusDone && recordNamed(p.was, ending.Name()) == nil
}

// judgeConfig lists the settings that ask less than the base's do.
func (b *branch) judgeConfig() {
	for _, term := range termsOf(&card.Session{}, b.base.config).Weakened(termsOf(&card.Session{}, b.config)) {
		b.warn(exceptionsClass, problem.Problem{
			Path: layout.ConfigFile, Fix: reviewFix,
			Message: "the config may ask less than the base's, where this differs: " + term.Text,
		})
	}
}

// runRemovedClasses runs the base's own classes that the branch has removed or changed. Verification
// no longer does, and the sessions were closed under them unless a waiver says otherwise.
func (b *branch) runRemovedClasses(ctx context.Context) error {
	if len(b.done) == 0 || slices.ContainsFunc(b.done, (*doneSession).amended) {
		return nil
	}
	for _, lost := range b.base.config.Classes {
		if slices.ContainsFunc(b.config.Classes, func(kept record.ProjectClass) bool { return kept.Run == lost.Run }) {
			continue
		}
		input := b.trialInput(b.base.config, []string{lost.Run})
		input.Config.Timeout = lost.Timeout
		result, err := trial.Run(ctx, input)
		if err != nil {
			return err
		}
		if after := result.Checks[0].After; after.Exit != 0 {
			b.fail(termsClass, problem.Problem{
				Path: layout.ConfigFile, Detail: after.Output,
				Message: "the base's class " + lost.Name +
					" was removed or changed with no waiver, and it " + after.Failure,
				Fix: "restore the class and make it pass, or merge the new config first",
			})
		}
	}
	return nil
}
