package guard

import (
	"os"
	"path/filepath"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/ospath"
)

// checkoutOf returns the folders of the innermost checkout that holds an absolute path, which need not exist.
func checkoutOf(name string) (git.Dirs, bool) {
	top, _ := topAbove(name)
	if top == "" {
		return git.Dirs{}, false
	}
	dirs := git.DirsOf(top)
	dirs.Own, dirs.Common = ospath.FollowLinks(dirs.Own), ospath.FollowLinks(dirs.Common)
	return dirs, true
}

// topAbove returns that checkout's top level, if there is one, and whether its .git is a file, as a worktree's is.
func topAbove(name string) (top string, isLinked bool) {
	for top = name; top != filepath.Dir(top); top = filepath.Dir(top) {
		if info, err := os.Stat(filepath.Join(top, ".git")); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			return top, !info.IsDir()
		}
	}
	return "", false
}

// Enclosing is for an absolute path in a worktree that lies among the files of another checkout of its repository,
// as Claude's do in .claude/worktrees. It returns the same path in the outermost such checkout. Any other is unchanged.
func Enclosing(name string) string {
	if _, isLinked := topAbove(name); !isLinked {
		return name
	}
	inner, _ := checkoutOf(name)
	if inner.Own == inner.Common || ospath.Holds(inner.Common, inner.Top) {
		return name
	}
	outer, ok := checkoutOf(filepath.Dir(inner.Top))
	if !ok || outer.Common != inner.Common {
		return name
	}
	return Enclosing(filepath.Join(outer.Top, name[len(inner.Top):]))
}
