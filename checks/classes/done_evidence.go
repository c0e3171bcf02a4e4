package classes

import (
	"context"
	"fmt"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func doneEvidence() checks.Class {
	const (
		closeFile = layout.SectionsDir + "/a/closes/1.json"
		closed    = `{"format": 1, "outcome": "done", "session": 1, "commands": [{"run": "true"}], "receipt": {}}`
	)
	return checks.Class{
		Name:    "done-evidence",
		Summary: "Each done session has a close on record",
		Doc: "`Status: done` is a claim, and the close record is its evidence. A session marked done by hand is a ratchet, " +
			"and so is one that has gained an open step or a command since its close, as a merge can give it. " +
			"Imported work counts, and is noted as never verified here. A malformed close record is an error.",
		Run: runDoneEvidence,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{Plant: hermetic.Files{testCard: testSession + "Status: done\n"}, Subject: testCard, Says: "no successful close", Ratchet: true},
			{Plant: hermetic.Files{closeFile: `{"format": 1, "outcome": "done", "session": 1}`}, Subject: closeFile, Says: "without passing checks"},
			{
				Plant:   hermetic.Files{testCard: testSession + "Status: done\n### Checks\n- `false`\n", closeFile: closed},
				Subject: testCard, Says: "never saw", Ratchet: true,
			},
		}},
	}
}

func runDoneEvidence(_ context.Context, p *checks.Pass) error {
	for _, entry := range p.Tree.Closes {
		p.Report(entry.Problems...)
	}
	done, imported := 0, 0
	for _, plan := range p.Tree.Cards {
		if !p.Sound(plan.Source) {
			continue
		}
		for _, session := range plan.Sessions {
			if session.Status != card.StatusDone {
				continue
			}
			done++
			if proof := p.Tree.Proof(plan.Slug, session.Number); proof == nil {
				p.Ratchet(problem.Problem{
					Path: plan.Path, Line: session.StatusLine,
					Message: fmt.Sprintf("session %d is marked done, with no successful close on record", session.Number),
					Fix:     "write `Status: open`, and let `coldstart close` mark it done",
				})
			} else if proof.Outcome == record.Imported {
				imported++
			} else if unproved := proof.Unproved(session); len(unproved) > 0 {
				p.Ratchet(problem.Problem{
					Path: plan.Path, Line: session.StatusLine,
					Message: fmt.Sprintf("session %d is marked done, but its close never saw %s", session.Number, phrase.List(unproved, 3)),
					Fix:     "move that to a new session, or write `Status: open` and let `coldstart close` mark it done again",
				})
			}
		}
	}
	if imported > 0 {
		p.Notef("%s imported as done, and never verified here", phrase.Count(imported, "session"))
	}
	p.Judged(done, "done session")
	return nil
}
