package loop

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/loop/journal"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/proof/counts"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// land commits a session that was closed as done, and puts it on the run's branch.
// Unless the branch then holds just what was judged, the checks run again.
func (j *job) land(ctx context.Context, closed session.Closed) error {
	judged, err := j.treeWith(ctx, layout.CardFile(j.slug), closed.Record)
	if err != nil {
		return err
	}
	tree, err := j.withoutByproducts(ctx, judged)
	if err != nil {
		return err
	}
	commit, err := j.git.Commit(ctx, tree, j.message("Finish"), j.state.Base)
	if err != nil {
		return err
	}

	j.merging.Lock()
	defer j.merging.Unlock()
	tip := j.journal.Read().Tip
	if tip != j.state.Base || tree != judged || len(j.state.Recheck) > 0 {
		j.tell(Progress, "merging")
		merged, faults, err := j.merge(ctx, tip, commit, closed.Commands)
		if err != nil {
			return err
		} else if len(faults) > 0 {
			return j.sendBack(ctx, tip, faults)
		}
		if tip != j.state.Base {
			if commit, err = j.git.Commit(ctx, merged, j.message("Merge"), tip, commit); err != nil {
				return err
			}
		}
	}
	done := j.state
	done.Session, done.Done, done.Reason = journal.Session{}, done.Done+1, ""
	done.Caveats = lists.Union(done.Caveats, lists.Trimmed([]string{closed.Caveats()}))
	if err := j.journal.Update(func(run *journal.Run) { run.Tip, run.Sections[j.slug] = commit, done }); err != nil {
		return err
	}
	j.state = done
	return j.moveRunBranch(context.WithoutCancel(ctx), j.journal, tip, commit)
}

// withoutByproducts takes out the new files outside Changes. The close has let them pass, so the checks wrote them.
func (j *job) withoutByproducts(ctx context.Context, tree string) (string, error) {
	changes, err := j.diff(ctx, j.state.Base, tree)
	if err != nil || len(j.session.Changes) == 0 {
		return tree, err
	}
	scope := card.Paths(j.session.Changes)
	var removals []git.Entry
	for _, change := range changes {
		if !change.Old.Exists() && !layout.InRecord(change.Path) && !glob.AnyCovers(scope, change.Path) {
			removals = append(removals, git.Entry{Path: j.prefix + change.Path})
		}
	}
	return j.git.Overlay(ctx, tree, removals)
}

const resolveConflict = "edit the file so that it holds what both sides need, without the markers"

// merge returns the tree of a commit merged into the tip, or what is wrong with that.
func (j *job) merge(ctx context.Context, tip, commit string, own []record.CommandResult) (string, problem.List, error) {
	merged, conflicts, err := j.cherryPick(ctx, tip, commit)
	var faults problem.List
	for _, name := range conflicts {
		faults = append(faults, problem.Problem{
			Path: name, Message: "this conflicts with work that was merged meanwhile", Fix: resolveConflict,
		})
	}
	if err != nil || len(faults) > 0 {
		return "", faults, err
	}
	tree, err := j.refreshMaps(ctx)
	if err == nil {
		merged, err = j.git.TreeWith(ctx, j.top(), merged, j.fromTop(j.maps...))
	}
	if err == nil {
		ctx, faults, err = j.addDependencies(ctx)
	}
	if err != nil || len(faults) > 0 {
		return "", faults, err
	}
	theirs, err := j.checksMergedSince(ctx, tree, tip)
	if err != nil {
		return "", nil, err
	}
	if faults, err = j.recheck(ctx, lines(own), lists.Union(j.state.Recheck, theirs)); err != nil {
		return "", nil, err
	}
	return merged, append(faults, j.verify(ctx, tree)...), ctx.Err()
}

