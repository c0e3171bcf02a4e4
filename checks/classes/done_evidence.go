package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/history"
)

func doneEvidence() checks.Class {
	const (
		closeFile = layout.SectionsDir + "/a/closes/1.json"
		closed    = `{"format": 1, "outcome": "done", "session": 1, "commands": [{"run": "true"}], "receipt": {}}`
	)
	return checks.Class{
		Name:    "done-evidence",
		Summary: "Each finished session has a close on record",
		Doc: "`Status: done` or `dropped` is a claim, and the close record is its evidence. A session marked " +
			"by hand is a ratchet, and so is one that was taken up again after its close, or has gained a step or a " +
			"check since. Imported work counts, and is noted as never verified here.\n\n" +
			"A malformed close record is an error. A handoff whose parent record is missing, " +
			"or leads back to it, is a ratchet.",
		Run: runDoneEvidence,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant:   hermetic.Files{testCard: testSession + "Status: done\n"},
				Subject: testCard, Says: "no successful close", Ratchet: true,
			},
			{
				Plant:   hermetic.Files{closeFile: `{"format": 1, "outcome": "done", "session": 1}`},
				Subject: closeFile, Says: "without passing checks",
			},
			{
				Plant: hermetic.Files{
					testCard: testSession + "Status: done\n### Checks\n- `false`\n", closeFile: closed,
				},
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
		if !p.RequireValid(plan.Source) {
			continue
		}
		section := history.Of(plan, p.Tree.ClosesOf(plan.Slug))
		for _, fault := range section.Unlinked {
			if section.IsLive(fault.Path) {
				p.Ratchet(fault)
			} else {
				p.Notef("%s: %s", fault.Path, fault.Message)
			}
		}
		for _, session := range plan.Sessions {
			ending := section.Ending(session)
			if session.Status == card.StatusDone {
				done++
			}
			if ending != nil && ending.Outcome == record.Imported {
				imported++
			}
		}
		for _, fault := range section.StatusProblems(p.Tree.Config) {
			p.Ratchet(fault)
		}
	}
	if imported > 0 {
		p.Notef("%s imported as done, and never verified here", phrase.Count(imported, "session"))
	}
	p.NoteChecked(done, "done session")
	return nil
}
