package proof

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// LookAgain compares the checkout with how it was before the checks ran. What
// moved meanwhile spoils their result, unless it is only something that they wrote.
// It reports whether the record may have changed too.
func (j *Judgment) LookAgain(ctx context.Context) (recordMoved bool, err error) {
	const fix = "close again once nothing else is editing; if a check writes the file, add it to .gitignore"
	var moved []string
	if j.found.snapshots == nil {
		now, err := fingerprintChanges(ctx, j.Subject)
		if err != nil {
			return false, err
		}
		moved, recordMoved = differing(j.watched, now), true
	} else {
		now, err := j.found.snapshots.Take(ctx, j.found.excluded...)
		if err != nil {
			return false, err
		}
		if moved, recordMoved, err = j.movedBy(ctx, now); err != nil {
			return false, err
		}
		if len(moved) == 0 && now.Head != j.found.now.Head {
			j.moved = problem.List{{Kind: Moved, Path: j.Section.Path, Message: "git's HEAD moved while the checks ran", Fix: fix}}
		}
	}
	if len(moved) > 0 {
		j.moved = problem.List{{
			Kind: Moved, Path: moved[0], Fix: fix,
			Message: phrase.List(moved, mostNamed) + " changed while the checks ran, so they prove nothing of the present files",
		}}
	}
	return recordMoved, nil
}

// LearnedByproducts reports whether the baseline has learned of files that the checks write, and so should be saved.
func (j *Judgment) LearnedByproducts() bool { return j.learned }

func (j *Judgment) movedBy(ctx context.Context, now git.Snapshot) (moved []string, recordMoved bool, err error) {
	changes, err := j.found.snapshots.Diff(ctx, j.found.now.Tree, now.Tree)
	if err != nil {
		return nil, false, err
	}
	nested, err := nestedFingerprints(ctx, j.Subject, now)
	if err != nil {
		return nil, false, err
	}
	byproducts := j.byproducts(now, changes)
	paths := differing(j.found.nested, nested)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	for _, path := range paths {
		if name, judged := j.found.judged(path); judged && !byproducts[path] {
			moved = append(moved, name)
		} else if layout.InRecord(name) {
			recordMoved = true
		}
	}
	return moved, recordMoved, nil
}

// byproducts returns the untracked files that the checks wrote, which are nobody's change:
// the new ones, and those outside Changes that an earlier run by hand had left.
func (j *Judgment) byproducts(now git.Snapshot, changes []git.Change) map[string]bool {
	var known []string
	if j.baseline != nil {
		known = j.baseline.Byproducts
	}
	written := setOf(known)
	untracked := setOf(now.Untracked)
	for _, path := range j.found.outside(j.Subject) {
		info, err := os.Lstat(filepath.Join(j.found.snapshots.Top, path))
		written[path] = written[path] || err == nil && info.ModTime().After(j.began)
	}
	for _, change := range changes {
		name, _ := j.found.judged(change.Path)
		written[change.Path] = written[change.Path] || !change.Old.Exists() || !j.inScope(name)
	}
	maps.DeleteFunc(written, func(path string, is bool) bool {
		_, judged := j.found.judged(path)
		return !is || !untracked[path] || !judged
	})
	for path := range written {
		delete(j.found.changes, path)
	}
	if all := slices.Sorted(maps.Keys(written)); j.baseline != nil && !slices.Equal(all, known) {
		j.baseline.Byproducts, j.learned = all, true
	}
	return written
}

// fingerprintChanges stands in for a snapshot without git, so that a file which moves while the checks run is still seen.
func fingerprintChanges(ctx context.Context, s Subject) (map[string]string, error) {
	var names []string
	for name, covered := range s.Root.Below(card.Paths(s.Session.Changes)) {
		if covered {
			names = append(names, name)
		}
	}
	return s.Root.Fingerprints(ctx, names)
}

// differing returns the names whose fingerprints differ, sorted.
func differing(before, after map[string]string) []string {
	names := lists.Union(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return before[name] == after[name] })
}
