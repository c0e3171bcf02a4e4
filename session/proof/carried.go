package proof

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
)

// carriers returns the session's newest records that say how it began.
func carriers(s Subject) []*record.Close {
	return slices.DeleteFunc(slices.Clone(s.Section.Heads(s.Session)), func(head *record.Close) bool { return head.Start == nil })
}

// adopt rebuilds a baseline from the pauses of other checkouts. They name the changed
// files and their old versions, and no commit that a rebase or a squash could take away.
func adopt(ctx context.Context, s Subject, carried []*record.Close) (*Baseline, error) {
	start := carried[0].Start
	b := &Baseline{Started: carried[0].At, Terms: termsFromHashes(start.Terms), Paused: true}
	snapshots, now, err := b.snapshot(ctx, s)
	if snapshots == nil || err != nil {
		return b, err
	}
	b.Terms.learn(committedTerms(ctx, snapshots, start.Head, s))
	if start.Unchecked != "" {
		b.Tree, b.Unchecked = "", start.Unchecked
		return b, nil
	}
	undo, err := workSincePause(ctx, s, snapshots, carried[0], now.Head)
	if err != nil {
		return nil, err
	}
	for _, entry := range carried {
		entries, err := b.undo(ctx, s, snapshots, entry)
		if err != nil {
			return nil, err
		}
		undo = append(undo, entries...)
	}
	// Of two entries for a path, the pause's is the older.
	byPath := make(map[string]git.Entry)
	for _, entry := range undo {
		byPath[entry.Path] = entry
	}
	b.Own = slices.Sorted(maps.Keys(byPath))
	b.Tree, err = snapshots.Overlay(ctx, cmp.Or(now.Head, now.Tree), slices.Collect(maps.Values(byPath)))
	return b, err
}

// workSincePause returns what undoes the commits inside Changes that came after
// a pause. Nothing says whose they are, and work that went on unpaused is likeliest.
func workSincePause(ctx context.Context, s Subject, snapshots *git.Snapshots, pause *record.Close, head string) ([]git.Entry, error) {
	if head == "" {
		return nil, nil
	}
	commit, err := git.Repo(s.Root.Dir).AddedIn(ctx, pause.Path)
	if commit == "" || err != nil {
		return nil, err
	}
	changes, err := snapshots.Diff(ctx, commit, head)
	var undo []git.Entry
	prefix := s.Root.GitPrefix()
	for _, change := range changes {
		if name, judged := judgedName(prefix, change.Path); judged && s.inScope(name) {
			undo = append(undo, git.Entry{Path: change.Path, Version: change.Old})
		}
	}
	return undo, err
}

// undo returns the old version of each file that a record lists.
func (b *Baseline) undo(ctx context.Context, s Subject, snapshots *git.Snapshots, entry *record.Close) ([]git.Entry, error) {
	const remedy = "; once this clone has the commit at which the work began, run `coldstart start --from COMMIT`"
	if entry.Unlisted > 0 {
		b.Unprovable = "the session was paused in another checkout with more changed files than a record lists" + remedy
	}
	prefix := s.Root.GitPrefix()
	var entries []git.Entry
	var wanted []string
	for name, versions := range entry.Changed {
		if glob.Escapes(name) || name != glob.Clean(name) {
			continue
		}
		old := parseVersion(versions)
		entries = append(entries, git.Entry{Path: prefix + name, Version: old})
		// A version that was never committed is not here; the one at the starting commit is nearest.
		wanted = append(wanted, cmp.Or(old.ID, "none"), cmp.Or(entry.Start.Head, "none")+":"+prefix+name)
	}
	ids, err := snapshots.Find(ctx, wanted...)
	for i := range entries {
		if !entries[i].Exists() {
			continue
		}
		if entries[i].ID = cmp.Or(ids[2*i], ids[2*i+1]); !entries[i].Exists() {
			b.Unprovable = "this clone lacks the files as they were when the session began" + remedy
		}
	}
	return entries, err
}

const shortID = 12

// formatVersions writes a change for a record. The old mode is given only if it is not a plain file's.
func formatVersions(change git.Change) string {
	short := func(version git.Version) string { return version.ID[:min(len(version.ID), shortID)] }
	old := short(change.Old)
	if change.Old.Exists() && change.Old.Mode != git.PlainFile {
		old += "/" + change.Old.Mode
	}
	return old + ".." + short(change.New)
}

// parseVersion reads the old half of formatVersions.
func parseVersion(versions string) git.Version {
	old, _, _ := strings.Cut(versions, "..")
	id, mode, _ := strings.Cut(old, "/")
	if id == "" {
		return git.Version{}
	}
	return git.Version{ID: id, Mode: cmp.Or(mode, git.PlainFile)}
}

// leftAs reports whether a record lists a file as it left it in that version.
func leftAs(entry *record.Close, name, id string) bool {
	listing, listed := Listed(entry, name)
	return listed && Names(listing.New, git.Version{ID: id})
}
