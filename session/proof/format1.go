package proof

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// oldBaseline returns the baseline that format 1 kept for a session, or nil.
func oldBaseline(s Subject) *record.OldBaseline {
	heads := s.Section.Heads(s.Session)
	if slices.ContainsFunc(heads, func(head *record.Close) bool { return head.Outcome == record.Done }) {
		return nil
	}
	var old record.OldBaseline
	content, err := s.Root.Read(layout.LocalDir + "/" + baselineFile(s))
	if err == nil && json.Unmarshal(content, &old) == nil {
		return &old
	}
	for _, entry := range slices.Backward(s.Section.Records) {
		if entry.Baseline != nil && entry.Session == s.Session.Number {
			return entry.Baseline
		}
	}
	return nil
}

// adoptOld rebuilds a baseline of format 1, which named a commit and the files that were dirty.
func adoptOld(ctx context.Context, s Subject, old *record.OldBaseline) (*Baseline, error) {
	b := &Baseline{Started: old.At, Terms: blockTerms(withSingleSpaces(old.Terms))}
	b.Terms.add(gateTerm, old.Gates...)
	// Format 1 had no lines that excuse a run, so a session under way may still add them.
	b.Terms = append(b.Terms, newTerm(noProofTerm, ""), newTerm(changesTestsTerm, ""))
	snapshots, now, err := b.snapshot(ctx, s)
	if snapshots == nil || err != nil {
		return b, err
	}
	if commit, err := git.Repo(s.Root.Dir).Commit(ctx, cmp.Or(old.Head, "none")); commit == "" {
		b.Tree, b.Unchecked = "", "the commit at which the session started is not in this clone"
		return b, err
	}
	changes, err := snapshots.Diff(ctx, old.Head, now.Tree)
	if err != nil {
		return nil, err
	}
	prefix, heads := s.Root.GitPrefix(), s.Section.Heads(s.Session)
	var undo []git.Entry
	fresh := make(map[string]bool)
	for _, change := range changes {
		name := strings.TrimPrefix(change.Path, prefix)
		was := cmp.Or(old.Dirty[name], old.Dirty["/"+store.Digest([]byte(name))])
		if fresh[change.Path] = was == ""; was != s.Root.Fingerprint(name) {
			undo = append(undo, git.Entry{Path: change.Path, Version: change.Old})
		}
		if slices.ContainsFunc(heads, func(head *record.Close) bool { return head.Changed[name] != "" }) {
			b.Claimed = append(b.Claimed, change)
		}
	}
	b.Untracked = slices.DeleteFunc(b.Untracked, func(path string) bool { return fresh[path] })
	b.Head, b.First = old.Head, old.Head
	b.Terms.learn(committedTerms(ctx, snapshots, old.Head, s))
	b.Tree, err = snapshots.Overlay(ctx, now.Tree, undo)
	return b, err
}

// withSingleSpaces returns the terms as a card is read now. Format 1 kept runs of spaces in prose.
func withSingleSpaces(terms card.Terms) card.Terms {
	single := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
	}
	terms.Goal, terms.Steps, terms.Checks = single(terms.Goal), slices.Clone(terms.Steps), slices.Clone(terms.Checks)
	for i, step := range terms.Steps {
		terms.Steps[i] = single(step)
	}
	for i, check := range terms.Checks {
		if check.Kind != card.CommandCheck {
			terms.Checks[i].Text = single(check.Text)
		}
	}
	return terms
}
