package session

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// work is what a session has done to the project outside the record.
type work struct {
	head      string
	changed   map[string]string // fingerprints
	unchecked string            // why these may not be the session's changes; empty if they are
}

// watchingRepo returns the repository that tracks the root's files. One that
// ignores the whole root, as a home folder's may, would see no change at all.
func watchingRepo(ctx context.Context, root *store.Root) (git.Repo, bool, error) {
	repo, ok := root.Git()
	if !ok || root.GitPrefix() == "" {
		return repo, ok, nil
	}
	ignored, err := repo.Ignored(ctx, []string{"../" + path.Base(root.GitPrefix())})
	return repo, err == nil && len(ignored) == 0, err
}

// survey finds the files changed since a beginning, committed or not. Where it
// cannot know, it says why, and returns the files that are dirty now.
func survey(ctx context.Context, root *store.Root, begun beginning) (work, error) {
	repo, ok, err := watchingRepo(ctx, root)
	if !ok {
		return work{unchecked: "git does not track this project"}, err
	}
	status, err := repo.Status(ctx, root.GitPrefix())
	if err != nil {
		return work{}, err
	}
	status.Dirty, status.Untracked = append(status.Dirty, status.Nested...), append(status.Untracked, status.Nested...)
	found := work{head: status.Head}
	if found.unchecked, err = whyUnchecked(ctx, repo, begun, status.Head); err != nil {
		return work{}, err
	}
	names := status.Dirty
	if found.unchecked == "" {
		if names, err = candidates(ctx, repo, begun, status); err != nil {
			return work{}, err
		}
	}
	if found.changed, err = root.Fingerprints(ctx, slices.DeleteFunc(names, layout.InRecord)); err != nil || found.unchecked != "" {
		return found, err
	}
	maps.DeleteFunc(found.changed, func(name, fingerprint string) bool {
		return fingerprint == cmp.Or(begun.Dirty[name], begun.Dirty[blindName(name)])
	})
	return found, nil
}

func whyUnchecked(ctx context.Context, repo git.Repo, begun beginning, head string) (string, error) {
	switch {
	case begun.Baseline == nil:
		return "the session has no baseline, since it was never started", nil
	case !begun.Git:
		return "git did not track the project when the session started", nil
	case begun.Head == head || begun.Head == "":
		return "", nil
	}
	if known, err := repo.HasCommit(ctx, begun.Head); !known {
		return "the commit at which the session started is not in this clone", err
	}
	return "", nil
}

// candidates returns the files that may differ from the baseline by this session's doing.
func candidates(ctx context.Context, repo git.Repo, begun beginning, status git.Status) ([]string, error) {
	names := slices.Clone(status.Dirty)
	// A file that was dirty and is now clean was committed, or its changes were thrown away.
	for name := range begun.Dirty {
		if !isBlind(name) {
			names = append(names, name)
		}
	}
	if status.Head == begun.Head {
		return lists.Union(names, nil), nil
	}
	differing, err := repo.DiffersFrom(ctx, begun.Head)
	if err != nil {
		return nil, err
	}
	pulled, err := repo.OnlyPulled(ctx, begun.Head, begun.closes)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(status.Dirty, slices.Collect(maps.Keys(begun.carried))) {
		delete(pulled, name)
	}
	names = lists.Union(slices.Concat(differing, status.Untracked), names[len(status.Dirty):])
	return slices.DeleteFunc(names, func(name string) bool { return pulled[name] }), nil
}

// surveyForClose is survey, but without git it falls back on the files that
// Changes names, so that close can still see one move while the checks run.
func (p *place) surveyForClose(ctx context.Context, begun beginning) (work, error) {
	found, err := survey(ctx, p.root, begun)
	if err != nil || found.changed != nil {
		return found, err
	}
	changes := card.Paths(p.session.Changes)
	var names []string
	for _, pattern := range changes {
		base := pattern
		if _, err := p.root.Lstat(pattern); err != nil {
			base, _ = doublestar.SplitPattern(pattern)
		}
		_ = fs.WalkDir(p.root.FS(), base, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !layout.InRecord(name) && glob.Covers(pattern, name) {
				names = append(names, name)
			}
			return nil // what cannot be listed cannot be watched
		})
	}
	found.changed, err = p.root.Fingerprints(ctx, names)
	return found, err
}

// moved returns the files that differ between two surveys, sorted.
func (w work) moved(later work) []string {
	var names []string
	for _, name := range lists.Union(slices.Collect(maps.Keys(w.changed)), slices.Collect(maps.Keys(later.changed))) {
		if w.changed[name] != later.changed[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// within returns the changed files that the patterns cover.
func (w work) within(patterns []string) map[string]string {
	covered := maps.Clone(w.changed)
	maps.DeleteFunc(covered, func(name, _ string) bool { return !glob.AnyCovers(patterns, name) })
	return covered
}

// judge splits the changed files. Those that a session's Changes do not cover are
// outside, sorted, unless another session answers for them and they are still as
// it left them. The session answers for all the rest.
func (w work) judge(tree *record.Tree, slug string, session *card.Session, begun beginning) (answered map[string]string, outside []string) {
	changes := card.Paths(session.Changes)
	answered = maps.Clone(w.changed)
	for _, entry := range tree.Closes {
		if entry.Section == slug && entry.Session == session.Number || !entry.At.After(begun.At) || !answersFor(tree, entry) {
			continue
		}
		for name, fingerprint := range entry.Changed {
			if answered[name] == fingerprint && !glob.AnyCovers(changes, name) {
				delete(answered, name)
			}
		}
	}
	return answered, slices.DeleteFunc(slices.Sorted(maps.Keys(answered)), func(name string) bool { return glob.AnyCovers(changes, name) })
}

// answersFor reports whether a record's changed files were judged by its close,
// or will be by the close of a session that is still open.
func answersFor(tree *record.Tree, entry *record.Close) bool {
	if entry.Outcome != record.Paused {
		return entry.Outcome == record.Done && entry.Scope == scopeChecked
	}
	plan := tree.Card(entry.Section)
	return plan != nil && plan.Session(entry.Session) != nil && plan.Session(entry.Session).Status == card.StatusOpen
}
