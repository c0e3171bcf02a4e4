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
func logsOf(j *journal.Journal) string { return "runs/" + j.ID }

// choose returns the earlier run to carry on, or nil. One that was cut short comes first.
func (r *runner) choose(ctx context.Context, left []*journal.Journal, head string) *journal.Journal {
	var finished *journal.Journal
	for _, earlier := range left {
		if !r.canCarryOn(ctx, earlier, head) {
			continue
		} else if earlier.Read().Phase != journal.Finished {
			return earlier
		}
		finished = cmp.Or(finished, earlier)
	}
	return finished
}

// canCarryOn reports whether a run has the present plan, and a branch that no person has taken over.
func (r *runner) canCarryOn(ctx context.Context, earlier *journal.Journal, head string) bool {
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

// takeOver puts in order the runs that were killed, and forgets those that can never be carried on.
func (r *runner) takeOver(ctx context.Context, left []*journal.Journal, head string) error {
	for _, earlier := range left {
		err := r.mend(ctx, earlier)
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
			r.say("The earlier run in " + earlier.Dir + " could not be put in order: " + err.Error())
		case !hasLiveWork(earlier.Read()) && !r.canCarryOn(ctx, earlier, head):
			r.root.RemovePrivate(logsOf(earlier))
			_ = earlier.Delete() // what is left is only in a cache
		}
		earlier.Close()
	}
	return nil
}

func hasLiveWork(run journal.Run) bool {
	for _, section := range run.Sections {
		if section.Live {
			return true
		}
	}
	return false
}

// mend leaves a run as it would have been after Ctrl-C: its work on branches, and no worktrees.
func (r *runner) mend(ctx context.Context, earlier *journal.Journal) error {
	run := earlier.Read()
	if run.Phase != journal.Running && !hasLiveWork(run) {
		return nil
	}
	// A worktree that is half made would stop git from making another.
	for slug, section := range run.Sections {
		if !section.Live {
			if err := r.job(earlier, slug).clear(); err != nil {
				return err
			}
		}
	}
	for slug, section := range run.Sections {
		var err error
		if j := r.job(earlier, slug); section.Number != 0 && section.Kept == "" {
			err = j.putAway(ctx)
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
	return r.settle(ctx, earlier, journal.Stopped)
}

// reopen readies an earlier run to be carried on. A section whose branch a person has
// changed or deleted is no longer the run's. After a full run, the others are tried again.
func (r *runner) reopen(ctx context.Context) error {
	run := r.journal.Read()
	for slug, section := range run.Sections {
		j := r.job(r.journal, slug)
		tip, err := r.git.BranchTip(ctx, j.workBranch())
		switch {
		case err != nil || section.Live:
		case section.Kept != "" && tip != section.Kept:
			j.state.Session, j.state.Outcome = journal.Session{}, ""
			if tip != "" {
				j.state.Outcome, j.state.Reason = string(NeedsPerson), "a person has taken over "+j.workBranch()
			}
			err = j.save()
		case run.Phase == journal.Finished && section.Outcome != "" && (tip == "" || section.Kept != ""):
			j.state.Outcome, j.state.Tries, j.state.Idle, j.state.Unjudged = "", 0, 0, section.Work != ""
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
	if r.substitutes, err = r.git.Substitutes(ctx); err != nil {
		return err
	}
	if err := r.journal.Update(func(run *journal.Run) { run.Phase = journal.Running }); err != nil {
		return err
	}
	r.begun = true
	r.background.Go(func() { r.memo.Fill(ctx, classes.Roster(r.config)) }) // while the first agent works
	return r.git.SetBranch(ctx, runBranch(r.journal), r.journal.Read().Tip)
}

// finish notes how the run ended. After a failure it notes nothing, so that the next run mends it.
func (r *runner) finish(ctx context.Context, stopped error) error {
	run := r.journal.Read()
	for _, section := range run.Sections {
		if section.Number != 0 && section.Kept == "" && section.Outcome == "" && (section.Live || section.Work != "") {
			return nil
		}
	}
	switch {
	case !r.begun && len(run.Sections) == 0:
		return nil
	case stopped != nil:
		return r.settle(ctx, r.journal, journal.Stopped)
	}
	return r.settle(ctx, r.journal, journal.Finished)
}

// settle puts a run's branch at its last merge, and ends the run.
func (r *runner) settle(ctx context.Context, j *journal.Journal, phase journal.Phase) error {
	tip := j.Read().Tip
	if err := r.moveRunBranch(ctx, j, tip, tip); err != nil {
		return err
	}
	_ = trial.RemoveCopies(ctx) // of the worktrees that are gone; the next proof tries again
	return j.Update(func(run *journal.Run) { run.Phase = phase })
}
