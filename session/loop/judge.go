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
	j.tell(Passing, "judging")
	if now, err := j.git.Substitutes(ctx); err != nil {
		return err
	} else if now != j.substitutes {
		return errors.New("git's filters, merge drivers or replaced objects have changed, so a checkout may not be " +
			"what was committed: look at `git config --list` and `git replace`")
	}
	if err := j.stage(ctx); err != nil {
		return err
	}
	furnished, faults, err := j.furnish(ctx)
	if err != nil {
		return err
	} else if faults = append(faults, j.unresolved()...); len(faults) > 0 {
		return j.refuse(faults)
	}
	closed, err := session.Close(furnished, j.worktree, session.CloseOptions{
		Section: j.slug, Catalogue: j.Catalogue, Progress: passing{j}, Memo: &j.memo,
	})
	refusals := problem.From(err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, syscall.ENOSPC):
		return err
	case refusals != nil:
		return j.weigh(ctx, refusals)
	case err != nil: // the work can break one of the project's own classes
		return j.refuse(problem.List{{Path: layout.CardFile(j.slug), Message: err.Error()}})
	case closed.Outcome != record.Done || closed.Session != j.state.Number:
		return fmt.Errorf("the close of %s was not of session %d", j.slug, j.state.Number)
	case closed.Proof == record.UnknownProof:
		j.end(NeedsPerson, "the proof is unknown: "+closed.ProofDetail)
		return nil
	}
	return j.land(ctx, closed)
}

// passing reports each line of a close's progress.
type passing struct{ *job }

func (p passing) Write(line []byte) (int, error) {
	p.tell(Passing, strings.TrimSpace(string(line)))
	return len(line), nil
}

// unresolved names the files that conflicted in a merge, and still have its markers.
func (j *job) unresolved() (faults problem.List) {
	for _, name := range j.state.Conflicts {
		content, _ := os.ReadFile(filepath.Join(j.dir(), name)) // to delete it is one way out
		if line := textfile.ConflictLine(content); line > 0 {
			faults = append(faults, problem.Problem{
				Path: name, Line: line, Message: "the merge conflict is not resolved", Fix: mendConflict,
			})
		}
	}
	return faults
}

// weigh hands a person what no agent can mend, and the agent the rest.
func (j *job) weigh(ctx context.Context, refusals problem.List) error {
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
	mendable := slices.DeleteFunc(slices.Clone(refusals), func(refusal problem.Problem) bool {
		outOfReach := layout.InRecord(refusal.Path) && !slices.Contains(changed, refusal.Path)
		return outOfReach || refusal.Kind == proof.Unconfirmed
	})
	if len(mendable) == 0 {
		j.end(NeedsPerson, summary(j.slug, refusals))
		return nil
	}
	return j.refuse(mendable)
}

// refuse keeps the reasons for the next attempt.
func (j *job) refuse(refusals problem.List) error {
	j.state.Unjudged, j.state.Refusal, j.state.Reason = false, spellOut(refusals), summary(j.slug, refusals)
	j.state.Waivable = !slices.ContainsFunc(refusals, func(refusal problem.Problem) bool {
		return !slices.Contains([]string{proof.NoProof, proof.ChangesTests, proof.OutOfScope}, refusal.Kind)
	})
	if j.state.Amiss != "" {
		j.state.Reason = "the agent " + j.state.Amiss + "; " + j.state.Reason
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
