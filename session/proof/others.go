package proof

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
)

// takeOutOthers moves into the old side of each change what there is evidence that
// others did: it was fetched, or another session closed on it.
func (f *changeSet) takeOutOthers(ctx context.Context, b *Baseline, added []*record.Close) error {
	complete, err := f.readClaims(ctx, b, added)
	if err != nil {
		return err
	}
	if err := f.takeOutFetched(ctx, b, complete); err != nil {
		return err
	}
	for _, entry := range added {
		if err := f.takeOutClosed(ctx, entry); err != nil {
			return err
		}
	}
	maps.DeleteFunc(f.changes, func(_ string, change git.Change) bool { return change.Old == change.New })
	return nil
}

// addedRecords returns the close records that are new since the baseline's tree, oldest first.
func (f *changeSet) addedRecords(changes []git.Change) []*record.Close {
	moved := make(map[git.Version]bool) // with a section that was renamed
	for _, change := range changes {
		moved[change.Old] = true
	}
	var added []*record.Close
	for _, change := range changes {
		if f.roleOf(change.Path) != layout.CloseRole || change.Old.Exists() || moved[change.New] {
			continue
		}
		name := strings.TrimPrefix(change.Path, f.prefix)
		if text, err := f.Root.ReadText(name); err == nil {
			if entry := record.ParseClose(name, text); len(entry.Problems) == 0 {
				added = append(added, entry)
			}
		}
	}
	slices.SortStableFunc(added, func(a, b *record.Close) int { return a.At.Compare(b.At) })
	return added
}

// readClaims gathers what the session had changed at its last pauses, here and in
// any checkout where it went on since. It reports whether those lists are complete.
func (f *changeSet) readClaims(ctx context.Context, b *Baseline, added []*record.Close) (complete bool, err error) {
	complete = true
	claims := b.Claimed
	for _, entry := range carriers(f.Subject) {
		if !slices.ContainsFunc(added, func(other *record.Close) bool { return other.Path == entry.Path }) {
			continue
		}
		listed, err := f.listedIn(ctx, entry)
		if err != nil {
			return false, err
		}
		claims = append(listed, claims...)
		complete = complete && (entry.Unlisted == 0 || len(b.Claimed) >= len(listed)+entry.Unlisted)
	}
	for _, change := range claims {
		if !slices.Contains(f.claimed[change.Path], change) {
			f.claimed[change.Path] = append(f.claimed[change.Path], change)
		}
	}
	return complete, nil
}

// takeOutFetched takes out what came from other repositories. Unless the
// session's claims are complete, anything inside Changes may be its own.
func (f *changeSet) takeOutFetched(ctx context.Context, b *Baseline, complete bool) error {
	origins, err := f.snapshots.Origins(ctx, b.Head, b.Started, f.now.Head)
	if err != nil {
		return err
	}
	fetched := slices.DeleteFunc(origins.Fetched, func(change git.Change) bool {
		return f.isBookkeeping(change.Path) || !complete && f.inChanges(change.Path)
	})
	if err := f.addUndone(ctx, fetched); err != nil {
		return err
	}
	made := make(map[string][]git.Change)
	for _, change := range origins.MadeHere {
		made[change.Path] = append(made[change.Path], change)
	}
	for _, change := range fetched {
		if err := f.takeOut(ctx, change, slices.Concat(made[change.Path], f.claimed[change.Path])); err != nil {
			return err
		}
	}
	return nil
}

// addUndone adds the files that are as they were although a change to them was fetched: the session has undone it.
func (f *changeSet) addUndone(ctx context.Context, fetched []git.Change) error {
	fetched = slices.DeleteFunc(slices.Clone(fetched), func(change git.Change) bool { return f.has(change.Path) })
	names := make([]string, len(fetched))
	for i, change := range fetched {
		names[i] = f.now.Tree + ":" + change.Path
	}
	ids, err := f.snapshots.Find(ctx, names...)
	for i, change := range fetched {
		if ids[i] == change.Old.ID && change.Old.ID != change.New.ID && change.New.Mode != submodule {
			f.changes[change.Path] = git.Change{Path: change.Path, Old: change.Old, New: change.Old}
		}
	}
	return err
}

// takeOutClosed takes out the changes that another session closed on. Work
// inside Changes that this one had already claimed stays its own.
func (f *changeSet) takeOutClosed(ctx context.Context, entry *record.Close) error {
	if entry.Outcome != record.Done || f.owns(entry) {
		return nil
	}
	// Most closes concern no file that is still in question, and then git need not be asked.
	maps.DeleteFunc(entry.Changed, func(name, _ string) bool {
		return f.changes[f.prefix+name].Old == f.changes[f.prefix+name].New
	})
	closed, err := f.listedIn(ctx, entry)
	if err != nil {
		return err
	}
	for _, change := range closed {
		var own []git.Change
		if f.inChanges(change.Path) {
			own = f.claimed[change.Path]
		}
		if err := f.takeOut(ctx, change, own); err != nil {
			return err
		}
	}
	return nil
}

// takeOut applies someone else's change to the old version of a file. The session's own changes,
// newest first, may have come back inside it, pushed or squashed, so they are undone there first.
func (f *changeSet) takeOut(ctx context.Context, theirs git.Change, own []git.Change) error {
	change, differs := f.changes[theirs.Path]
	if !differs {
		return nil
	}
	conflicted := false
	for _, mine := range own {
		without, clean, err := f.snapshots.Merge(ctx, theirs.New, mine.Reversed())
		if err != nil {
			return err
		}
		theirs.New, conflicted = without, conflicted || !clean
	}
	merged, clean, err := f.snapshots.Merge(ctx, change.Old, theirs)
	if clean && (merged != change.New || !conflicted) {
		change.Old = merged
		f.changes[change.Path] = change
	}
	return err
}

// dropPauseChanges drops the changes outside Changes that came during a pause, and returns their paths.
func (f *changeSet) dropPauseChanges() (excused []string) {
	for path := range f.changes {
		if f.claimed[path] == nil && !f.inChanges(path) {
			delete(f.changes, path)
			excused = append(excused, path)
		}
	}
	return excused
}

// claims returns what the session claimed at its last pauses, of the files that are still changed.
func (f *changeSet) claims() []git.Change {
	var claims []git.Change
	for _, path := range f.paths() {
		claims = append(claims, f.claimed[path]...)
	}
	return claims
}
