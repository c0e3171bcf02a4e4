package proof

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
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
	content, err := s.Root.Read(fmt.Sprintf("%s/baselines/%s.%d.json", layout.LocalDir, s.Section.Slug, s.Session.Number))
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
	b := &Baseline{Started: old.At, Terms: blockTerms(old.Terms)}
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
	prefix := s.Root.GitPrefix()
	var undo []git.Entry
	fresh := make(map[string]bool)
	for _, change := range changes {
		name := strings.TrimPrefix(change.Path, prefix)
		was := cmp.Or(old.Dirty[name], old.Dirty["/"+store.Digest([]byte(name))])
		if fresh[change.Path] = was == ""; was != s.Root.Fingerprint(name) {
			undo = append(undo, git.Entry{Path: change.Path, Version: change.Old})
		}
	}
	b.Untracked = slices.DeleteFunc(b.Untracked, func(path string) bool { return fresh[path] })
	for _, head := range s.Section.Heads(s.Session) {
		for name := range head.Changed {
			b.Own = append(b.Own, prefix+name)
		}
	}
	b.Head = old.Head
	b.Terms.learn(committedTerms(ctx, snapshots, old.Head, s))
	b.Tree, err = snapshots.Overlay(ctx, now.Tree, undo)
	return b, err
}
