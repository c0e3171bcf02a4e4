package loop

import (
	"cmp"
	"context"
	"slices"

	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/loop/journal"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// logsOf returns the private folder that holds a run's logs.
func logsOf(j *journal.Journal) string { return layout.RunLogsDir + "/" + j.ID }

// runToResume returns the earlier run to resume, or nil. One that was cut short comes first.
func (r *runner) runToResume(ctx context.Context, runs []*journal.Journal, head string) *journal.Journal {
	var finished *journal.Journal
	for _, earlier := range runs {
		if !r.canResume(ctx, earlier, head) {
			continue
		} else if earlier.Read().Phase != journal.Finished {
			return earlier
		}
		finished = cmp.Or(finished, earlier)
	}
	return finished
}

// canResume reports whether a run has the present plan, and a branch that no person has taken over.
func (r *runner) canResume(ctx context.Context, earlier *journal.Journal, head string) bool {
	run, repo, branch := earlier.Read(), git.Repo(r.git.Top), runBranch(earlier)
	// A killed run is carried on even so, under a new name if need be.
	if tip, _ := r.git.BranchTip(ctx, branch); tip != run.Tip && run.Phase != journal.Running {
		return false
	}
	if r.isCheckedOut(earlier, branch) {
		return false
	}
	if run.Start == head {
		tip, _ := repo.Commit(ctx, run.Tip) // the repository may have been cloned anew
		return tip != ""
	}
	if base, _ := repo.MergeBase(ctx, run.Start, head); base != run.Start || run.Phase == journal.Finished {
		return false
	}
	changes, err := r.diff(ctx, run.Start, head)
	replanned := slices.ContainsFunc(changes, func(change git.Change) bool { return layout.InRecord(change.Path) })
	return err == nil && !replanned
}

// recoverEarlierRuns cleans up after the runs that were killed, and forgets those that can never be resumed.
func (r *runner) recoverEarlierRuns(ctx context.Context, runs []*journal.Journal, head string) error {
	for _, earlier := range runs {
		err := r.recoverRun(ctx, earlier)
		switch {
		case earlier == r.journal:
			if err == nil {
				err = r.reopen(ctx)
			}
			if err != nil {
				return err
			}
			r.say("Carrying on with " + runBranch(earlier) + ".")
			continue
		case err != nil:
			r.say("The earlier run in " + earlier.Dir + " could not be recovered: " + err.Error())
		case !hasUncollectedWork(earlier.Read()) && !r.canResume(ctx, earlier, head):
			r.root.RemovePrivate(logsOf(earlier))
			_ = earlier.Delete() // what is left is only in a cache
		}
		earlier.Close()
	}
	return nil
}

func hasUncollectedWork(run journal.Run) bool {
	for _, section := range run.Sections {
		if section.Uncollected {
			return true
		}
	}
	return false
}

// recoverRun leaves a run as it would have been after Ctrl-C: its work on branches, and no worktrees.
func (r *runner) recoverRun(ctx context.Context, earlier *journal.Journal) error {
	run := earlier.Read()
	if run.Phase != journal.Running && !hasUncollectedWork(run) {
		return nil
	}
	// A worktree that is half made would stop git from making another.
	for slug, section := range run.Sections {
		if !section.Uncollected {
			if err := r.job(earlier, slug).removeWorktree(); err != nil {
				return err
			}
		}
	}
	for slug, section := range run.Sections {
		var err error
		if j := r.job(earlier, slug); section.Number != 0 && section.Saved == "" {
			err = j.saveToBranch(ctx)
		} else if section.Number == 0 && section.Outcome == "" { // the kill may have come just after a merge
			err = j.moveWorkBranch(ctx, "")
		}
		if err != nil {
			return err
		}
	}
	if run.Phase != journal.Running {
		return nil
	}
	return r.endRun(ctx, earlier, journal.Stopped)
}

// reopen prepares an earlier run to be resumed. A section whose branch a person has
// changed or deleted is no longer the run's. After a full run, the others are tried again.
func (r *runner) reopen(ctx context.Context) error {
	run := r.journal.Read()
	for slug, section := range run.Sections {
		j := r.job(r.journal, slug)
		tip, err := r.git.BranchTip(ctx, j.workBranch())
		switch {
		case err != nil || section.Uncollected:
		case section.Saved != "" && tip != section.Saved:
			j.state.Session, j.state.Outcome = journal.Session{}, ""
			if tip != "" {
				j.state.Outcome, j.state.Reason = string(NeedsPerson), "a person has taken over "+j.workBranch()
			}
			err = j.save()
		case run.Phase == journal.Finished && section.Outcome != "" && (tip == "" || section.Saved != ""):
			j.state.Outcome, j.state.Tries, j.state.Unchanged, j.state.Unjudged = "", 0, 0, section.Work != ""
			err = j.save()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// begin makes the journal and the branch, once there is work for them.
func (r *runner) begin(ctx context.Context) (err error) {
	if r.begun {
		return nil
	}
	if r.substitutes, err = r.git.DriversAndReplacements(ctx); err != nil {
		return err
	}
	if err := r.journal.Update(func(run *journal.Run) { run.Phase = journal.Running }); err != nil {
		return err
	}
	r.begun = true
	r.background.Go(func() { r.memo.Fill(ctx, classes.Roster(r.config)) }) // while the first agent works
	return r.git.SetBranch(ctx, runBranch(r.journal), r.journal.Read().Tip)
}

// finish notes how the run ended. After a failure it notes nothing, so that the next run recovers it.
func (r *runner) finish(ctx context.Context, stopped error) error {
	run := r.journal.Read()
	for _, section := range run.Sections {
		hasWork := section.Uncollected || section.Work != ""
		if section.Number != 0 && hasWork && section.Saved == "" && section.Outcome == "" {
			return nil
		}
	}
	switch {
	case !r.begun && len(run.Sections) == 0:
		return nil
	case stopped != nil:
		return r.endRun(ctx, r.journal, journal.Stopped)
	}
	return r.endRun(ctx, r.journal, journal.Finished)
}

// endRun puts a run's branch at its last merge, and ends the run.
func (r *runner) endRun(ctx context.Context, j *journal.Journal, phase journal.Phase) error {
	tip := j.Read().Tip
	if err := r.moveRunBranch(ctx, j, tip, tip); err != nil {
		return err
	}
	_ = trial.RemoveCopies(ctx) // of the worktrees that are gone; the next proof tries again
	return j.Update(func(run *journal.Run) { run.Phase = phase })
}
