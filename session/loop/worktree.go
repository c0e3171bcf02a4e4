package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/proof/trial"
	"github.com/coldstart/coldstart/session/proof/trial/copies"
	"github.com/coldstart/coldstart/shell"
)

// name returns a name for the section that any branch or folder may have.
func (j *job) name() string {
	if name := layout.Slug(j.slug); name != j.slug {
		return name + "-" + store.Digest([]byte(j.slug))[:4]
	}
	return j.slug
}

// top is the section's worktree. Its path never changes, so that build caches stay warm.
func (j *job) top() string {
	return filepath.Join(j.journal.Dir, j.name()+"-"+store.Digest([]byte(j.journal.ID))[:6])
}

// dir is the project's root in the worktree.
func (j *job) dir() string { return filepath.Join(j.top(), j.prefix) }

// removeWorktree removes the worktree, in whatever state an agent or a kill has left it.
func (j *job) removeWorktree() error {
	var err error
	if j.worktree != nil {
		err, j.worktree = j.worktree.Close(), nil
	}
	return errors.Join(err, j.git.ForgetWorktree(j.top()), mirror.RemoveAll(j.top()))
}

// checkOut makes the worktree anew, at a commit.
func (j *job) checkOut(ctx context.Context, commit string) (err error) {
	if err = j.removeWorktree(); err == nil {
		err = j.git.AddWorktree(ctx, j.top(), commit)
	}
	if err == nil {
		j.worktree, err = store.Open(j.dir())
	}
	return err
}

// prepareWorktree makes the worktree anew with the session started at its base, and the work so far laid over that.
func (j *job) prepareWorktree(ctx context.Context) error {
	if err := j.checkOut(ctx, j.state.Base); err != nil {
		return err
	}
	_, err := session.Start(ctx, j.worktree, session.StartOptions{Section: j.slug})
	if err != nil || j.state.Work == "" {
		return err
	}
	return j.git.ApplyUnstaged(ctx, j.top(), j.state.Work)
}

// addDependencies gives the worktree its dependencies. It returns the context for commands
// that run there, and what is wrong with the project's setup.
func (j *job) addDependencies(ctx context.Context) (context.Context, problem.List, error) {
	ctx, err := copies.CopyDependencies(ctx, j.git.Top, j.top(), j.prefix, j.fromTop(j.config.Link...))
	if err != nil || j.config.Setup == "" {
		return ctx, nil, err
	}
	faults, err := j.setUp(ctx)
	return ctx, faults, err
}

func (j *job) setUp(ctx context.Context) (problem.List, error) {
	j.tell(Progress, "setting up")
	before, err := git.Repo(j.dir()).Status(ctx, j.prefix)
	if err != nil {
		return nil, err
	}
	setup, err := trial.Check(ctx, j.command(j.config.Setup, nil))
	if err != nil {
		return nil, err
	}
	fault := problem.Problem{
		Path: layout.ConfigFile, Message: "the setup " + setup.Failure, Fix: setup.Fix, Detail: setup.Output,
	}
	if !setup.Failed() {
		after, err := git.Repo(j.dir()).Status(ctx, j.prefix)
		written := lists.Missing(before.Dirty, after.Dirty)
		if err != nil || len(written) == 0 {
			return nil, err
		}
		fault.Message = "the setup changes " + phrase.List(written, mostNamed) + ", which would pass for work"
		fault.Fix, fault.Detail = "commit what it writes, or have git ignore that", ""
	}
	return problem.List{fault}, nil
}

// command is one of the project's commands, to run in the worktree.
func (j *job) command(line string, env []string) shell.Command {
	return shell.Command{
		Line: line, Dir: j.dir(), Env: env, Timeout: j.config.Timeout,
		Guards: []shell.Guard{{Root: j.dir(), Verb: "run"}},
	}
}

// fromTop returns paths of the project as git names them, without the empty ones.
func (j *job) fromTop(names ...string) []string {
	var paths []string
	for _, name := range lists.Trimmed(names) {
		paths = append(paths, j.prefix+name)
	}
	return paths
}

// treeWith returns the tree of the work, with the maps and the named files as the worktree has them.
func (j *job) treeWith(ctx context.Context, names ...string) (string, error) {
	return j.git.TreeWith(ctx, j.top(), cmp.Or(j.state.Work, j.state.Base), j.fromTop(append(names, j.maps...)...))
}

// message is a commit's.
func (j *job) message(verb string) string {
	return fmt.Sprintf("%s session %d of %s\n\n%s", verb, j.state.Number, j.slug, j.session.Goal)
}
