package checks

import (
	"context"
	"fmt"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func doneEvidence() class {
	const (
		closeFile = layout.SectionsDir + "/a/closes/1.json"
		closed    = `{"format": 1, "outcome": "done", "session": 1, "commands": [{"run": "true"}], "receipt": {}}`
	)
	return class{
		name:    "done-evidence",
		summary: "Each done session has a close on record",
		doc: "`Status: done` is a claim, and the close record is its evidence. A session marked done by hand is a ratchet, " +
			"and so is one that has gained an open step or a command since its close, as a merge can give it. " +
			"Imported work counts, and is noted as never verified here. A malformed close record is an error.",
		scope: bothShapes,
		run:   runDoneEvidence,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{testCard: testSession + "Status: done\n"}, subject: testCard, says: "no successful close", ratchet: true},
			{plant: hermetic.Files{closeFile: `{"format": 1, "outcome": "done", "session": 1}`}, subject: closeFile, says: "without passing checks"},
			{
				plant:   hermetic.Files{testCard: testSession + "Status: done\n### Checks\n- `false`\n", closeFile: closed},
				subject: testCard, says: "never saw", ratchet: true,
			},
		}},
	}
}

func runDoneEvidence(_ context.Context, p *pass) error {
	for _, entry := range p.tree.Closes {
		p.report(entry.Problems...)
	}
	done, imported := 0, 0
	for _, plan := range p.tree.Cards {
		if !p.sound(plan.Source) {
			continue
		}
		for _, session := range plan.Sessions {
			if session.Status != card.StatusDone {
				continue
			}
			done++
			if proof := p.tree.Proof(plan.Slug, session.Number); proof == nil {
				p.ratchet(problem.Problem{
					Path: plan.Path, Line: session.StatusLine,
					Message: fmt.Sprintf("session %d is marked done, with no successful close on record", session.Number),
					Fix:     "write `Status: open`, and let `coldstart close` mark it done",
				})
			} else if proof.Outcome == record.Imported {
				imported++
			} else if unproved := proof.Unproved(session); len(unproved) > 0 {
				p.ratchet(problem.Problem{
					Path: plan.Path, Line: session.StatusLine,
					Message: fmt.Sprintf("session %d is marked done, but its close never saw %s", session.Number, phrase.List(unproved, 3)),
					Fix:     "move that to a new session, or write `Status: open` and let `coldstart close` mark it done again",
				})
			}
		}
	}
	if imported > 0 {
		p.notef("%s imported as done, and never verified here", phrase.Count(imported, "session"))
	}
	p.judged(done, "done session")
	return nil
}
