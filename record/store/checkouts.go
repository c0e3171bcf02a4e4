package store

import (
	"context"
	"path/filepath"

	"github.com/gofrs/flock"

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

// GitDirs returns git's own folders for the checkout that holds the root, if one does.
func (r *Root) GitDirs() (dirs git.Dirs, ok bool) {
	if found := r.gitDirs.Load(); found != nil {
		return *found, true
	}
	top, inGit := r.GitTop()
	if !inGit {
		return git.Dirs{}, false
	}
	dirs = git.DirsOf(top)
	r.gitDirs.Store(&dirs)
	return dirs, true
}

// Branch returns the branch that is checked out. It is empty outside git, and when HEAD is detached.
func (r *Root) Branch() string {
	if dirs, ok := r.GitDirs(); ok {
		return dirs.Branch()
	}
	return ""
}

// Claiming runs claim while no other worktree of the repository does.
func (r *Root) Claiming(ctx context.Context, claim func() error) error {
	dirs, ok := r.GitDirs()
	folder := filepath.Join(dirs.Common, "coldstart")
	if !ok || len(dirs.OtherWorktrees()) == 0 || makeWritable(folder) != nil {
		return claim()
	}
	lock := flock.New(filepath.Join(folder, "claims.lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, lockRetryWait); err != nil {
		return failure("lock", lock.Path(), err)
	}
	defer lock.Unlock() //nolint:errcheck // it ends with the process at the latest
	return claim()
}

// OtherCheckouts returns this root's folder in each other worktree of the
// repository that has a record there.
func (r *Root) OtherCheckouts() []string {
	dirs, ok := r.GitDirs()
	if !ok {
		return nil
	}
	var others []string
	for _, top := range dirs.OtherWorktrees() {
		if dir, err := resolve(filepath.Join(top, r.GitPrefix())); err == nil && dir != r.Dir && holdsRecord(dir) {
			others = append(others, dir)
		}
	}
	return others
}
