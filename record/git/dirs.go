package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Dirs are git's own folders for one checkout. They are found by reading git's
// files, since a hook cannot afford to start a process.
type Dirs struct {
	Top    string // the checkout's top level
	Own    string // holds this checkout's HEAD and index
	Common string // holds what all worktrees share
}

// DirsOf returns the folders of the checkout whose top level is top.
func DirsOf(top string) Dirs {
	own := filepath.Join(top, ".git")
	if linked := pathIn(own, "gitdir: "); linked != "" {
		own = linked
	}
	dirs := Dirs{Top: top, Own: own, Common: own}
	if common := pathIn(filepath.Join(own, "commondir"), ""); common != "" {
		dirs.Common = common
	}
	return dirs
}

// pathIn returns the path that a file holds after prefix, or nothing.
func pathIn(file, prefix string) string {
	content, err := os.ReadFile(file)
	path, found := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	switch {
	case err != nil || !found || path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}

// Branch returns the branch that is checked out, or nothing when HEAD is detached.
func (d Dirs) Branch() string {
	head, _ := os.ReadFile(filepath.Join(d.Own, "HEAD")) // unreadable is as good as detached
	branch, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !attached {
		return ""
	}
	if branch == ".invalid" { // the refs are in a reftable, which only git can read
		branch, _ = Repo(d.Top).run(context.Background(), "", "symbolic-ref", "--quiet", "--short", "HEAD")
	}
	return strings.TrimSpace(branch)
}

// OtherWorktrees returns the top level of each other checkout of the repository.
func (d Dirs) OtherWorktrees() []string {
	var tops []string
	if d.Own != d.Common && filepath.Base(d.Common) == ".git" {
		tops = append(tops, filepath.Dir(d.Common))
	}
	entries, _ := os.ReadDir(filepath.Join(d.Common, "worktrees")) // most repositories have no such folder
	for _, entry := range entries {
		if link := pathIn(filepath.Join(d.Common, "worktrees", entry.Name(), "gitdir"), ""); link != "" {
			if top := filepath.Dir(link); top != d.Top {
				tops = append(tops, top)
			}
		}
	}
	return tops
}
