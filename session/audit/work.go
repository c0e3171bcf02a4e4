package audit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/proof"
)

// A work is a session's changes, each from the version without them to the present one.
type work map[string]git.Change

func (w work) set(path string, without, present git.Version) {
	if delete(w, path); without != present {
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
func (b *branch) listedWork(ctx context.Context, d *doneSession) (work, error) {
	w := make(work)
	for name := range d.ending.Changed {
		without, err := b.takeOut(ctx, d, name)
		if err != nil {
			return nil, err
		}
		w.set(b.prefix+name, without, b.present[b.prefix+name])
	}
	return w, nil
}

// takeOut returns a listed file without the session's change. Where it can, it takes
// out only the session's own lines, and keeps what other sessions or a merge did.
func (b *branch) takeOut(ctx context.Context, d *doneSession, name string) (git.Version, error) {
	own, known := b.ownChange(d, name)
	if !known {
		return b.startVersion(d, name), nil
	}
	present := b.present[own.Path]
	merged, clean, err := b.snapshots.Merge(ctx, present, git.Change{Path: own.Path, Old: own.New, New: own.Old})
	if clean || err != nil {
		return merged, err
	}
	if b.othersExplain(ctx, d, name) {
		return present, nil
	}
	return b.startVersion(d, name), nil
}

// othersExplain reports whether the other sessions account for every line in which a file differs from
// the base's. That shows a change to be gone even where theirs lie too close to it for a merge.
func (b *branch) othersExplain(ctx context.Context, d *doneSession, name string) bool {
	unexplained := make(map[string]int)
	count := func(version git.Version, sign int) {
		if !version.Exists() {
			return
		}
		content, _ := b.snapshots.Content(ctx, version.ID) // what cannot be read explains nothing
		for line := range strings.Lines(string(content)) {
			unexplained[strings.TrimSpace(line)] += sign
		}
	}
	shared := false
	for _, other := range b.done {
		if theirs, known := b.ownChange(other, name); known && other != d {
			count(theirs.Old, +1)
			count(theirs.New, -1)
			shared = true
		}
	}
	if !shared {
		return false
	}
	count(b.startVersion(d, name), -1)
	count(b.present[b.prefix+name], +1)
	maps.DeleteFunc(unexplained, func(line string, surplus int) bool { return line == "" || surplus == 0 })
	return len(unexplained) == 0
}

// withUnlisted adds the changes that no record lists, and that may be the session's: in doubt, a change counts.
func (b *branch) withUnlisted(d *doneSession, listed work) work {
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

// withUnclaimed adds what the branch did to the session's files before any session began them.
// Otherwise a test could be bent first, and then be touched by a session that passes for all of its change.
func (b *branch) withUnclaimed(ctx context.Context, d *doneSession, listed work) (work, error) {
	w := maps.Clone(listed)
	for name := range d.ending.Changed {
		cameFirst := func(other *doneSession) bool {
			return other.lists(name) && other.ending.At.Before(d.ending.At)
		}
		own, known := b.ownChange(d, name)
		if !known || slices.ContainsFunc(b.done, cameFirst) || b.followsAnother(d, name) {
			continue
		}
		without, first := b.present[own.Path], b.startVersion(d, name)
		if change, isWork := listed[own.Path]; isWork {
			without = change.Old
		}
		if first == own.Old || first == without {
			continue
		}
		merged, clean, err := b.snapshots.Merge(ctx, without, git.Change{Path: own.Path, Old: own.Old, New: first})
		if err != nil {
			return nil, err
		} else if !clean {
			merged = first
		}
		w.set(own.Path, merged, b.present[own.Path])
	}
	return w, nil
}

// withSuccessors adds the work of the sessions that carried on from this one's files. They may have
// moved its code elsewhere, so that it can only be taken out together with theirs.
func (b *branch) withSuccessors(d *doneSession, own work) work {
	chain := []*doneSession{d}
	for i := 0; i < len(chain); i++ {
		for name := range chain[i].ending.Changed {
			for _, other := range b.done {
				if !slices.Contains(chain, other) && b.isSuccessor(chain[i], other, name) {
					chain = append(chain, other)
				}
			}
		}
	}
	if len(chain) == 1 {
		return own
	}
	return b.rewind(own, chain)
}

// isSuccessor reports whether next began a file as d left it, and only sessions or a merge have changed it since.
func (b *branch) isSuccessor(d, next *doneSession, name string) bool {
	first, isListing := proof.Listed(d.ending, name)
	second, shared := proof.Listed(next.ending, name)
	if next == d || !isListing || !shared || first.New != second.Old {
		return false
	}
	leftAsItIs := func(listing proof.Listing) bool { return proof.IsShortID(listing.New, b.present[b.prefix+name]) }
	return b.anyListing(name, leftAsItIs) || !b.beganAs(name, b.startVersion(d, name))
}

// beganAs reports whether some session on the branch began with this version of a file.
func (b *branch) beganAs(name string, version git.Version) bool {
	return b.anyListing(name, func(listing proof.Listing) bool { return proof.IsShortID(listing.Old, version) })
}

// anyListing reports whether what some session's record says of a file matches.
func (b *branch) anyListing(name string, matches func(proof.Listing) bool) bool {
	return slices.ContainsFunc(b.done, func(d *doneSession) bool {
		listing, listed := proof.Listed(d.ending, name)
		return listed && matches(listing)
	})
}
