package proof

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
)

// A changeSet is the changes that count as a session's own. A change counts unless there is
// evidence that it is someone else's; in doubt, it counts. Paths are from git's top level.
type changeSet struct {
	Subject
	unchecked string // why the changes are not known, if they are not

	snapshots *git.Snapshots // nil without git
	prefix    string         // of the root
	now       git.Snapshot
	changes   map[string]git.Change   // one with no versions is inside another repository
	claimed   map[string][]git.Change // at the session's last pauses, newest first
	nearest   map[string]git.Version  // stands in for an old version that this clone lacks
	nested    map[string]string       // fingerprints of the dirty files in submodules, which no tree holds
	written   []git.Entry             // removals of what the checks wrote

	// Sets of files that git does not track.
	excluded         map[string]bool // it was told to ignore them during the session
	untracked        map[string]bool
	untrackedAtStart map[string]bool
}

func newChangeSet(s Subject) *changeSet {
	return &changeSet{
		Subject: s, prefix: s.Root.GitPrefix(),
		changes: make(map[string]git.Change), claimed: make(map[string][]git.Change),
		nearest: make(map[string]git.Version),
	}
}

// findChanges compares the checkout with the baseline, which may be nil.
func (b *Baseline) findChanges(ctx context.Context, s Subject) (found *changeSet, err error) {
	found = newChangeSet(s)
	if found.snapshots, err = s.Root.Snapshots(ctx); found.snapshots == nil || err != nil {
		found.unchecked = noGit
		return found, err
	}
	if err := found.takeSnapshot(ctx, b); err != nil {
		return nil, err
	}
	switch {
	case b == nil:
		found.unchecked = "the session has no baseline, since it was never started"
	case b.Tree == "":
		found.unchecked = b.Unchecked
	default:
		err = found.compare(ctx, b)
	}
	return found, err
}

// takeSnapshot takes the snapshot, with any files that were hidden from git since the start.
func (f *changeSet) takeSnapshot(ctx context.Context, b *Baseline) error {
	var excluded []string
	var asking errgroup.Group
	asking.Go(func() (err error) { f.now, err = f.snapshots.Take(ctx); return err })
	if b != nil && b.Tree != "" {
		asking.Go(func() (err error) { excluded, err = f.snapshots.ExcludedSince(ctx, b.Excludes); return err })
	}
	err := asking.Wait()
	if err == nil && len(excluded) > 0 {
		f.now, err = f.snapshots.Take(ctx, excluded...)
	}
	f.excluded, f.untracked = setOf(excluded), setOf(slices.Concat(f.now.Untracked, f.now.Nested))
	f.nested = nestedFingerprints(f.Subject, f.now.Status)
	return err
}

func (f *changeSet) compare(ctx context.Context, b *Baseline) error {
	changes, err := f.snapshots.Diff(ctx, b.Tree, f.now.Tree)
	if err != nil {
		if f.snapshots.IsIncomplete(ctx, b.Tree) {
			f.unchecked, err = "the snapshot from the session's start is gone", nil
		}
		return err
	}
	f.untrackedAtStart = setOf(b.Untracked)
	for _, change := range changes {
		switch path := change.Path; {
		case f.isBookkeeping(path):
		case !change.New.Exists() && f.wasUntracked(path) && f.isOnDisk(path): // it is only ignored now
		case f.untracked[path] && b.Written[path] != "" && (b.Written[path] == change.New.ID || f.inChanges(path)):
			f.written = append(f.written, git.Entry{Path: path})
		default:
			f.changes[path] = change
		}
	}
	f.keepIgnoredPrivate(b.Ignored)
	if err := f.completeOld(ctx, b.First); err != nil {
		return err
	}
	if err := f.takeOutOthers(ctx, b, f.addedRecords(changes)); err != nil {
		return err
	}
	for _, path := range differing(b.Nested, f.nested) {
		f.changes[path] = git.Change{Path: path}
	}
	return nil
}

func nestedFingerprints(s Subject, now git.Status) map[string]string {
	prints := make(map[string]string)
	prefix := s.Root.GitPrefix()
	for _, path := range now.Nested {
		if name, below := strings.CutPrefix(path, prefix); below {
			prints[path] = s.Root.Fingerprint(name)
		}
	}
	return prints
}

