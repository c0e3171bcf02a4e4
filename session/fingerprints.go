package session

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// watched returns the files of a reading list whose changes are noticed.
// They are hashed at every look, so there is a limit.
func watched(list []string) []string {
	const most = 32
	files := slices.DeleteFunc(slices.Clone(list), func(name string) bool {
		return glob.IsURL(name) || glob.Escapes(name)
	})
	return files[:min(len(files), most)]
}

// fingerprints returns what a record may publish of a reading list's files: it
// leaves out those that git does not track, unless the session made them.
func fingerprints(ctx context.Context, root *store.Root, list []string, work record.Work) map[string]string {
	names := watched(list)
	if repo, ok := root.Git(); ok {
		tracked, _ := repo.Tracked(ctx, names...) // if git fails, only a notice is lost
		names = slices.DeleteFunc(names, func(name string) bool {
			return work.Changed[name] == "" && !slices.Contains(tracked, name)
		})
	}
	seen := make(map[string]string)
	for _, name := range names {
		seen[name] = root.Fingerprint(name)
	}
	return seen
}

// withoutIgnored takes out of a reading list the files that git ignores, which no record may name.
func withoutIgnored(ctx context.Context, root *store.Root, list []string) []string {
	repo, ok := root.Git()
	if !ok || len(list) == 0 {
		return list
	}
	// Git's trouble must not cost the handoff.
	ignored, _ := repo.Ignored(ctx, slices.DeleteFunc(slices.Clone(list), glob.IsURL))
	return lists.Missing(ignored, list)
}

// changedSince compares a reading list with the fingerprints that a record took.
func changedSince(root *store.Root, list []string, seen map[string]string) (changed, gone []string) {
	for _, name := range watched(list) {
		if _, err := root.Stat(name); errors.Is(err, fs.ErrNotExist) {
			if !glob.HasWildcards(name) || seen[name] != "" && seen[name] != store.Gone {
				gone = append(gone, name)
			}
		} else if seen[name] != "" && seen[name] != root.Fingerprint(name) {
			changed = append(changed, name)
		}
	}
	return changed, gone
}