// cherryPick makes the worktree hold the tip with a commit's changes.
// It returns that tree, and the files that conflict.
func (j *job) cherryPick(ctx context.Context, tip, commit string) (tree string, conflicts []string, err error) {
	if err := j.checkOut(ctx, tip); err != nil {
		return "", nil, err
	}
	tree, paths, err := j.git.CherryPick(ctx, j.top(), commit)
	for _, path := range paths {
		name, _ := filepath.Rel(j.dir(), filepath.Join(j.top(), path)) // both are absolute
		if name = filepath.ToSlash(name); !layout.IsMap(name) {        // maps are made anew
			conflicts = append(conflicts, name)
		}
	}
	return tree, conflicts, err
}

// refreshMaps rewrites the worktree's maps, and returns its record.
func (j *job) refreshMaps(ctx context.Context) (*record.Tree, error) {
	tree, err := record.Load(ctx, j.worktree)
	if err != nil {
		return nil, err
	}
	maps := slices.DeleteFunc(projections.Maps(tree), func(file projections.File) bool {
		return !slices.Contains(j.maps, file.Path)
	})
	tree.Apply(maps...)
	return tree, j.worktree.Update(ctx, func(w store.Writer) error { return w.WriteAll(maps...) })
}

// checksMergedSince returns the checks of the sessions that the work has not seen.
// It may break those as well as its own.
func (j *job) checksMergedSince(ctx context.Context, tree *record.Tree, tip string) (theirs []string, err error) {
	changes, err := j.diff(ctx, j.state.Base, tip)
	for _, entry := range tree.Closes {
		if slices.ContainsFunc(changes, func(change git.Change) bool { return change.Path == entry.Path }) {
			theirs = append(theirs, lines(entry.Commands)...)
		}
	}
	return theirs, err
}

func lines(commands []record.CommandResult) []string {
	var lines []string
	for _, command := range commands {
		lines = append(lines, command.Run)
	}
	return lines
}

// recheck runs each check once. If one fails, theirs must hold in every later attempt too.
func (j *job) recheck(ctx context.Context, own, theirs []string) (faults problem.List, err error) {
	env := counts.Env(ctx)
	for _, line := range lists.Union(own, theirs) {
		j.tell(Progress, "after the merge: "+line)
		outcome, err := trial.Check(ctx, j.command(line, env))
		if err != nil {
			return nil, err
		} else if outcome.Failed() {
			faults = append(faults, problem.Problem{
				Path: layout.CardFile(j.slug), Kind: proof.CheckFailed, Fix: outcome.Fix, Detail: outcome.Output,
				Message: "on the merged files, the check " + phrase.Quote(line) + " " + outcome.Failure,
			})
		}
	}
	j.state.Recheck = theirs
	return faults, nil
}

func (j *job) verify(ctx context.Context, tree *record.Tree) (faults problem.List) {
	receipt := checks.Judge(ctx, tree, classes.Roster, checks.Options{
		Strict: true, Verbs: j.Catalogue.Verbs, Flags: j.Catalogue.Flags, Progress: progressWriter{j}, Memo: &j.memo,
	})
	for _, fault := range receipt.Problems() {
		fault.Message = "after the merge, " + fault.Message
		faults = append(faults, fault)
	}
	if receipt.Exit != 0 && len(faults) == 0 {
		why := cmp.Or(receipt.Error, "`coldstart verifystrict` shows why")
		return problem.List{{Path: layout.Dir, Message: "after the merge, strict verification broke: " + why}}
	}
	return faults
}

// sendBack moves the work onto the tip, for the agent to fix there. The agent
// could not have foreseen a new base, so its attempts are counted afresh.
func (j *job) sendBack(ctx context.Context, tip string, faults problem.List) error {
	if tip == j.state.Base {
		return j.refuse(faults)
	}
	var work string
	var conflicts []string
	if j.state.Work != "" {
		tree, found, err := j.cherryPick(ctx, tip, j.state.Work)
		if conflicts = found; err == nil {
			work, err = j.git.Commit(ctx, tree, j.message("Work on"), tip)
		}
		if err != nil {
			return err
		}
	}
	j.state.Base, j.state.Work, j.state.Conflicts, j.state.Tries, j.state.Unchanged = tip, work, conflicts, 0, 0
	return j.refuse(faults)
}
