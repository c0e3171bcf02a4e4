package copies

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/git"
)

// A worktree that Coldstart makes has a copy's needs: a place outside the checkout, and its dependencies.

// Folder returns where to keep worktrees of the checkout at top. It lies beside the copies.
func Folder(top string) (string, error) {
	beside, err := shelfFor(top)
	if err != nil {
		return "", err
	}
	folder := beside + "-runs"
	return string(folder), folder.prepare()
}

// Furnish copies into the new worktree dir the ignored files that checks need, from
// the checkout at top. Prefix and link are as in a Source.
func Furnish(ctx context.Context, top, dir, prefix string, link []string) error {
	files, err := git.Repo(dir).Files(ctx)
	if err != nil {
		return err
	}
	c := &Copy{source: Source{Prefix: prefix, Link: link}, top: top, mirror: mirror.Mirror{Dir: dir}}
	for _, name := range files {
		c.Files = append(c.Files, git.Entry{Path: name})
	}
	found := make(map[string]mirror.File)
	if err := c.addDependencies(ctx, found); err != nil {
		return err
	}
	// What git has, such as a committed vendor folder or link, stays as git made it.
	names := slices.DeleteFunc(slices.Collect(maps.Keys(found)), func(name string) bool { return isAtOrBelow(files, name) })
	if len(names) == 0 {
		return nil
	}
	ignored, err := git.Repo(dir).Ignored(ctx, names)
	if err != nil {
		return err
	}
	wanted := make(map[string]mirror.File, len(ignored))
	for _, name := range ignored {
		wanted[name] = found[name]
	}
	c.mirror.Spare = func(string) bool { return true }
	return c.mirror.Sync(ctx, wanted)
}

func isAtOrBelow(sorted []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if _, found := slices.BinarySearch(sorted, name); found {
			return true
		}
	}
	return false
}
