package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/proof"
)

// judge closes the session in a worktree that the agent never saw, and acts on the verdict.
func (j *job) judge(ctx context.Context) error {
	j.tell(Progress, "judging")
	if now, err := j.git.DriversAndReplacements(ctx); err != nil {
		return err
	} else if now != j.substitutes {
		return errors.New("git's filters, merge drivers or replaced objects have changed, so a checkout may not be " +
			"what was committed: look at `git config --list` and `git replace`")
	}
	if err := j.prepareWorktree(ctx); err != nil {
		return err
	}
	closeCtx, faults, err := j.addDependencies(ctx)
	if err != nil {
		return err
	} else if faults = append(faults, j.unresolved()...); len(faults) > 0 {
		return j.refuse(faults)
	}
	closed, err := session.Close(closeCtx, j.worktree, session.CloseOptions{
		Section: j.slug, Catalogue: j.Catalogue, Progress: progressWriter{j}, Memo: &j.memo,
	})
	refusals := problem.From(err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, syscall.ENOSPC):
		return err
	case refusals != nil:
		return j.routeRefusals(ctx, refusals)
	case err != nil: // the work can break one of the project's own classes
		return j.refuse(problem.List{{Path: layout.CardFile(j.slug), Message: err.Error()}})
	case closed.Outcome != record.Done || closed.Session != j.state.Number:
		return fmt.Errorf("the close of %s was not of session %d", j.slug, j.state.Number)
	case closed.Proof == record.UnknownProof:
		j.end(NeedsPerson, "the proof is unknown: "+closed.ProofDetail)
		return nil
	case record.Unchanged.In(closed.Exceptions):
		return j.refuse(problem.List{{
			Path: layout.CardFile(j.slug), Line: j.session.Line,
			Message: "git shows no change to a file in the session's Changes",
			Fix:     "do the work; if there is none to do, say why with `coldstart pause --blocker WHY`",
		}})
	}
	return j.land(ctx, closed)
}

// progressWriter reports each line of a close's progress.
type progressWriter struct{ *job }

func (p progressWriter) Write(line []byte) (int, error) {
	p.tell(Progress, strings.TrimSpace(string(line)))
	return len(line), nil
}

// unresolved names the files that conflicted in a merge, and still have its markers.
func (j *job) unresolved() (faults problem.List) {
	for _, name := range j.state.Conflicts {
		content, _ := os.ReadFile(filepath.Join(j.dir(), name)) // deleting it resolves the conflict too
		if line := textfile.ConflictLine(content); line > 0 {
			faults = append(faults, problem.Problem{
				Path: name, Line: line, Message: "the merge conflict is not resolved", Fix: resolveConflict,
			})
		}
	}
	return faults
}

// routeRefusals gives the agent the refusals that it can fix. If there are none, a person is needed.
func (j *job) routeRefusals(ctx context.Context, refusals problem.List) error {
	changed := []string{layout.CardFile(j.slug)}
	if j.state.Work != "" {
		changes, err := j.diff(ctx, j.state.Base, j.state.Work)
		if err != nil {
			return err
		}
		for _, change := range changes {
			changed = append(changed, change.Path)
		}
	}
	fixable := slices.DeleteFunc(slices.Clone(refusals), func(refusal problem.Problem) bool {
		outOfReach := layout.InRecord(refusal.Path) && !slices.Contains(changed, refusal.Path)
		return outOfReach || refusal.Kind == proof.Unconfirmed
	})
	if len(fixable) == 0 {
		j.end(NeedsPerson, summary(j.slug, refusals))
		return nil
	}
	return j.refuse(fixable)
}

// refuse keeps the reasons for the next attempt.
func (j *job) refuse(refusals problem.List) error {
	j.state.Unjudged, j.state.Refusal, j.state.Reason = false, formatRefusals(refusals), summary(j.slug, refusals)
	j.state.Waivable = !slices.ContainsFunc(refusals, func(refusal problem.Problem) bool {
		return !slices.Contains([]string{proof.NoProof, proof.ChangesTests, proof.OutOfScope}, refusal.Kind)
	})
	if j.state.AgentTrouble != "" {
		j.state.Reason = "the agent " + j.state.AgentTrouble + "; " + j.state.Reason
	}
	j.tell(Step, "refused: "+j.state.Reason)
	return j.save()
}

// summary puts a section's problems in one line.
func summary(slug string, problems problem.List) string {
	const longest = 600
	var texts []string
	for _, fault := range problems {
		text := fault.Message
		if fault.Path != layout.CardFile(slug) {
			text = fault.Path + ": " + text
		}
		texts = append(texts, text)
	}
	return phrase.ClipList(texts, "; ", longest)
}