func (f *changeSet) roleOf(path string) layout.Role {
	name, below := strings.CutPrefix(path, f.prefix)
	if !below {
		return layout.NoRole
	}
	role, _ := layout.RoleOf(name)
	return role
}

// isBookkeeping reports whether a file is one that Coldstart's own verbs change in every session.
func (f *changeSet) isBookkeeping(path string) bool {
	roles := []layout.Role{layout.CardRole, layout.CloseRole, layout.MapRole, layout.PointerRole, layout.NoteRole}
	return slices.Contains(roles, f.roleOf(path))
}

// judged returns a path's name from the root, and whether Changes applies to it.
func (f *changeSet) judged(path string) (name string, judged bool) {
	name, below := strings.CutPrefix(path, f.prefix)
	return name, below && !layout.InRecord(name)
}

// inChanges reports whether the session's Changes cover a path.
func (f *changeSet) inChanges(path string) bool {
	name, judged := f.judged(path)
	// A submodule's new commit may hold any of its files.
	return judged && (f.inScope(name) || f.changes[path].New.Mode == submodule && f.inScope(name+"/*"))
}

func (f *changeSet) isOnDisk(path string) bool {
	info, err := os.Lstat(filepath.Join(f.snapshots.Top, path))
	return err == nil && !info.IsDir()
}

// keepIgnoredPrivate is for the files that git ignored at the start, and that an edited .gitignore has uncovered.
func (f *changeSet) keepIgnoredPrivate(ignoredAtStart []string) {
	if !slices.ContainsFunc(f.paths(), func(name string) bool { return path.Base(name) == ".gitignore" }) {
		return
	}
	ignored := setOf(ignoredAtStart)
	for name := range f.changes {
		if f.untracked[name] && (ignored[name] || isBelow(ignored, name)) {
			f.excluded[name] = true
		}
	}
}

// ignoredSince returns the project's ignored paths that are new since the start, and the ignored files edited since.
// It does not look inside a folder that was ignored already, which is most often a build's.
func (f *changeSet) ignoredSince(b *Baseline) (paths []string) {
	atStart := setOf(b.Ignored)
	isEdited := func(path string) bool {
		info, err := os.Lstat(filepath.Join(f.snapshots.Top, path))
		return err == nil && !info.IsDir() && !info.ModTime().Before(b.Started)
	}
	for _, path := range f.now.Ignored {
		if _, judged := f.judged(path); judged && (!atStart[path] || isEdited(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isKnownEmpty reports whether git shows that no file outside the record has changed.
func (f *changeSet) isKnownEmpty() bool {
	isJudged := func(path string) bool { _, judged := f.judged(path); return judged }
	return f.unchecked == "" && !slices.ContainsFunc(f.paths(), isJudged)
}

// wasUntracked reports whether a file, or a repository that holds it, was there and untracked at the start.
func (f *changeSet) wasUntracked(path string) bool {
	return f.untrackedAtStart[path] || f.untracked[path] && isBelow(f.untrackedAtStart, path)
}

func isBelow(folders map[string]bool, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if folders[dir] {
			return true
		}
	}
	return false
}

// isPrivate reports whether no record may name a file: git ignores it, or has not tracked it since before the start.
func (f *changeSet) isPrivate(path string) bool {
	change, changed := f.changes[path]
	return f.excluded[path] || f.wasUntracked(path) && (f.untracked[path] || changed && !change.New.Exists())
}

func (f *changeSet) has(path string) bool {
	_, has := f.changes[path]
	return has
}

func (f *changeSet) paths() []string { return slices.Sorted(maps.Keys(f.changes)) }

// oldVersions returns the old version of each changed file.
func (f *changeSet) oldVersions() []git.Entry {
	var undo []git.Entry
	for _, path := range f.paths() {
		if change := f.changes[path]; change.Old != change.New {
			undo = append(undo, git.Entry{Path: path, Version: change.Old})
		}
	}
	return undo
}

// treeWithout returns the tree of the checkout without the session's changes, and with any other entries.
func (f *changeSet) treeWithout(ctx context.Context, others ...git.Entry) (string, error) {
	return f.snapshots.Overlay(ctx, f.now.Tree, slices.Concat(f.written, f.oldVersions(), others))
}

// outside returns the changed files that Changes applies to, and does not cover.
func (f *changeSet) outside() []string {
	return slices.DeleteFunc(f.paths(), func(path string) bool {
		_, judged := f.judged(path)
		return !judged || f.inChanges(path)
	})
}
