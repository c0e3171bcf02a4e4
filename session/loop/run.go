package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/loop/agent"
	"github.com/coldstart/coldstart/session/loop/journal"
	"github.com/coldstart/coldstart/session/proof/trial/copies"
	"github.com/coldstart/coldstart/shell"
)

// Options say what to run, and within which limits.
type Options struct {
	Sections []string // none means all
	Agent    agent.Options
	Jobs     int           // sessions at once
	Attempts int           // at each session
	For      time.Duration // the whole run; zero means no limit
	DryRun   bool

	Programs  string                // a folder to add to the end of the agent's PATH
	Catalogue projections.Catalogue // of the verbs, for verification
	Report    func(Event)           // is called by several goroutines
}

// An Event tells what one section's job is doing or, without a Section, what the run is.
type Event struct {
	Section, Text string
	Kind          EventKind
}

// An EventKind says how much an event matters.
type EventKind int

// The kinds of event.
const (
	Step     EventKind = iota // worth a line in a log
	Progress                  // of interest only until the next event
	Last                      // the job is over
)

// A runner is one call of Run.
type runner struct {
	Options
	root    *store.Root // the user's checkout, which is only read
	prefix  string      // of the root, from git's top level
	config  record.Config
	plan    *plan
	agent   *agent.Agent
	git     *git.Writer
	journal *journal.Journal

	maps        []string // those that the project commits
	substitutes string   // what git.Writer.Substitutes said before any agent ran
	begun       bool     // there was work, so the journal and the branch exist
	claims      map[string]*flock.Flock
	memo        checks.Memo
	background  sync.WaitGroup
	merging     sync.Mutex
}

// Run takes each ready session in turn, until none is left or a limit is reached.
// With an error it still says what became of each section, if it came that far.
func Run(ctx context.Context, root *store.Root, options Options) (Result, error) {
	r := &runner{Options: options, root: root, prefix: root.GitPrefix(), claims: make(map[string]*flock.Flock)}
	head, err := r.check(ctx)
	if err != nil {
		return Result{}, err
	}
	dirs, _ := root.GitDirs()
	folder, err := copies.WorktreesDir(dirs.Top)
	if err != nil {
		return Result{}, fmt.Errorf("find a place for the worktrees: %w", err)
	}
	folder = filepath.Join(folder, store.Digest([]byte(root.Dir)))
	r.git = git.OpenWriter(ctx, dirs)
	earlier := journal.OpenEarlier(folder)
	defer r.release(earlier)
	if r.journal = cmp.Or(r.runToResume(ctx, earlier, head), journal.New(folder, head)); r.DryRun {
		return r.dryRun(ctx)
	}

	if err := r.recoverEarlierRuns(ctx, earlier, head); err != nil {
		return Result{}, err
	}
	if r.For > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.For, agent.Limit("the time of --for is up"))
		defer cancel()
	}
	stopped := r.work(ctx)
	ctx = context.WithoutCancel(ctx)
	err = r.finish(ctx, stopped)
	result, summaryErr := r.summarize(ctx, stopped)
	if _, isLimit := errors.AsType[agent.Limit](stopped); stopped != nil && !isLimit {
		err = fmt.Errorf("the run was stopped: %w; its work is kept, and the same command carries on", stopped)
	}
	return result, cmp.Or(err, summaryErr)
}

// check validates the options and the plan before anything is made, and returns the commit to start from.
func (r *runner) check(ctx context.Context) (head string, err error) {
	if err := shell.Enter(r.root.Dir, "run"); err != nil {
		return "", err
	}
	if r.agent, err = agent.New(r.Agent, r.Jobs); err != nil {
		return "", err
	}
	if r.config, err = record.ReadConfig(r.root); err != nil {
		return "", err
	}
	if head, err = r.committedPlan(ctx); err != nil {
		return "", err
	}
	if r.plan, err = loadPlan(ctx, r.root, r.Sections); err != nil {
		return "", err
	}
	return head, r.agent.Find(func(name string) bool {
		tracked, _ := git.Repo(r.root.Dir).Tracked(ctx, name)
		return len(tracked) > 0
	})
}

// release frees the journals and the sections. A section is held to the end, so
// that no other run can take it between two of its sessions.
func (r *runner) release(earlier []*journal.Journal) {
	for _, held := range append(earlier, r.journal) {
		held.Close()
	}
	for _, claim := range r.claims {
		_ = claim.Unlock() // at the latest, it ends with the process
	}
}

func (r *runner) say(text string) { r.Report(Event{Text: text}) }
