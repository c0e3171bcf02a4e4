package session

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// existsElsewhere begins to find out whether another branch or worktree has a
// file, and returns the function that waits for the answer. When git cannot say,
// the answer is no: the worst that follows is a conflict that git will show.
func existsElsewhere(ctx context.Context, root *store.Root, name string) func() bool {
	var onBranch, inWorktree bool
	var asking sync.WaitGroup
	if repo, ok := root.Git(); ok {
		asking.Go(func() { onBranch, _ = repo.OnAnyBranch(ctx, name) })
		asking.Go(func() {
			dirs := root.OtherCheckouts()
			inWorktree = slices.ContainsFunc(dirs, func(dir string) bool {
				_, err := os.Lstat(filepath.Join(dir, name))
				return err == nil
			})
		})
	}
	return func() bool {
		asking.Wait()
		return onBranch || inWorktree
	}
}

// freeSlug returns a slug for a title that will not collide here, in any letter
// case, or in a merge with the branches and worktrees that can be seen.
func freeSlug(title string, slugs []string, elsewhere func() bool) string {
	return layout.FreeSlug(title, func(slug string) bool {
		return slices.ContainsFunc(slugs, func(used string) bool { return strings.EqualFold(used, slug) }) ||
			slug == layout.Slug(title) && elsewhere()
	})
}
