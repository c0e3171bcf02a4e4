package proof

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
)

// A survey is the changes that count as a session's own. A change counts unless
// there is evidence that it is someone else's; in doubt, it counts.
type survey struct {
	unchecked string // why the changes are not known, if they are not

	snapshots *git.Snapshots // nil without git
	prefix    string         // of the root, from git's top level
	now       git.Snapshot
	changes   map[string]git.Change
	nested    map[string]string // fingerprints of the dirty files in submodules, which no tree holds
	excluded  []string          // files that git was told to ignore during the session
	private   map[string]bool
	leftOut   []git.Entry // removals of what the checks wrote
}

// survey compares the checkout with the baseline, which may be nil.
func (b *Baseline) survey(ctx context.Context, s Subject) (found *survey, err error) {
	found = &survey{prefix: s.Root.GitPrefix(), changes: make(map[string]git.Change)}
	if found.snapshots, err = s.Root.Snapshots(ctx); found.snapshots == nil {
		found.unchecked = noGit
		return found, err
	}
	if b != nil && b.Tree != "" {
		if found.excluded, err = found.snapshots.ExcludedSince(ctx, b.Excludes); err != nil {
			return nil, err
		}
	}
	if found.now, err = found.snapshots.Take(ctx, found.excluded...); err != nil {
		return nil, err
	}
	if found.nested, err = nestedFingerprints(ctx, s, found.now); err != nil {
		return nil, err
	}
	switch {
	case b == nil:
		found.unchecked = "the session has no baseline, since it was never started"
	case b.Tree == "":
		found.unchecked = b.Unchecked
	default:
		err = found.compare(ctx, s, b)
	}
	return found, err
}

func (f *survey) compare(ctx context.Context, s Subject, b *Baseline) error {
	changes, err := f.snapshots.Diff(ctx, b.Tree, f.now.Tree)
	if err != nil {
		if ids, _ := f.snapshots.Find(ctx, b.Tree); ids[0] == "" && ctx.Err() == nil {
			f.unchecked, err = "the snapshot from the session's start is gone", nil
		}
		return err
	}
	for _, change := range changes {
		f.changes[change.Path] = change
	}
	if err := f.takeOutFetched(ctx, s, b); err != nil {
		return err
	}
	untracked, earlier := setOf(slices.Concat(f.now.Untracked, f.now.Nested)), setOf(b.Untracked)
	for _, path := range lists.Union(f.now.Nested, slices.Collect(maps.Keys(b.Nested))) {
		if f.nested[path] != b.Nested[path] {
			f.changes[path] = git.Change{Path: path}
		}
	}
	for _, path := range b.Byproducts {
		if untracked[path] {
			delete(f.changes, path)
			f.leftOut = append(f.leftOut, git.Entry{Path: path})
		}
	}
	f.private = setOf(f.excluded)
	for path, change := range f.changes {
		if gone := change.Old.Exists() && !change.New.Exists(); isBookkeeping(f.prefix, path) || gone && f.isOnDisk(path) {
			delete(f.changes, path) // a file that is there, but in no snapshot, is only ignored now
		} else if earlier[path] && gone {
			f.private[path] = true
		}
	}
	for path := range earlier {
		f.private[path] = f.private[path] || untracked[path]
	}
	return nil
}

// takeOutFetched moves into the old side of each change what arrived from others.
func (f *survey) takeOutFetched(ctx context.Context, s Subject, b *Baseline) error {
	arrivals, err := f.snapshots.Arrivals(ctx, b.Head, b.Started, f.now.Head)
	if err != nil || len(arrivals.Fetched) == 0 {
		return err
	}
	own, committed := setOf(b.Own), make(map[git.Entry]bool)
	for _, made := range arrivals.MadeHere {
		if change, differs := f.changes[made.Path]; differs && made.New != change.Old {
			own[made.Path], committed[git.Entry{Path: made.Path, Version: made.New}] = true, true
		}
	}
	carried := carriers(s)
	for _, fetched := range arrivals.Fetched {
		name := strings.TrimPrefix(fetched.Path, f.prefix)
		cameBack := committed[git.Entry{Path: fetched.Path, Version: fetched.New}]
		for _, entry := range carried {
			own[fetched.Path] = own[fetched.Path] || entry.Changed[name] != ""
			cameBack = cameBack || leftAs(entry, name, fetched.New.ID)
		}
		if cameBack {
			continue
		}
		if err := f.takeOut(ctx, fetched, own[fetched.Path]); err != nil {
			return err
		}
	}
	return nil
}

