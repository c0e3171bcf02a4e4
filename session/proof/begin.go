package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
)

// Begun is what a start should announce. Names are from the root.
type Begun struct {
	LeftOut   []string // at a first start: the uncommitted edits in Changes, which do not count as the session's
	Meanwhile []string // after a pause: the files that changed during it
}

// Begin starts or resumes a session, and saves its baseline. With from, the work since that commit counts too.
func Begin(ctx context.Context, s Subject, from string) (begun Begun, err error) {
	b, err := Load(ctx, s)
	switch {
	case err != nil:
	case b == nil:
		b, begun.LeftOut, err = newBaseline(ctx, s)
	case b.Paused:
		begun.Meanwhile, err = b.resume(ctx, s)
	}
	if err == nil && from != "" {
		begun.LeftOut, err = nil, b.includeSince(ctx, s, from)
	}
	if err != nil {
		return Begun{}, err
	}
	return begun, b.Save(s)
}

// newBaseline returns the baseline of a session that starts now, and the edits that it leaves out. It saves nothing.
func newBaseline(ctx context.Context, s Subject) (_ *Baseline, leftOut []string, _ error) {
	b := &Baseline{Started: time.Now(), Terms: TermsOf(s.Section.Card, s.Session, s.Config)}
	snapshots, now, err := b.snapshot(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	committed := committedTerms(ctx, snapshots, b.Head, s)
	b.Terms.learn(committed)
	b.Replanned = replanned(ctx, s, committed)
	if snapshots != nil {
		b.prune(ctx, s.Root, snapshots)
		found := newChangeSet(s)
		found.snapshots, found.now = snapshots, now
		leftOut, err = found.uncommitted(ctx)
		b.LeftOut = bounded(leftOut)
	}
	return b, leftOut, err
}

// uncommitted returns the files in Changes that differ from the last commit,
// unless they are as another session closed or paused on them.
func (f *changeSet) uncommitted(ctx context.Context) (names []string, _ error) {
	if f.now.Head == "" || !slices.ContainsFunc(f.now.Dirty, f.inChanges) {
		return nil, nil
	}
	changes, err := f.snapshots.Diff(ctx, f.now.Head, f.now.Tree)
	records := f.addedRecords(changes)
	for _, change := range changes {
		name, _ := f.judged(change.Path)
		if len(f.Session.Changes) == 0 && hosts.IsWired(name) { // most likely `coldstart init` wrote it
			continue
		}
		isRecorded := func(entry *record.Close) bool {
			listing, listed := Listed(entry, name)
			return listed && IsShortID(listing.New, change.New)
		}
		if f.inChanges(change.Path) && !slices.ContainsFunc(records, isRecorded) {
			names = append(names, name)
		}
	}
	return names, err
}

// snapshot makes the checkout as it is now the baseline's Tree. The snapshots are nil without git.
func (b *Baseline) snapshot(ctx context.Context, s Subject) (*git.Snapshots, git.Snapshot, error) {
	snapshots, err := s.Root.Snapshots(ctx)
	if snapshots == nil || err != nil {
		b.Unchecked = noGit
		return nil, git.Snapshot{}, err
	}
	var now git.Snapshot
	var asking errgroup.Group
	asking.Go(func() (err error) { now, err = snapshots.Take(ctx); return err })
	asking.Go(func() (err error) { b.Excludes, err = snapshots.Excludes(ctx); return err })
	if err := asking.Wait(); err != nil {
		return nil, now, err
	}
	b.Tree, b.Head, b.First, b.Unchecked = now.Tree, now.Head, now.Head, ""
	b.Untracked, b.Ignored = slices.Concat(now.Untracked, now.Nested), now.Ignored
	b.Nested = nestedFingerprints(s, now.Status)
	return snapshots, now, nil
}

const noGit = "git does not track this project"

// resume takes in what changed during a pause. A file in Changes may be work that
// went on without a start, so it still counts, unless another session closes on it.
func (b *Baseline) resume(ctx context.Context, s Subject) (meanwhile []string, err error) {
	b.Paused, b.Dropped = false, false
	found, err := b.findChanges(ctx, s)
	if err != nil || found.unchecked != "" {
		return nil, err
	}
	for _, path := range found.paths() {
		if name, judged := found.judged(path); judged && found.claimed[path] == nil {
			meanwhile = append(meanwhile, name)
		}
	}
	for _, path := range found.dropPauseChanges() {
		if fingerprint, nested := found.nested[path]; nested {
			b.Nested[path] = fingerprint
		} else {
			delete(b.Nested, path)
		}
	}
	theirs := slices.DeleteFunc(slices.Concat(found.now.Untracked, found.now.Nested), found.has)
	b.Claimed, b.Untracked = found.claims(), lists.Union(b.Untracked, theirs)
	return meanwhile, b.advance(ctx, found)
}

// advance moves the baseline up to the present, so that only the changes found are still the session's.
func (b *Baseline) advance(ctx context.Context, found *changeSet) (err error) {
	b.Tree, err = found.treeWithout(ctx)
	b.Head = found.now.Head
	return err
}

// includeSince makes all that changed since the branch left a commit the session's
// own. It takes nothing away, so it cannot clear a session of what it has done.
func (b *Baseline) includeSince(ctx context.Context, s Subject, ref string) error {
	repo, ok := s.Root.Git()
	if !ok {
		return errors.New("--from needs git, and this project has none")
	}
	commit, err := repo.Commit(ctx, ref)
	if err == nil && commit != "" {
		commit, err = repo.MergeBase(ctx, commit, "HEAD")
	}
	if err != nil || commit == "" {
		return cmp.Or(err, fmt.Errorf("--from %s is no commit that this branch grew from; "+
			"name one, or fetch more history with `git fetch --unshallow`", phrase.Quote(ref)))
	}
	found, err := b.findChanges(ctx, s)
	if err == nil && found.unchecked != "" {
		if _, _, err = b.snapshot(ctx, s); err == nil {
			found, err = b.findChanges(ctx, s)
		}
	}
	if err != nil || found.unchecked != "" {
		return cmp.Or(err, errors.New("--from needs git: "+noGit))
	}
	earlier, err := found.snapshots.Diff(ctx, commit, found.now.Tree)
	if err != nil {
		return err
	}
	for _, change := range earlier {
		// An untracked file outside Changes is more likely the user's own than work.
		if !found.isPrivate(change.Path) || found.inChanges(change.Path) {
			found.changes[change.Path] = change
		}
	}
	// The terms may have been weakened along with that work.
	if agreed := committedTerms(ctx, found.snapshots, commit, s); agreed != nil {
		weakened := agreed.Weakened(b.Terms.only(termKind.isOnCard))
		weakened.learn(agreed)
		b.Replanned = append(b.Replanned, weakened.without(b.Replanned)...)
	} else if commit != found.now.Head {
		b.Unplanned = true // any old commit would fail some check, so this must show
	}
	b.First, b.Unprovable, b.LeftOut = commit, "", nil
	return b.advance(ctx, found)
}
