package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/problem"
)

func oneGoal() class {
	return class{
		name:    "one-goal",
		summary: "The active session has one job",
		doc: `A goal with the word "and" outside code is probably two sessions. This is a ratchet, and a line ` +
			"`One job: why` in the block clears it. Only the active session is judged, so a plan can be rough until its turn.",
		scope: bothShapes,
		run:   runOneGoal,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{testCard: "# A\n## Session 1: Two\nGoal: Parse and print.\n"}, subject: testCard, says: `"and"`, ratchet: true},
		}},
	}
}

func runOneGoal(_ context.Context, p *pass) error {
	switch plan, session, known := p.active(p.unjudged); {
	case !known:
	case session == nil || session.Status != card.StatusOpen:
		p.notef("no session is active, so no goal is owed")
	case session.TwoJobs():
		p.ratchet(problem.Problem{
			Path: plan.Path, Line: session.GoalLine, Message: `the goal has the word "and", so it is probably two sessions`,
			Fix: "split the session, or add a line `One job: why` below the goal",
		})
	}
	return nil
}
