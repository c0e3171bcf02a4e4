package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/loop/agent"
	"github.com/coldstart/coldstart/session/loop/journal"
	"github.com/coldstart/coldstart/shell"
)

// A job takes one session of one section to its end.
type job struct {
	*runner
	journal *journal.Journal // the runner's, or that of an earlier run which is being recovered
	slug    string
	state   journal.Section

	planned  []byte        // the card at the base
	session  *card.Session // in that card
	worktree *store.Root   // nil while there is none
}

func (r *runner) job(of *journal.Journal, slug string) *job {
	return &job{runner: r, journal: of, slug: slug, state: of.Read().Sections[slug]}
}

func (j *job) save() error {
	return j.journal.Update(func(run *journal.Run) { run.Sections[j.slug] = j.state })
}

func (j *job) tell(kind EventKind, text string) {
	j.Report(Event{Section: j.slug, Text: text, Kind: kind})
}

// end gives the section an outcome other than done.
func (j *job) end(outcome Outcome, reason string) {
	j.state.Outcome, j.state.Reason = string(outcome), reason
}

// readCard reads the session as it was planned.
func (j *job) readCard(ctx context.Context) (err error) {
	if j.planned, err = j.git.Content(ctx, j.state.Base+":"+j.prefix+layout.CardFile(j.slug)); err != nil {
		return err
	}
	plan, err := card.Parse(j.slug, j.planned)
	if err != nil {
		return err
	}
	if j.session = plan.Session(j.state.Number); j.session == nil {
		return fmt.Errorf("the committed card of %s has no session %d", j.slug, j.state.Number)
	}
	return nil
}

// maxUnchanged is how many attempts in a row may change nothing.
const maxUnchanged = 2

// run ends with the session merged or its work saved on a branch, and with no worktree. Its error stops the run.
func (j *job) run(ctx context.Context) error {
	number := j.state.Number
	j.state.Saved = ""
	err := cmp.Or(j.readCard(ctx), j.save())
	for err == nil && j.state.Number != 0 && j.state.Outcome == "" {
		switch {
		case len(j.state.Handoff.Blockers) > 0:
			j.end(NeedsPerson, "blocked: "+strings.Join(j.state.Handoff.Blockers, "; "))
		case j.state.Unjudged:
			err = j.judge(ctx)
		case j.state.Tries >= j.Attempts || j.state.Unchanged >= maxUnchanged:
			j.giveUp()
		default:
			err = j.attempt(ctx)
		}
	}
	// Work must be saved all the more after an interrupt.
	ctx = context.WithoutCancel(ctx)
	if j.state.Number == 0 {
		j.tell(Last, fmt.Sprintf("session %d is done", number))
		return cmp.Or(err, j.moveWorkBranch(ctx, ""), j.removeWorktree())
	}
	err = cmp.Or(err, j.saveToBranch(ctx))
	if j.state.Outcome == "" {
		j.tell(Last, "stopped")
	} else {
		j.tell(Last, j.state.Outcome+": "+j.state.Reason)
	}
	return err
}

func (j *job) giveUp() {
	switch why := j.state.Reason; {
	case j.state.Waivable:
		j.end(NeedsPerson, "only a waiver would close it: "+why)
	case j.state.Unchanged >= maxUnchanged:
		j.end(Failed, "two attempts changed nothing: "+why)
	default:
		j.end(Failed, "the last attempt was refused: "+why)
	}
}

