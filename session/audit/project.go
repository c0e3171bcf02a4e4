package audit

import (
	"context"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// judgeProject runs the command checks of all done sessions, each distinct command once.
func (a *audit) judgeProject(ctx context.Context) error {
	var claims []*claim
	var lines []string
	for _, plan := range a.tree.Cards {
		section := history.In(a.tree, plan.Slug)
		a.fail(recordsClass, section.Problems...)
		a.fail(recordsClass, section.Malformed...)
		for _, block := range section.Sessions {
			if block.Status != card.StatusDone {
				continue
			}
			switch c := a.addClaim(section, block); {
			case c.Verdict == Imported:
			case block.Retired != "":
				c.setVerdict(Retired)
			case len(commandsOf(block)) == 0:
				c.setVerdict(Manual)
			default:
				claims, lines = append(claims, c), append(lines, commandsOf(block)...)
			}
		}
	}
	result, err := trial.Run(ctx, trial.Input{
		Root: a.root, Config: a.config, Checks: lists.Union(lines, nil), Progress: a.Progress, Memo: &a.memo,
	})
	if err != nil {
		return err
	}
	byLine := make(map[string]trial.CheckResult)
	for _, check := range result.Checks {
		byLine[check.Line] = check
	}
	for _, c := range claims {
		var results []trial.CheckResult
		for _, line := range commandsOf(c.block) {
			check := byLine[line]
			results = append(results, check)
			check.After.Output = "" // shown once, however many sessions share the command
			byLine[line] = check
		}
		a.judgeChecks(c, results)
		c.setVerdict(Holds)
	}
	a.noteRuns()
	return nil
}

// noteRuns says what ran, and what did not.
func (a *audit) noteRuns() {
	a.note(checksClass, phrase.Count(a.memo.Commands(), "distinct command")+" ran")
	for _, verdict := range []Verdict{Manual, Retired, Imported} {
		if names := a.report.sessionsWith(verdict); len(names) > 0 {
			a.note(checksClass, "not run, as "+string(verdict)+": "+phrase.List(names, mostNamed))
		}
	}
}
