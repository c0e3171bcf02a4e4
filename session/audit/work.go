package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/proof"
)

// A record says which files a session changed, and from which version to which. That
// tells one session's work from another's, but it is only a claim: a version counts
// only if git's history shows that the file had it since the session was planned.

// A past is what git knows of the files that a record lists.
type past struct {
	versions map[string][]git.Version // of each path, oldest first
	begun    bool                     // the base holds a record that lists some of the session's work
}

// find returns the version of a file that a record's short id stands for, if the file ever had it.
func (p past) find(path, short string) (git.Version, bool) {
	for _, version := range slices.Backward(p.versions[path]) {
		if proof.Names(short, version) {
			return version, true
		}
	}
	return git.Version{}, false
}

// readPast looks up the files that a session's record lists.
func (b *branch) readPast(ctx context.Context, d *done) error {
	d.past = past{versions: make(map[string][]git.Version)}
	var paths []string
	for name := range d.ending.Changed {
		paths = append(paths, b.prefix+name)
	}
	commits := b.commits
	// Work on a session that the base holds may have been merged before the session was closed.
	if d.old != nil && len(paths) > 0 {
		d.past.begun = slices.ContainsFunc(d.pair.was.Records, func(entry *record.Close) bool {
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
			d.past.versions[change.Path] = append(d.past.versions[change.Path], change.Old, change.New)
		}
	}
	for _, path := range paths {
		atBase := b.present[path]
		if change, changed := b.changes[path]; changed {
			atBase = change.Old
		}
		d.past.versions[path] = append(d.past.versions[path], atBase, b.present[path])
	}
	return nil
}

// beforePlanning returns the last commit that can hold none of a session's work, or nothing if any may.
func (b *branch) beforePlanning(ctx context.Context, d *done) (string, error) {
	if d.past.begun {
		return "", nil
	}
	planned, err := b.repo.AddedIn(ctx, d.pair.was.Path)
	if planned == "" || err != nil {
		return b.base.commit, err
	}
	return b.repo.Commit(ctx, planned+"^")
}

// A work is a session's changes, each from the version without them to the present one.
type work map[string]git.Change

func (w work) add(path string, without, present git.Version) {
	if without != present {
		w[path] = git.Change{Path: path, Old: without, New: present}
	}
}

// treeWithout returns the checkout's tree with the work taken out.
func (b *branch) treeWithout(ctx context.Context, w work) (string, error) {
	var undo []git.Entry
	for path, change := range w {
		undo = append(undo, git.Entry{Path: path, Version: change.Old})
	}
	return b.snapshots.Overlay(ctx, b.now.Tree, undo)
}

// listedWork returns the changes that a session's record lists, as far as they are in the tree.
func (b *branch) listedWork(ctx context.Context, d *done) (work, error) {
	w := make(work)
	for name := range d.ending.Changed {
		path := b.prefix + name
		without, present := b.start(d, name), b.present[path]
		listing, _ := proof.Listed(d.ending, name)
		old, hadOld := d.past.find(path, listing.Old)
		left, hadNew := d.past.find(path, listing.New)
		if d.ending.Format > 1 && hadOld && hadNew {
			// Taking out only its own lines keeps what later sessions, or a merge, did to the file.
			merged, clean, err := b.snapshots.Merge(ctx, present, git.Change{Path: path, Old: left, New: old})
			if err != nil {
				return nil, err
			} else if clean {
				without = merged
			}
		}
		w.add(path, without, present)
	}
	return w, nil
}

// start returns a listed file as it was before the session, with none of what anyone did to it since.
func (b *branch) start(d *done, name string) git.Version {
	path := b.prefix + name
	change, changed := b.changes[path]
	listing, isListing := proof.Listed(d.ending, name)
	switch old, had := d.past.find(path, listing.Old); {
	case changed && !(d.past.begun && isListing && had):
		return change.Old
	case !isListing: // format 1 gives no versions
		return d.past.versions[path][0]
	case had:
		return old
	}
	return b.present[path]
}

// withUnlisted adds the changes that no record lists, and that may be the session's: in doubt, a change counts.
func (b *branch) withUnlisted(d *done, listed work) work {
	w := maps.Clone(listed)
	for path, change := range b.changes {
		name, judged := b.fromRoot(path)
		role, _ := layout.RoleOf(name)
		switch {
		case role == layout.CardRole, role == layout.CloseRole, role == layout.MapRole, role == layout.PointerRole:
		case !judged, (d.covers(name) || d.ending.Unlisted > 0 && d.ending.Reasons.Outside != "") && !b.listed[name]:
			w[path] = change
		}
	}
	return w
}

// withSuccessors adds the work of the sessions that carried on from this one's files. They may have
// moved its code elsewhere, so that it can only be taken out together with theirs.
func (b *branch) withSuccessors(d *done, own work) work {
	w := maps.Clone(own)
	line := []*done{d}
	for i := 0; i < len(line); i++ {
		for name := range line[i].ending.Changed {
			for _, other := range b.done {
				if !slices.Contains(line, other) && b.carriesOn(line[i], other, name) {
					line = append(line, other)
				}
			}
		}
	}
	if len(line) == 1 {
		return w
	}
	for _, member := range slices.Backward(line) {
		for name := range member.ending.Changed {
			path := b.prefix + name
			delete(w, path)
			w.add(path, b.start(member, name), b.present[path])
		}
	}
	return w
}

// carriesOn reports whether next began a file as d left it, and only sessions or a merge have changed it since.
func (b *branch) carriesOn(d, next *done, name string) bool {
	first, isListing := proof.Listed(d.ending, name)
	second, shared := proof.Listed(next.ending, name)
	if next == d || !isListing || !shared || first.New != second.Old {
		return false
	}
	var leftAsItIs, beganAtBase bool
	for _, other := range b.done {
		if listing, listed := proof.Listed(other.ending, name); listed {
			leftAsItIs = leftAsItIs || proof.Names(listing.New, b.present[b.prefix+name])
			beganAtBase = beganAtBase || proof.Names(listing.Old, b.start(d, name))
		}
	}
	return leftAsItIs || !beganAtBase
}

// withoutExcusedTests takes out the test files that another session was allowed to change. Their earlier
// versions need not pass, unless the session at hand was the last to change them and began from a known version.
func (b *branch) withoutExcusedTests(d *done, w work) work {
	w = maps.Clone(w)
	for _, other := range b.done {
		if other == d || !other.changesTests() {
			continue
		}
		for _, name := range other.ending.ChangedTests {
			change := w[b.prefix+name]
			if listing, listed := proof.Listed(d.ending, name); !listed ||
				!proof.Names(listing.Old, change.Old) || !proof.Names(listing.New, change.New) {
				delete(w, change.Path)
			}
		}
	}
	return w
}

// lostStart returns a listed file whose version from before the session is known to be missing from this clone.
func (b *branch) lostStart(d *done) string {
	for _, name := range slices.Sorted(maps.Keys(d.ending.Changed)) {
		listing, isListing := proof.Listed(d.ending, name)
		if _, had := d.past.find(b.prefix+name, listing.Old); had || !isListing {
			continue
		}
		leftIt := func(other *done) bool {
			earlier, listed := proof.Listed(other.ending, name)
			return other != d && listed && earlier.New == listing.Old
		}
		if d.past.begun && b.shallow || slices.ContainsFunc(b.done, leftIt) {
			return name
		}
	}
	return ""
}