// attempt has the agent work in a new worktree, and keeps what it did.
func (j *job) attempt(ctx context.Context) error {
	if err := j.agent.CheckBudget(); err != nil {
		return err
	}
	j.tell(Progress, "making the worktree")
	if err := j.prepareWorktree(ctx); err != nil {
		return err
	}
	// Once there is work, a setup that fails may be the agent's to fix.
	ctx, faults, err := j.addDependencies(ctx)
	if err != nil {
		return err
	} else if len(faults) > 0 && j.state.Work == "" {
		j.end(NeedsPerson, summary(j.slug, faults))
		return nil
	}
	prompt, err := j.prompt(ctx)
	if err != nil {
		return err
	}
	file, err := j.openLog(prompt)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // each write was checked
	j.state.Uncollected = true
	if err := j.save(); err != nil {
		return err
	}

	j.tell(Step, fmt.Sprintf("session %d, attempt %d of %d", j.state.Number, j.state.Tries+1, j.Attempts))
	path := lists.Trimmed([]string{shell.Getenv(ctx, "PATH"), j.Programs})
	trouble, err := j.agent.Attempt(ctx, agent.Task{
		Dir: j.dir(), Prompt: prompt, Log: file, Commands: j.allowedCommands(j.session),
		Env:     []string{"COLDSTART_SECTION=" + j.slug, "PATH=" + strings.Join(path, string(filepath.ListSeparator))},
		Waiting: func(wait time.Duration) { j.tell(Step, fmt.Sprint("rate limited; trying again in ", wait)) },
	})
	if err != nil {
		return err
	}
	earlier := j.state.Work
	j.state.Attempts, j.state.Tries, j.state.AgentTrouble = j.state.Attempts+1, j.state.Tries+1, trouble
	if err := j.collect(ctx); err != nil {
		return err
	}
	if j.state.Unchanged++; j.state.Work != earlier {
		j.state.Unchanged = 0
	}
	return j.save()
}

// openLog opens the attempt's log, and begins it with the prompt.
func (j *job) openLog(prompt string) (*os.File, error) {
	folder, err := j.root.PrivateDir(logsOf(j.journal))
	if err != nil {
		return nil, err
	}
	j.state.Log = filepath.Join(folder, fmt.Sprintf("%s.%d.log", j.name(), j.state.Attempts+1))
	file, err := os.OpenFile(j.state.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(file, "%s\n----\n", prompt); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// saveToBranch pauses the session on a branch of its own, where a person or a later run can take it up.
func (j *job) saveToBranch(ctx context.Context) error {
	if err := j.readCard(ctx); err != nil {
		return err
	}
	if j.state.Uncollected {
		if err := j.collect(ctx); err != nil {
			return err
		}
	}
	if err := j.save(); err != nil || j.state.Uncollected {
		return err
	}
	if j.state.Work == "" && len(j.state.Handoff.Blockers) == 0 {
		return j.removeWorktree()
	}
	kept, err := j.pause(ctx)
	if err != nil {
		j.tell(Step, "the work is kept without its handoff: "+err.Error())
		kept = cmp.Or(j.state.Work, j.state.Base)
	}
	if err := cmp.Or(j.moveWorkBranch(ctx, kept), j.removeWorktree()); err != nil {
		return err
	}
	j.state.Saved = kept
	return j.save()
}

// pause returns a commit of the work, with the record that hands it over.
func (j *job) pause(ctx context.Context) (commit string, err error) {
	tip, err := j.git.BranchTip(ctx, j.workBranch())
	if err != nil {
		return "", err
	}
	j.leaveIfUsed(tip, true) // now, since the record names the branch
	if err := j.prepareWorktree(ctx); err != nil {
		return "", err
	}
	handoff := j.state.Handoff
	if j.state.Outcome == string(Failed) { // the reason stays out, since it can name files that no record may
		handoff.Next = strings.TrimSpace("A run gave up here; a close shows what is still wrong. " + handoff.Next)
	}
	paused, err := session.Pause(ctx, j.worktree, session.PauseOptions{
		Section: j.slug, Next: handoff.Next, Blockers: handoff.Blockers, Reading: handoff.Reading,
		Branch: j.workBranch(), // so that it is the place of whoever switches to that branch
	})
	if err == nil {
		_, err = j.refreshMaps(ctx)
	}
	if err != nil {
		return "", err
	}
	tree, err := j.treeWith(ctx, paused.Record)
	if err != nil {
		return "", err
	}
	return j.git.Commit(ctx, tree, j.message("Pause"), j.state.Base)
}
