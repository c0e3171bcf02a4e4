package store

import (
	"context"
	"path/filepath"

	"github.com/coldstart/coldstart/record/git"
)

// Git returns the root's repository, if it is in one and git is installed.
func (r *Root) Git() (repo git.Repo, ok bool) {
	_, inGit := r.GitTop()
	return git.Repo(r.Dir), inGit && git.Installed()
}

// GitPrefix returns the root's path from the git top level, ending in /. It is
// empty at the top level, and outside git.
func (r *Root) GitPrefix() string {
	top, inGit := r.GitTop()
	prefix, err := filepath.Rel(top, r.Dir)
	if !inGit || err != nil || prefix == "." {
		return ""
	}
	return filepath.ToSlash(prefix) + "/"
}

// OtherCheckouts returns this root's folder in each other worktree of the
// repository that has a record there.
func (r *Root) OtherCheckouts(ctx context.Context) ([]string, error) {
	repo, ok := r.Git()
	if !ok {
		return nil, nil
	}
	tops, err := repo.Worktrees(ctx)
	var dirs []string
	for _, top := range tops {
		if dir, err := resolve(filepath.Join(top, r.GitPrefix())); err == nil && dir != r.Dir && holdsRecord(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}
