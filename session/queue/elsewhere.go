package queue

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// LiveElsewhere returns the top folders of the other worktrees that are building a section.
func LiveElsewhere(root *store.Root, slug string) []string {
	var tops []string
	for other, top := range otherCheckouts(root) {
		if building(other) == slug {
			tops = append(tops, top)
		}
	}
	return tops
}

// BranchesWith returns the local and fetched branches that hold records of a section which are not here.
func BranchesWith(ctx context.Context, root *store.Root, slug string) []string {
	isAbsent := func(name string) bool {
		_, err := root.Lstat(name)
		return err != nil
	}
	branches, _ := branchesBySection(ctx, root, slug, isAbsent) // if git fails, only a notice is lost
	return branches[slug]
}

// WasInRun reports whether a run from this checkout may have left work on a section in one of its branches.
func WasInRun(root *store.Root, slug string) bool {
	return root.HasPrivate(layout.RunLogsDir + "/*/" + layout.Slug(slug) + "*.log")
}

// branchesBySection returns the other branches that have added a wanted record to the sections that match a glob.
func branchesBySection(
	ctx context.Context, root *store.Root, slugs string, wanted func(name string) bool,
) (map[string][]string, error) {
	repo, ok := root.Git()
	if !ok {
		return nil, nil
	}
	added, err := repo.AddedElsewhere(ctx, layout.ClosesDir(slugs)+"/*.json")
	branches := make(map[string][]string)
	for _, name := range slices.Sorted(maps.Keys(added)) {
		if role, slug := layout.RoleOf(name); role == layout.CloseRole && wanted(name) {
			branches[slug] = lists.Union(branches[slug], []string{added[name]})
		}
	}
	return branches, err
}

// otherCheckouts yields the root in each other worktree, with that worktree's top folder.
func otherCheckouts(root *store.Root) iter.Seq2[*store.Root, string] {
	return func(yield func(*store.Root, string) bool) {
		for _, dir := range root.OtherCheckouts() {
			other, err := store.Open(dir)
			if err != nil {
				continue // it was removed just now
			}
			top, _ := other.GitTop()
			more := yield(other, top)
			if _ = other.Close(); !more { // read only
				return
			}
		}
	}
}

// building returns the section of a checkout's live build, if it has one. That is its claim.
func building(root *store.Root) string {
	if pointer, err := record.ReadPointer(root); err == nil && pointer.Mode == record.Build && pointer.WrittenIn(root) {
		return pointer.Section
	}
	return ""
}

// begunElsewhere returns, by section, the worktrees that are building it, and the
// worktrees and branches that hold records of it which are not here.
func begunElsewhere(ctx context.Context, tree *record.Tree) (map[string][]string, error) {
	begun := make(map[string][]string)
	seen := make(map[string]bool)
	isNew := func(name string) bool {
		role, _ := layout.RoleOf(name)
		return role == layout.CloseRole && tree.File(name) == nil
	}
	for other, top := range otherCheckouts(tree.Root) {
		if slug := building(other); slug != "" {
			begun[slug] = append(begun[slug], top)
		}
		for _, plan := range tree.Cards {
			if plan.Finished() {
				continue
			}
			entries, _ := other.List(layout.ClosesDir(plan.Slug)) // most sections have no such folder
			for _, entry := range entries {
				if name := layout.ClosesDir(plan.Slug) + "/" + entry.Name(); isNew(name) {
					begun[plan.Slug], seen[name] = lists.Union(begun[plan.Slug], []string{top}), true
				}
			}
		}
	}
	isUnseen := func(name string) bool { return isNew(name) && !seen[name] }
	branches, err := branchesBySection(ctx, tree.Root, "*", isUnseen)
	for slug, names := range branches {
		begun[slug] = append(begun[slug], names...)
	}
	return begun, err
}
