package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/session/loop/journal"
)

// A run never moves or deletes a branch that is checked out, or that holds a commit which
// it did not put there. It cannot tell a person's commit from an agent's, so it leaves
// either in place, and goes on under a new name.

// runBranch returns the branch that holds a run's done work.
func runBranch(j *journal.Journal) string {
	if abandoned := j.Read().Abandoned; abandoned > 0 {
		return fmt.Sprintf("coldstart/run-%s-%d", j.ID, abandoned+1)
	}
	return "coldstart/run-" + j.ID
}

// workBranch returns the branch that holds the section's unfinished work.
func (j *job) workBranch() string {
	name := "coldstart/work-" + j.journal.ID + "/" + j.name()
	if j.state.Abandoned > 0 {
		return fmt.Sprintf("%s.%d", name, j.state.Abandoned+1)
	}
	return name
}

// isCheckedOut reports whether a worktree that is not one of the run's is on a branch.
func (r *runner) isCheckedOut(run *journal.Journal, branch string) bool {
	return slices.ContainsFunc(append(r.git.OtherWorktrees(), r.git.Top), func(top string) bool {
		return git.DirsOf(top).Branch() == branch && !strings.Contains(top, run.ID)
	})
}

// moveRunBranch moves a run's branch from the commit where the run left it.
func (r *runner) moveRunBranch(ctx context.Context, j *journal.Journal, from, to string) error {
	branch := runBranch(j)
	found, _ := r.git.BranchTip(ctx, branch) // a ref that git cannot read holds nothing
	losesCommits := false
	if found != from && found != "" {
		base, _ := git.Repo(r.git.Top).MergeBase(ctx, found, to)
		losesCommits = base != found
	}
	if losesCommits || found != to && r.isCheckedOut(j, branch) {
		if err := j.Update(func(run *journal.Run) { run.Abandoned++ }); err != nil {
			return err
		}
		r.sayAbandoned(branch, runBranch(j))
	}
	return r.git.SetBranch(ctx, runBranch(j), to)
}

// moveWorkBranch puts the section's work branch at a commit or, for none, deletes it.
func (j *job) moveWorkBranch(ctx context.Context, commit string) error {
	found, err := j.git.BranchTip(ctx, j.workBranch())
	if err != nil || found == commit {
		return err
	}
	j.leaveIfUsed(found, commit != "")
	// The journal goes first, so that the commit is known as the run's after a kill.
	if commit != "" {
		j.state.BranchTips = append(slices.Clip(j.state.BranchTips), commit)
	}
	if err := j.save(); err != nil {
		return err
	}
	return j.git.SetBranch(ctx, j.workBranch(), commit)
}

// leaveIfUsed gives the work branch, which is at tip, a new name if someone else has used the present one.
func (j *job) leaveIfUsed(tip string, hasWork bool) {
	branch := j.workBranch()
	if tip != "" && (!slices.Contains(j.state.BranchTips, tip) || j.isCheckedOut(j.journal, branch)) {
		if j.state.Abandoned++; hasWork {
			j.sayAbandoned(branch, j.workBranch())
		}
	}
}

func (r *runner) sayAbandoned(branch, instead string) {
	r.say("Someone else has used " + branch + ", so it is left as it is. The run's work is on " + instead + ".")
}
