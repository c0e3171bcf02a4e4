package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// The kinds of refusal.
const (
	NotStarted   = "not-started"
	Stub         = "stub"
	OpenStep     = "open-step"
	CheckFailed  = "check-failed"
	Unconfirmed  = "unconfirmed"
	TermsChanged = "terms-changed"
	OutOfScope   = "out-of-scope"
	NoProof      = "no-proof"
	ChangesTests = "changes-tests"
	Moved        = "moved" // something changed while the checks ran
)

// Waivers are a person's word that a condition need not hold.
type Waivers struct {
	Confirm bool // the manual checks were made
	record.Reasons
}

// A Judgment is one look at whether a session is done. After Examine, call
// Consult, RunChecks and Recheck in that order; Verdict tells what is known so far.
type Judgment struct {
	Subject
	baseline *Baseline // nil if the session was never started
	waivers  Waivers

	replanned Terms
	found     *changeSet
	times     map[string]time.Time // of the untracked files outside Changes, before the checks ran
	watched   map[string]string    // without git: fingerprints of the files in Changes
	waits     []string
	result    *trial.Result // nil until the checks have run
	moved     problem.List
	learned   bool
}

// Examine finds what the session has changed. The baseline is nil if it was never started.
func Examine(ctx context.Context, s Subject, baseline *Baseline, waivers Waivers) (j *Judgment, err error) {
	j = &Judgment{Subject: s, baseline: baseline, waivers: waivers}
	if j.found, err = baseline.findChanges(ctx, s); err != nil {
		return nil, err
	}
	if baseline != nil {
		j.replanned = baseline.Replanned
	} else {
		j.replanned = replanned(ctx, s, committedTerms(ctx, j.found.snapshots, j.found.now.Head, s))
	}
	if j.times = j.found.modTimesOutside(); j.found.snapshots == nil {
		j.watched, err = fingerprintChanges(ctx, s)
	}
	return j, err
}

// Consult reads from the rest of the record which sections this one still waits for.
func (j *Judgment) Consult(tree *record.Tree) { j.waits = j.Section.WaitsIn(tree) }

// Commands returns the session's command checks.
func (j *Judgment) Commands() []string {
	var lines []string
	for _, check := range j.checks(card.CommandCheck) {
		lines = append(lines, check.Text)
	}
	return lines
}

func (j *Judgment) checks(kind card.CheckKind) []card.Check {
	return slices.DeleteFunc(slices.Clone(j.Session.Checks), func(c card.Check) bool { return c.Kind != kind })
}

// A Verdict is the evidence that a session is done. It holds only if there are no refusals.
type Verdict struct {
	record.Evidence
	record.Work
	Refusals problem.List

	// These are for a proof that is unknown. No record may hold them, since they can name ignored files.
	Advice string // why, and how to fix it
	Doubt  string // the output that shows why
}

// Verdict judges every condition.
func (j *Judgment) Verdict() Verdict {
	v := &Verdict{Work: j.found.work()}
	j.judgeSteps(v)
	j.judgeRuns(v)
	j.judgeManualChecks(v)
	j.judgeTerms(v)
	j.judgeScope(v)
	if len(j.waits) > 0 {
		v.addException(record.BeforeNeeds, "", "closed before "+phrase.List(j.waits, mostNamed)+" was finished")
	}
	v.Refusals = append(v.Refusals, j.moved...)
	return *v
}

// mostNamed bounds the items that one sentence names.
const mostNamed = 10

func (v *Verdict) addException(kind record.ExceptionKind, reason, detail string) {
	const mostBytes = 1000
	exception := record.Exception{Kind: kind, Detail: phrase.Clip(detail, mostBytes), Reason: reason}
	v.Exceptions = append(v.Exceptions, exception)
}

// refuse adds a reason that concerns a line of the card, and returns it for more detail.
func (j *Judgment) refuse(v *Verdict, kind string, line int, message, fix string) *problem.Problem {
	refusal := problem.Problem{Kind: kind, Path: j.Section.Path, Line: line, Message: message, Fix: fix}
	v.Refusals = append(v.Refusals, refusal)
	return &v.Refusals[len(v.Refusals)-1]
}

// closeWith returns the command that closes this section with a flag.
func (j *Judgment) closeWith(flag string) string {
	return "`coldstart close " + phrase.ShellWord(j.Section.Slug) + " " + flag + "`"
}

