package proof

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// Recheck compares the checkout with how it was before the checks ran. A change
// meanwhile makes their result worthless, unless it is an untracked file that they wrote.
// It reports whether the record may have changed too.
func (j *Judgment) Recheck(ctx context.Context) (recordChanged bool, err error) {
	const fix = "close again once nothing else is editing; if a check writes the file, delete it or have git ignore it"
	var moved []string
	if j.found.snapshots == nil {
		now, err := fingerprintChanges(ctx, j.Subject)
		if err != nil {
			return false, err
		}
		moved, recordChanged = differing(j.watched, now), true
	} else {
		excluded := slices.Collect(maps.Keys(j.found.excluded))
		now, changes, err := j.found.snapshots.Since(ctx, j.found.now.Tree, excluded...)
		if err != nil {
			return false, err
		}
		moved, recordChanged = j.changedDuringChecks(now, changes)
		if len(moved) == 0 && now.Head != j.found.now.Head {
			j.moved = problem.List{{
				Kind: Moved, Path: j.Section.Path, Message: "git's HEAD moved while the checks ran", Fix: "close again",
			}}
		}
	}
	if len(moved) > 0 {
		const why = " changed while the checks ran, so they prove nothing of the present files"
		j.moved = problem.List{{Kind: Moved, Path: moved[0], Message: phrase.List(moved, mostNamed) + why, Fix: fix}}
	}
	return recordChanged, nil
}

// GitStatus returns what git said of the root's folder before the checks ran. It is nil without git.
func (j *Judgment) GitStatus() *git.Status {
	if j.found.snapshots == nil {
		return nil
	}
	return new(j.found.now.Below(j.found.prefix))
}

// LearnedByproducts reports whether the baseline has learned of files that the checks write, and so should be saved.
func (j *Judgment) LearnedByproducts() bool { return j.learned }

func (j *Judgment) changedDuringChecks(now git.Status, changes []git.Change) (moved []string, recordChanged bool) {
	written := j.takeOutWritten(now, changes)
	paths := differing(j.found.nested, nestedFingerprints(j.Subject, now))
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	for _, path := range paths {
		if name, judged := j.found.judged(path); judged && written[path] == "" {
			moved = append(moved, name)
		} else if layout.InRecord(name) {
			recordChanged = true
		}
	}
	return moved, recordChanged
}

// takeOutWritten returns the ids of the untracked files that the checks wrote, which are nobody's
// change: the new ones, and those outside Changes that an earlier run by hand had left.
func (j *Judgment) takeOutWritten(now git.Status, changes []git.Change) map[string]string {
	var known map[string]string
	if j.baseline != nil {
		known = j.baseline.Written
	}
	written := make(map[string]string)
	for path, at := range j.found.modTimesOutside() {
		if was, watched := j.times[path]; watched && !at.Equal(was) {
			written[path] = j.found.changes[path].New.ID
		}
	}
	for _, change := range changes {
		if !change.Old.Exists() || known[change.Path] != "" || !j.found.inChanges(change.Path) {
			written[change.Path] = change.New.ID
		}
	}
	untracked := setOf(now.Untracked)
	maps.DeleteFunc(written, func(path, id string) bool {
		_, judged := j.found.judged(path)
		return id == "" || !untracked[path] || !judged
	})
	maps.DeleteFunc(j.found.changes, func(path string, _ git.Change) bool { return written[path] != "" })
	if j.learned = j.baseline != nil && len(written) > 0; j.learned {
		j.baseline.Written = maps.Clone(written)
		for _, entry := range j.found.written {
			j.baseline.Written[entry.Path] = cmp.Or(written[entry.Path], known[entry.Path])
		}
	}
	return written
}

// modTimesOutside returns when each untracked file that changed outside Changes was last written.
func (f *changeSet) modTimesOutside() map[string]time.Time {
	times := make(map[string]time.Time)
	for _, path := range f.outside() {
		if info, err := os.Lstat(filepath.Join(f.snapshots.Top, path)); err == nil && f.untracked[path] {
			times[path] = info.ModTime()
		}
	}
	return times
}

// fingerprintChanges stands in for a snapshot without git, to see a file that changes while the checks run.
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
