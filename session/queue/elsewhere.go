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
	repo, ok := root.Git()
	if !ok {
		return nil
	}
	added, _ := repo.AddedElsewhere(ctx, layout.ClosesDir(slug)+"/*.json") // if git fails, only a notice is lost
	var branches []string
	for name, branch := range added {
		if _, err := root.Lstat(name); err != nil {
			branches = append(branches, branch)
		}
	}
	slices.Sort(branches)
	return slices.Compact(branches)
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
	isNews := func(name string) bool {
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
				if name := layout.ClosesDir(plan.Slug) + "/" + entry.Name(); isNews(name) {
					begun[plan.Slug], seen[name] = lists.Union(begun[plan.Slug], []string{top}), true
				}
			}
		}
	}
	repo, ok := tree.Root.Git()
	if !ok {
		return begun, nil
	}
	branches, err := repo.AddedElsewhere(ctx, layout.ClosesDir("*")+"/*.json")
	for _, name := range slices.Sorted(maps.Keys(branches)) {
		if _, slug := layout.RoleOf(name); isNews(name) && !seen[name] {
			begun[slug] = lists.Union(begun[slug], []string{branches[name]})
		}
	}
	return begun, err
}
