package proof

import (
	"cmp"
	"context"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
)

// A session whose goal and steps were both reworded is known only by its number. But a checkout's
// private files outlast a change of branch, and another branch may have another session at that number.

// isFromOtherBranch reports whether the session with a key is not the subject reworded, but one that
// another branch planned after it parted from this one. The commit stands in for a branch that is gone.
func (s Subject) isFromOtherBranch(ctx context.Context, key card.Key, branch, commit string) bool {
	if key.Likeness(s.Session.Key()) > 0 || branch == s.Root.Branch() {
		return false
	}
	snapshots, _ := s.Root.Snapshots(ctx) // in doubt, the session was reworded
	if snapshots == nil {
		return false
	}
	hasSession := func(commit string) bool {
		raw, _ := snapshots.Content(ctx, commit+":"+s.Root.GitPrefix()+s.Section.Path)
		plan, _ := card.Parse(s.Section.Slug, raw)
		return plan != nil && plan.Find(key, 0) != nil
	}
	repo := git.Repo(s.Root.Dir)
	tip, _ := repo.Commit(ctx, "refs/heads/"+branch)
	if tip = cmp.Or(tip, commit); tip == "" || !hasSession(tip) {
		return false
	}
	base, _ := repo.MergeBase(ctx, tip, "HEAD")
	return base == "" || !hasSession(base)
}

// savedOnThisBranch is saved, less the baselines of other branches' sessions.
// It takes the number from those, so that from now on only their keys find them.
func savedOnThisBranch(ctx context.Context, s Subject) (*Baseline, error) {
	for {
		b, err := saved(s)
		if b == nil || b.Session == 0 || !s.isFromOtherBranch(ctx, b.Key, b.Branch, b.Head) {
			return b, err
		}
		b.Session = 0
		if err := b.write(s.Root, b.file); err != nil {
			return nil, err
		}
	}
}
