package loop

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/loop/keep"
	"github.com/coldstart/coldstart/session/proof/trial/copies"
)

// collect reads all that is kept of the agent's worktree into the job's state. Work that
// no commit can hold stays in the worktree, for a person.
func (j *job) collect(ctx context.Context) error {
	j.state.Outcome = ""
	if _, err := os.Stat(j.top()); errors.Is(err, fs.ErrNotExist) {
		j.state.Uncollected, j.state.Unjudged = false, true
		return nil
	}
	leave := func(why string) error {
		j.end(NeedsPerson, "no branch can hold the work, so it is left in "+j.top()+": "+why)
		return ctx.Err()
	}
	j.readHandoff(ctx)
	tree, err := j.git.TreeOf(ctx, j.top(), j.state.Base)
	if err != nil {
		return leave(err.Error())
	}
	changes, err := j.git.Diff(ctx, j.state.Base, tree)
	if err != nil {
		return err
	} else if j.hasNestedWork(ctx, changes) {
		return leave("part of it is in another repository")
	}
	if tree, err = j.keptTree(ctx, tree, changes); err != nil {
		return err
	}
	// The same files keep the same commit, by which an attempt is known to have changed nothing.
	if ids, err := j.git.Find(ctx, cmp.Or(j.state.Work, j.state.Base)+"^{tree}"); err != nil {
		return err
	} else if ids[0] != tree {
		work, err := j.git.Commit(ctx, tree, j.message("Work on"), j.state.Base)
		if err != nil {
			return err
		}
		j.state.Work = work
	}
	j.state.Uncollected, j.state.Unjudged = false, true
	return nil
}

// keptTree returns the agent's tree with only the changes that count as its work.
func (j *job) keptTree(ctx context.Context, tree string, changes []git.Change) (string, error) {
	undo, err := j.undoRejected(ctx, changes)
	if err != nil {
		return "", err
	}
	if tree, err = j.git.Overlay(ctx, tree, undo); err != nil {
		return "", err
	}
	handoffs, err := j.otherHandoffs(ctx, changes, tree)
	if err != nil {
		return "", err
	}
	return j.git.Overlay(ctx, tree, handoffs)
}

// hasNestedWork reports whether the agent has made a repository in the worktree, or has changed a submodule.
func (j *job) hasNestedWork(ctx context.Context, changes []git.Change) bool {
	if slices.ContainsFunc(changes, func(change git.Change) bool { return change.New.IsRepository() }) {
		return true
	} else if _, err := os.Stat(filepath.Join(j.top(), ".gitmodules")); err != nil {
		return false
	}
	status, _ := git.Repo(j.top()).Status(ctx, "") // an agent that broke git's files has broken its submodules' too
	return len(status.Nested) > 0
}

// undoRejected returns what undoes the changes that are not kept.
func (j *job) undoRejected(ctx context.Context, changes []git.Change) (undo []git.Entry, err error) {
	rules := keep.Rules{Section: j.slug, Changes: card.Paths(j.session.Changes), Conflicts: j.state.Conflicts}
	j.state.Undone = nil
	private, err := j.usersIgnoredFiles(ctx, changes)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		path := change.Path
		if private[path] {
			undo = append(undo, git.Entry{Path: path})
			continue
		}
		name, inside := strings.CutPrefix(path, j.prefix)
		if change.Path = name; !inside {
			if keep.IsAnotherProjects(path) {
				undo = append(undo, git.Entry{Path: path, Version: change.Old})
			}
			continue
		}
		kept, whole, err := j.keptVersion(ctx, rules, change)
		if err != nil {
			return nil, err
		}
		if kept != change.New {
			undo = append(undo, git.Entry{Path: path, Version: kept})
		}
		if !whole {
			j.state.Undone = append(j.state.Undone, name)
		}
	}
	return undo, nil
}

// usersIgnoredFiles returns the new files that came from the user's checkout. They may be
// secrets, whatever the agent has made of .gitignore.
func (j *job) usersIgnoredFiles(ctx context.Context, changes []git.Change) (map[string]bool, error) {
	found, link := make(map[string]bool), j.fromTop(j.config.Link...)
	for _, change := range changes {
		if !change.Old.Exists() && copies.IsCopiedDependency(j.git.Top, change.Path, link) {
			found[change.Path] = true
		}
	}
	if len(found) == 0 {
		return found, nil
	}
	notIgnored, err := git.Repo(j.git.Top).Files(ctx)
	for _, name := range notIgnored {
		delete(found, name)
	}
	return found, err
}

// keptVersion returns the version of a file that is kept, and whether that is all of the agent's change.
func (j *job) keptVersion(
	ctx context.Context, rules keep.Rules, change git.Change,
) (kept git.Version, whole bool, err error) {
	switch ruling := rules.Rule(change); ruling {
	case keep.Kept:
		return change.New, true, nil
	case keep.OwnCard:
		edited, err := j.git.Content(ctx, change.New.ID)
		if err != nil {
			return kept, false, err
		}
		content, whole := keep.Card(j.slug, j.state.Number, j.planned, edited)
		id, err := j.git.Store(ctx, string(content))
		return git.Version{Mode: change.Old.Mode, ID: id}, whole, err
	case keep.FollowUp:
		content, err := j.git.Content(ctx, change.New.ID)
		if _, slug := layout.RoleOf(change.Path); keep.IsFollowUp(slug, content) {
			return change.New, true, err
		}
		return change.Old, false, err
	default:
		return change.Old, ruling == keep.Redone, nil
	}
}
