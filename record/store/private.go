package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
)

// Private files belong to one checkout and are never committed. They live in
// git's own folder, out of the reach of `git clean`. Without git, or in a sandbox
// that keeps git's folder read-only, they live in the local folder instead.

// privateDirs returns where private files may be, the better place first.
func (r *Root) privateDirs() []string {
	local := r.Abs(layout.LocalDir + "/private")
	dirs, inGit := r.GitDirs()
	if !inGit {
		return []string{local}
	}
	own := filepath.Join(dirs.Own, "coldstart")
	if prefix := r.GitPrefix(); prefix != "" { // a repository may hold several records
		own = filepath.Join(own, "root-"+Digest([]byte(prefix)))
	}
	return []string{own, local}
}

// PrivateDir makes a private folder where it can be written, and returns the operating system's path for it.
func (r *Root) PrivateDir(name string) (string, error) {
	dirs := r.privateDirs()
	if dir := filepath.Join(dirs[0], name); len(dirs) > 1 && makeWritable(dir) == nil {
		return dir, nil
	}
	local := path.Join(layout.LocalDir, "private", name)
	if _, err := r.destination(local); err != nil {
		return "", err
	}
	if err := r.prepareLocal(); err != nil {
		return "", err
	}
	return r.Abs(local), failure("create", local, r.confined.MkdirAll(local, 0o777))
}

func makeWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, stagedPrefix)
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// ReadPrivate returns a private file's bytes. A missing one gives fs.ErrNotExist.
func (r *Root) ReadPrivate(name string) ([]byte, error) {
	// A local copy is the newer, since a write to git's folder removes it.
	content, err := r.ReadUpTo(path.Join(layout.LocalDir, "private", name), MaxGeneratedBytes)
	if dirs := r.privateDirs(); errors.Is(err, fs.ErrNotExist) && len(dirs) > 1 {
		err = retryWhileBusy(func() (err error) {
			content, err = os.ReadFile(filepath.Join(dirs[0], name))
			return err
		})
	}
	return content, err
}

// ListPrivate returns the names of the JSON files in a private folder, sorted.
func (r *Root) ListPrivate(folder string) []string {
	var names []string
	for _, dir := range r.privateDirs() {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // it is made with its first file
		for _, entry := range entries {
			if path.Ext(entry.Name()) == ".json" {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasPrivate reports whether a glob matches any private file.
func (r *Root) HasPrivate(glob string) bool {
	return slices.ContainsFunc(r.privateDirs(), func(dir string) bool {
		names, _ := fs.Glob(os.DirFS(dir), glob) // a malformed one matches none
		return len(names) > 0
	})
}

// WritePrivate replaces a private file whole.
func (r *Root) WritePrivate(name string, content []byte) error {
	dir, err := r.PrivateDir(path.Dir(name))
	if err != nil {
		return err
	}
	if r.BeforeWrite != nil {
		if err := r.BeforeWrite(name); err != nil {
			return err
		}
	}
	sweepStagedIn(dir)
	target := filepath.Join(dir, path.Base(name))
	staged, err := os.CreateTemp(dir, stagedPrefix)
	if err != nil {
		return failure("write", target, err)
	}
	defer os.Remove(staged.Name()) //nolint:errcheck // gone already, if all went well
	if _, err = staged.Write(content); err == nil {
		err = staged.Sync()
	}
	if err = errors.Join(err, staged.Close()); err == nil {
		err = retryWhileBusy(func() error { return os.Rename(staged.Name(), target) })
	}
	if local := path.Join(layout.LocalDir, "private", name); err == nil && target != r.Abs(local) {
		_ = r.confined.Remove(local) // there is seldom one
	}
	return failure("write", target, err)
}

// sweepStagedIn deletes what killed writers left in a private folder.
func sweepStagedIn(dir string) {
	entries, _ := os.ReadDir(dir) // the write will say what is wrong
	for _, entry := range entries {
		if isLeftover(entry) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // else a later writer tries again
		}
	}
}

// RemovePrivate deletes a private file or folder. What cannot be deleted is only left over.
func (r *Root) RemovePrivate(name string) {
	local := path.Join(layout.LocalDir, "private", name)
	if _, err := r.destination(local); err == nil {
		_ = r.confined.RemoveAll(local)
	}
	if dirs := r.privateDirs(); len(dirs) > 1 {
		_ = os.RemoveAll(filepath.Join(dirs[0], name))
	}
}

// SnapshotsDir is the private folder that holds the checkout's snapshots.
const SnapshotsDir = "snapshots"

// Snapshots opens the checkout's snapshots. They are nil if git does not track
// the root, as when a repository in the home folder ignores it whole.
func (r *Root) Snapshots(ctx context.Context) (*git.Snapshots, error) {
	repo, ok := r.Git()
	if !ok {
		return nil, nil
	}
	if err := git.CheckVersion(ctx); err != nil {
		return nil, err
	}
	if prefix := r.GitPrefix(); prefix != "" {
		if ignored, err := repo.Ignored(ctx, []string{"../" + path.Base(prefix)}); err != nil || len(ignored) > 0 {
			return nil, err
		}
	}
	dir, err := r.PrivateDir(SnapshotsDir)
	if err != nil {
		return nil, err
	}
	dirs, _ := r.GitDirs()
	private := r.privateDirs()
	return git.OpenSnapshots(dirs, dir,
		filepath.Join(private[0], SnapshotsDir), filepath.Join(private[1], SnapshotsDir))
}
