package copies

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/shell"
)

// The worktrees of `coldstart run` need what a copy needs: a place outside the checkout, and its dependencies.

// WorktreesDir returns where to keep worktrees of the checkout at top. It lies beside the copies.
func WorktreesDir(top string) (string, error) {
	copies, err := cacheDirFor(top)
	if err != nil {
		return "", err
	}
	folder := copies + "-runs"
	return string(folder), folder.prepare()
}

// CopyDependencies copies the ignored files that checks need from the checkout at top to the
// new worktree dir. Prefix and link are as in a Source. Commands that run under the returned
// context find the worktree's code, where they would have found the checkout's.
func CopyDependencies(ctx context.Context, top, dir, prefix string, link []string) (context.Context, error) {
	c := &Copy{source: Source{Prefix: prefix, Link: link}, top: top, slot: slot(dir + "-env")}
	c.mirror = mirror.Mirror{Dir: dir, Keep: func(string) bool { return true }}
	files, err := c.ignoredDependencies(ctx)
	if err == nil && len(files) > 0 {
		err = c.mirror.Sync(ctx, files)
	}
	return shell.WithEnv(ctx, c.Env(ctx)), errors.Join(err, c.writePythonHook())
}

// IsCopiedDependency reports whether a file is one that [CopyDependencies] may have copied from the checkout at top.
func IsCopiedDependency(top, name string, link []string) bool {
	isLinked := func(linked string) bool { return strings.HasPrefix(name+"/", path.Clean(linked)+"/") }
	isInstalled := func(folder string) bool { return slices.Contains(dependencyFolders, folder) }
	if !slices.ContainsFunc(link, isLinked) && !slices.ContainsFunc(strings.Split(path.Dir(name), "/"), isInstalled) {
		return false
	}
	_, err := os.Lstat(filepath.Join(top, name))
	return err == nil
}

// ignoredDependencies leaves what git has, such as a committed vendor folder or link, as git made it.
func (c *Copy) ignoredDependencies(ctx context.Context) (map[string]mirror.File, error) {
	repo := git.Repo(c.mirror.Dir)
	present, err := repo.Files(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range present {
		c.Files = append(c.Files, git.Entry{Path: name})
	}
	found := make(map[string]mirror.File)
	if err := c.addDependencies(ctx, found); err != nil {
		return nil, err
	}
	maps.DeleteFunc(found, func(name string, _ mirror.File) bool { return isAtOrBelow(present, name) })
	if len(found) == 0 {
		return found, nil
	}
	ignored, err := repo.Ignored(ctx, slices.Collect(maps.Keys(found)))
	files := make(map[string]mirror.File, len(ignored))
	for _, name := range ignored {
		files[name] = found[name]
	}
	return files, err
}

func isAtOrBelow(sorted []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if _, found := slices.BinarySearch(sorted, name); found {
			return true
		}
	}
	return false
}
