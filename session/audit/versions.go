package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/session/proof"
)

// A record says which files a session changed, and from which version to which. That
// tells one session's work from another's, but it is only a claim: a version counts
// only if git's history shows that the file had it since the session was planned.

// A fileHistory is what git knows of the files that a record lists.
type fileHistory struct {
	versions map[string][]git.Version // of each path, oldest first
	begun    bool                     // the base holds a record that lists some of the session's work
}

// find returns the version of a file that a record's short id stands for, if the file ever had it.
func (h fileHistory) find(path, short string) (git.Version, bool) {
	for _, version := range slices.Backward(h.versions[path]) {
		if proof.IsShortID(short, version) {
			return version, true
		}
	}
	return git.Version{}, false
}

// readHistory looks up the files that a session's record lists.
func (b *branch) readHistory(ctx context.Context, d *doneSession) error {
	d.history = fileHistory{versions: make(map[string][]git.Version)}
	var paths []string
	for name := range d.ending.Changed {
		paths = append(paths, b.prefix+name)
	}
	commits := b.commits
	// Work on a session that the base holds may have been merged before the session was closed.
	if d.old != nil && len(paths) > 0 {
		d.history.begun = slices.ContainsFunc(d.pair.was.Records, func(entry *record.Close) bool {
			return d.pair.was.SessionOf(entry) == d.old && len(entry.Changed) > 0
		})
		after, err := b.beforePlanning(ctx, d)
		if err != nil {
			return err
		}
		if commits, err = b.snapshots.ChangesAfter(ctx, after, paths...); err != nil {
			return err
		}
	}
	for _, change := range commits {
		if name, judged := b.fromRoot(change.Path); judged && d.lists(name) {
			d.history.versions[change.Path] = append(d.history.versions[change.Path], change.Old, change.New)
		}
	}
	for _, path := range paths {
		atBase := b.present[path]
		if change, changed := b.changes[path]; changed {
			atBase = change.Old
		}
		d.history.versions[path] = append(d.history.versions[path], atBase, b.present[path])
	}
	return nil
}

// beforePlanning returns the last commit that can hold none of a session's work, or nothing if any may.
func (b *branch) beforePlanning(ctx context.Context, d *doneSession) (string, error) {
	if d.history.begun {
		return "", nil
	}
	planned, err := b.repo.AddedIn(ctx, d.pair.was.Path)
	if planned == "" || err != nil {
		return b.base.commit, err
	}
	return b.repo.Commit(ctx, planned+"^")
}

// ownChange returns what a session did to a file, if history holds both versions that its record gives.
func (b *branch) ownChange(d *doneSession, name string) (_ git.Change, known bool) {
	path := b.prefix + name
	listing, isListing := proof.Listed(d.ending, name)
	old, hadOld := d.history.find(path, listing.Old)
	left, hadNew := d.history.find(path, listing.New)
	return git.Change{Path: path, Old: old, New: left}, isListing && hadOld && hadNew
}

// startVersion returns a listed file as it was before the session, with none of what anyone did to it since.
func (b *branch) startVersion(d *doneSession, name string) git.Version {
	path := b.prefix + name
	change, changed := b.changes[path]
	listing, isListing := proof.Listed(d.ending, name)
	switch old, had := d.history.find(path, listing.Old); {
	case d.history.begun && isListing && had:
		return old
	case changed:
		return change.Old
	case !isListing: // format 1 gives no versions
		return d.history.versions[path][0]
	case had:
		return old
	}
	return b.present[path]
}

// missingStart returns a listed file whose version from before the session is known to be missing from this clone.
func (b *branch) missingStart(d *doneSession) string {
	for _, name := range slices.Sorted(maps.Keys(d.ending.Changed)) {
		listing, isListing := proof.Listed(d.ending, name)
		if _, had := d.history.find(b.prefix+name, listing.Old); had || !isListing {
			continue
		}
		if d.history.begun && b.shallow || b.followsAnother(d, name) {
			return name
		}
	}
	return ""
}

// lostShared returns the files that a session shares with another, and of which git's history lacks a version that
// its record gives, as after a squash. In those, neither session's work can be taken out without the other's.
func (b *branch) lostShared(d *doneSession) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.ending.Changed)), func(name string) bool {
		_, hasVersions := proof.Listed(d.ending, name)
		_, known := b.ownChange(d, name)
		sharesIt := func(other *doneSession) bool { return other != d && other.lists(name) }
		return !hasVersions || known || !slices.ContainsFunc(b.done, sharesIt)
	})
}

// followsAnother reports whether a session began a file as another on the branch had left it.
func (b *branch) followsAnother(d *doneSession, name string) bool {
	own, _ := proof.Listed(d.ending, name)
	return slices.ContainsFunc(b.done, func(other *doneSession) bool {
		theirs, listed := proof.Listed(other.ending, name)
		return other != d && listed && theirs.New == own.Old
	})
}