// takeOut applies someone else's change to the old version of a file. If that would
// leave nothing of a file that the session is known to have changed, it came back squashed.
func (f *survey) takeOut(ctx context.Context, fetched git.Change, own bool) error {
	change, differs := f.changes[fetched.Path]
	if !differs { // it is as it was at the start, so the session may have undone their change
		ids, err := f.snapshots.Find(ctx, f.now.Tree+":"+fetched.Path)
		if err != nil || ids[0] != fetched.Old.ID {
			return err
		}
		change = git.Change{Path: fetched.Path, Old: fetched.Old, New: fetched.Old}
	}
	merged, clean, err := f.snapshots.Merge(ctx, change.Old, fetched)
	switch {
	case err != nil || !clean:
	case merged.ID != change.New.ID || differs && merged != change.New:
		change.Old = merged
		f.changes[change.Path] = change
	case !own:
		delete(f.changes, change.Path)
	}
	return err
}

// takeOutClosed drops the changes that another session has closed on since this one started.
func (f *survey) takeOutClosed(s Subject, b *Baseline, closes []*record.Close) {
	for _, entry := range closes {
		if entry.Outcome != record.Done || len(entry.Problems) > 0 || !entry.At.After(b.Started) ||
			entry.Section == s.Section.Slug && s.Section.SessionOf(entry) == s.Session {
			continue
		}
		for name := range entry.Changed {
			path := f.prefix + name
			change, differs := f.changes[path]
			id, duringPause := b.Meanwhile[path]
			switch {
			case !differs:
			case leftAs(entry, name, change.New.ID) && (duringPause || !s.inScope(name)):
				delete(f.changes, path)
			case duringPause && id != "" && leftAs(entry, name, id):
				change.Old = git.Version{Mode: cmp.Or(change.New.Mode, git.PlainFile), ID: id}
				f.changes[path] = change
			}
		}
	}
}

func nestedFingerprints(ctx context.Context, s Subject, now git.Snapshot) (map[string]string, error) {
	prints := make(map[string]string)
	prefix := s.Root.GitPrefix()
	for _, path := range now.Nested {
		if name, below := strings.CutPrefix(path, prefix); below {
			prints[path] = s.Root.Fingerprint(name)
		}
	}
	return prints, ctx.Err()
}

// isBookkeeping reports whether a file is one that Coldstart's own verbs change in every session.
func isBookkeeping(prefix, path string) bool {
	role, _ := layout.RoleOf(strings.TrimPrefix(path, prefix))
	return slices.Contains([]layout.Role{layout.CardRole, layout.CloseRole, layout.MapRole, layout.PointerRole, layout.NoteRole}, role)
}

// judgedName returns a path's name from the root, and whether Changes applies to it.
func judgedName(prefix, path string) (name string, judged bool) {
	name, below := strings.CutPrefix(path, prefix)
	return name, below && !layout.InRecord(name)
}

func (f *survey) judged(path string) (name string, judged bool) { return judgedName(f.prefix, path) }

func (f *survey) isOnDisk(path string) bool {
	info, err := os.Lstat(filepath.Join(f.snapshots.Top, path))
	return err == nil && !info.IsDir()
}

// isPrivate reports whether no record may name a file: git ignores it, or it was untracked before the start.
func (f *survey) isPrivate(path string) bool { return f.private[path] }

func (f *survey) has(path string) bool {
	_, has := f.changes[path]
	return has
}

func (f *survey) paths() []string { return slices.Sorted(maps.Keys(f.changes)) }

// before returns the tree of the checkout without the session's changes.
func (f *survey) before(ctx context.Context) (string, error) {
	undo := slices.Clone(f.leftOut)
	for _, change := range f.changes {
		if change.Old != change.New {
			undo = append(undo, git.Entry{Path: change.Path, Version: change.Old})
		}
	}
	return f.snapshots.Overlay(ctx, f.now.Tree, undo)
}

// outside returns the changed files that Changes does not cover, as paths from the top level.
func (f *survey) outside(s Subject) []string {
	return slices.DeleteFunc(f.paths(), func(path string) bool {
		name, judged := f.judged(path)
		return !judged || s.inScope(name)
	})
}

// work lists the changes for a record. Those outside Changes come first, so that the bound never hides one.
func (f *survey) work(s Subject) record.Work {
	work := record.Work{Changed: make(map[string]string)}
	for _, path := range lists.Union(f.outside(s), f.paths()) {
		switch name, judged := f.judged(path); {
		case !judged || f.isPrivate(path):
		case len(work.Changed) < record.MostListed:
			work.Changed[name] = formatVersions(f.changes[path])
		default:
			work.Unlisted++
		}
	}
	return work
}