func (j *Judgment) judgeSteps(v *Verdict) {
	if lacks := j.Session.Lacks(); len(lacks) > 0 {
		j.refuse(v, Stub, j.Session.Line,
			fmt.Sprintf("session %d is a stub, lacking %s", j.Session.Number, phrase.List(lacks, mostNamed)),
			"add that to the card, or give the session up with "+j.closeWith("--drop WHY"))
	}
	for _, step := range j.Session.Steps {
		if !step.Done {
			j.refuse(v, OpenStep, step.Line, "the step "+phrase.Quote(step.Text)+" is not ticked",
				"do it and tick it as `- [x]`, or stop here with `coldstart pause`")
		}
	}
}

func (j *Judgment) judgeManualChecks(v *Verdict) {
	for _, check := range j.checks(card.ManualCheck) {
		if v.NotRun = append(v.NotRun, check.Text); !j.waivers.Confirm {
			j.refuse(v, Unconfirmed, check.Line, "the manual check "+phrase.Quote(check.Text)+" is not confirmed",
				"once a person has made it, run "+j.closeWith("--confirm"))
		}
	}
	if len(v.NotRun) > 0 && j.waivers.Confirm {
		v.addException(record.ConfirmWaiver, "", strings.Join(v.NotRun, "; "))
	}
}

func (j *Judgment) judgeTerms(v *Verdict) {
	if len(j.replanned) > 0 {
		v.addException(record.Replanned, "", strings.Join(j.replanned.describe(Term.published), "; "))
	}
	if j.baseline == nil {
		return
	}
	if j.baseline.Unplanned {
		v.addException(record.Unplanned, "", "its work includes commits from before its plan was committed")
	}
	now := TermsOf(j.Section.Card, j.Session, j.Config)
	// The reason is kept even if nothing needs it here: an audit compares the terms with an earlier plan.
	v.Reasons.Amend = j.waivers.Amend
	if weakened := j.baseline.Terms.Weakened(now); len(weakened) > 0 && j.waivers.Amend == "" {
		j.refuse(v, TermsChanged, j.Session.Line,
			"since the session started, these terms were removed, reworded or eased:",
			"restore them, or say why with "+j.closeWith("--amend WHY"),
		).Detail = strings.Join(weakened.describe(Term.String), "\n")
	} else if len(weakened) > 0 {
		v.Amended = bounded(weakened.describe(Term.published))
		v.addException(record.AmendWaiver, j.waivers.Amend, strings.Join(v.Amended, "; "))
	}
	if v.Widened = bounded(j.baseline.Terms.Widened(now)); len(v.Widened) > 0 {
		v.addException(record.Widened, "", strings.Join(v.Widened, ", "))
	}
}

func (j *Judgment) judgeScope(v *Verdict) {
	unchecked := j.found.unchecked
	if unchecked == "" && len(j.Session.Changes) == 0 {
		unchecked = "the session has no Changes"
	}
	if unchecked != "" {
		v.Scope = record.ScopeNotChecked + unchecked
		v.addException(record.ScopeUnchecked, "", unchecked)
		return
	}
	v.Scope = record.ScopeChecked
	outside := j.found.outside()
	var public []string
	for _, path := range outside {
		name, _ := j.found.judged(path)
		if !j.found.isPrivate(path) {
			public = append(public, name)
		}
		if j.waivers.Outside == "" {
			v.Refusals = append(v.Refusals, j.outOfScope(path))
		}
	}
	if len(outside) == 0 || j.waivers.Outside == "" {
		return
	}
	v.Outside, v.Reasons.Outside = bounded(public), j.waivers.Outside
	if hidden := len(outside) - len(public); hidden > 0 {
		public = append([]string{phrase.Count(hidden, "file") + " that git does not track"}, public...)
	}
	v.addException(record.OutsideWaiver, j.waivers.Outside, phrase.List(public, mostNamed))
}

func (j *Judgment) outOfScope(path string) problem.Problem {
	name, _ := j.found.judged(path)
	message, fix := "the file changed, and is not in the session's Changes", "undo the change"
	switch {
	case j.found.excluded[path]:
		message += "; what git ignores has changed since the start, so that does not excuse it"
		fix = "ignore it in a .gitignore, which others can review"
	case hosts.IsWired(name):
		fix = "if `coldstart regenerate` wrote it, add it to Changes; otherwise undo the change"
	}
	return problem.Problem{
		Kind: OutOfScope, Path: name, Message: message, Fix: fix + ", or say why with " + j.closeWith("--outside WHY"),
	}
}

func bounded(list []string) []string { return list[:min(len(list), record.MostListed)] }
