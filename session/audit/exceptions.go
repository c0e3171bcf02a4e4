package audit

import (
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
)

// The kinds of exception that only an audit finds.
const (
	retired      record.ExceptionKind = "retired"
	reworded     record.ExceptionKind = "reworded"      // the card, after its close
	unproved     record.ExceptionKind = "unproved"      // nothing claims a proof, and the audit found none
	mergedBefore record.ExceptionKind = "merged-before" // the base holds the work, and no pause that says whose it is
	undone       record.ExceptionKind = "undone"        // part of the work is not in the tree
	lostVersions record.ExceptionKind = "lost-versions" // its work cannot be told from another session's
	settings     record.ExceptionKind = "settings"      // the proof needs the branch's config
)

const reviewFix = "have a reviewer look at this"

// addException lists an exception.
func (b *branch) addException(c *claim, exception record.Exception) {
	fix := reviewFix
	if exception.Kind == lostVersions {
		fix = "commit after each close, and audit before a squash or a rebase; or review the two sessions' tests"
	}
	c.Exceptions = append(c.Exceptions, exception)
	b.warn(exceptionsClass, c.problem(exception.String(), fix))
}

// listExceptions lists those that a record gives, and those that it should have given.
func (b *branch) listExceptions(d *doneSession) {
	for _, exception := range d.ending.Exceptions {
		b.addException(d.claim, exception)
	}
	also := func(kind record.ExceptionKind, reason string, details ...string) {
		if len(details) > 0 && !kind.In(d.Exceptions) {
			b.addException(d.claim, record.Exception{Kind: kind, Detail: strings.Join(details, "; "), Reason: reason})
		}
	}
	was, now := b.againstBase(d)
	reasons := d.ending.Reasons
	if d.amended() {
		also(record.AmendWaiver, reasons.Amend, describe(was.Weakened(now))...)
	}
	if reasons.Outside != "" {
		also(record.OutsideWaiver, reasons.Outside, "files outside its Changes")
	}
	if reasons.NoProof != "" {
		also(record.NoProofWaiver, reasons.NoProof, "no check was shown to fail without the work")
	}
	if reasons.ChangesTests != "" {
		also(record.ChangesTestsWaiver, reasons.ChangesTests, "the earlier tests were not run")
	}
	var manual []string
	for _, check := range d.block.Checks {
		if check.Kind != card.CommandCheck {
			manual = append(manual, check.Text)
		}
	}
	also(record.ConfirmWaiver, "", manual...)
	also(record.Widened, "", was.Widened(now)...)
	if len(d.block.Changes) == 0 {
		also(record.ScopeUnchecked, "", "the session has no Changes")
	}
	if b.lacksPlannedChanges(d) {
		also(record.Unchanged, "", "no file in its Changes differs from the base")
	}
	if waits := d.section.WaitsIn(b.tree); len(waits) > 0 {
		also(record.BeforeNeeds, "", "closed before "+phrase.List(waits, mostNamed)+" was finished")
	}
	b.listExcuses(d)
	if d.ending.Format > 1 && d.ending.Terms != d.block.Terms().Digest() {
		also(reworded, "", "the card is not as its close saw it")
	}
}

// lacksPlannedChanges reports whether only the card's `No proof` stands for work that the branch does not show.
func (b *branch) lacksPlannedChanges(d *doneSession) bool {
	if d.block.NoProof == "" || !d.block.ChangesOnlyProject() || d.ending.Reasons.NoProof != "" ||
		len(d.ending.Changed) > 0 {
		return false
	}
	for path := range b.changes {
		if name, judged := b.fromRoot(path); judged && d.covers(name) {
			return false
		}
	}
	return true
}

// listExcuses lists the card's lines that excuse a run, where the base has not agreed to them.
func (b *branch) listExcuses(d *doneSession) {
	var lines []string
	if why := d.block.NoProof; why != "" && (!d.agreed() || d.old.NoProof == "") {
		lines = append(lines, "No proof: "+why)
	}
	if why := d.block.ChangesTests; why != "" && (!d.agreed() || d.old.ChangesTests == "") {
		lines = append(lines, "Changes tests: "+why)
	}
	switch {
	case !d.agreed():
		b.note(termsClass, strings.Join(append([]string{d.String() + " was planned on this branch"}, lines...), "; "))
	case len(lines) > 0 && b.base.config.Format == 1: // with a later format, they are changed terms
		b.addException(d.claim, record.Exception{Kind: record.Replanned, Detail: strings.Join(lines, "; ")})
	}
}
