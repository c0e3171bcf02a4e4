package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
)

// carriers returns the session's newest records that say how it began.
func carriers(s Subject) []*record.Close {
	heads := slices.Clone(s.Section.Heads(s.Session))
	return slices.DeleteFunc(heads, func(head *record.Close) bool { return head.Start == nil })
}

// adopt rebuilds a baseline from the pauses of other checkouts. They name the changed
// files and their old versions, and no commit that a rebase or a squash could take away.
func adopt(ctx context.Context, s Subject, carried []*record.Close) (*Baseline, error) {
	start := carried[0].Start
	b := &Baseline{
		Started: carried[0].At, Paused: true,
		Terms: termsFromHashes(start.Terms), Replanned: termsFromHashes(start.Replanned), Unplanned: start.Unplanned,
	}
	snapshots, now, err := b.snapshot(ctx, s)
	if snapshots == nil || err != nil {
		return b, err
	}
	committed := committedTerms(ctx, snapshots, start.Head, s)
	b.Terms.learn(committed)
	b.Replanned.learn(committed)
	if b.First = start.Head; start.Unchecked != "" {
		b.Tree, b.Unchecked = "", start.Unchecked
		return b, nil
	}
	found := newChangeSet(s)
	found.snapshots, found.now = snapshots, now
	if err := found.addSincePause(ctx, carried[0]); err != nil {
		return nil, err
	}
	for _, entry := range carried {
		listed, err := found.listedIn(ctx, entry)
		if err != nil {
			return nil, err
		}
		for _, change := range listed {
			found.changes[change.Path] = change
		}
		if b.Claimed = append(b.Claimed, listed...); entry.Unlisted > 0 {
			b.Unprovable = "the session was paused in another checkout with more changed files than a record lists; " +
				"run `coldstart start --from COMMIT`, with the commit before that work"
		}
	}
	// What this checkout has not committed was not there at the pause either.
	b.Tree, err = snapshots.Overlay(ctx, cmp.Or(now.Head, now.Tree), found.oldVersions())
	return b, err
}

// addSincePause adds what was committed inside Changes after a pause: work that went on
// unpaused is likeliest. It adds the close records too, which may show that it was not.
func (f *changeSet) addSincePause(ctx context.Context, pause *record.Close) error {
	if f.now.Head == "" {
		return nil
	}
	commit, err := git.Repo(f.Root.Dir).AddedIn(ctx, pause.Path)
	if commit == "" || err != nil {
		return err
	}
	changes, err := f.snapshots.Diff(ctx, commit, f.now.Head)
	for _, change := range changes {
		if f.inChanges(change.Path) || f.roleOf(change.Path) == layout.CloseRole {
			f.changes[change.Path] = change
		}
	}
	return err
}
