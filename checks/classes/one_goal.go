package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/problem"
)

func oneGoal() checks.Class {
	return checks.Class{
		Name:    "one-goal",
		Summary: "The active session has one job",
		Doc: `A goal with the word "and" outside code is probably two sessions. This is a ratchet, and a line ` +
			"`One job: why` in the block clears it. Only the active session is judged, " +
			"so a plan can be rough until its turn.",
		Run: runOneGoal,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant:   hermetic.Files{testCard: "# A\n## Session 1: Two\nGoal: Parse and print.\n"},
				Subject: testCard, Says: `"and"`, Ratchet: true,
			},
		}},
	}
}

func runOneGoal(_ context.Context, p *checks.Pass) error {
	switch plan, session, known := active(p, p.CannotJudge); {
	case !known:
	case session == nil:
		p.Notef("no active session")
	case session.TwoJobs():
		p.Ratchet(problem.Problem{
			Path: plan.Path, Line: session.GoalLine,
			Message: `the goal has the word "and", so it is probably two sessions`,
			Fix:     "split the session, or add a line `One job: why` below the goal",
		})
	}
	return nil
}
