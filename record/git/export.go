package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

const submoduleMode = "160000"

// Export lists the files of the tree now, and how they differ from the tree
// start. It writes the start's version of each changed file below dir, as a
// checkout would hold it. Submodules count as folders.
func (s *Snapshots) Export(ctx context.Context, start, now, dir string) ([]Entry, []Change, error) {
	var files []Entry
	var changes []Change
	var group errgroup.Group
	group.Go(func() (err error) { files, err = s.files(ctx, now); return err })
	group.Go(func() (err error) { changes, err = s.exportChanges(ctx, start, now, dir); return err })
	err := group.Wait()
	return files, changes, err
}

func (s *Snapshots) files(ctx context.Context, tree string) ([]Entry, error) {
	var output string
	err := s.withIndex(func(index string) (err error) {
		if err = s.readTree(ctx, index, tree); err == nil {
			output, err = s.run(ctx, index, "", "ls-files", "-z", "--stage")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	lines := fields(output)
	files := make([]Entry, 0, len(lines))
	for _, line := range lines {
		mode, rest, _ := strings.Cut(line, " ")
		id, name, _ := strings.Cut(rest, " 0\t")
		if mode != submoduleMode {
			files = append(files, Entry{name, Version{mode, id}})
			continue
		}
		if err := s.inSubmodule(name, func(inner *Snapshots) error {
			onDisk, err := inner.Take(ctx)
			if err != nil {
				return err
			}
			found, err := inner.files(ctx, onDisk.Tree)
			for _, file := range found {
				files = append(files, Entry{name + "/" + file.Path, file.Version})
			}
			return err
		}); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (s *Snapshots) exportChanges(ctx context.Context, start, now, dir string) ([]Change, error) {
	changed, err := s.Diff(ctx, start, now)
	if err != nil {
		return nil, err
	}
	var changes []Change
	var old []Entry
	for _, change := range changed {
		if change.New.Mode == submoduleMode {
			inner, err := s.exportSubmodule(ctx, change, dir)
			if err != nil {
				return nil, err
			}
			changes = append(changes, inner...)
		} else if change.Old.Mode != submoduleMode {
			if changes = append(changes, change); change.Old.Exists() {
				old = append(old, Entry{change.Path, change.Old})
			}
		}
	}
	return changes, s.checkOut(ctx, old, dir)
}

// exportSubmodule compares the two commits of a submodule that is new or has moved.
func (s *Snapshots) exportSubmodule(ctx context.Context, moved Change, dir string) (changes []Change, err error) {
	err = s.inSubmodule(moved.Path, func(inner *Snapshots) (err error) {
		start := moved.Old.ID
		if moved.Old.Mode != submoduleMode {
			if start, err = inner.emptyTree(ctx); err != nil {
				return err
			}
		}
		changes, err = inner.exportChanges(ctx, start, moved.New.ID, filepath.Join(dir, moved.Path))
		return err
	})
	for i := range changes {
		changes[i].Path = moved.Path + "/" + changes[i].Path
	}
	return changes, err
}

// inSubmodule calls do unless the submodule is not checked out.
func (s *Snapshots) inSubmodule(name string, do func(inner *Snapshots) error) error {
	top := filepath.Join(s.Top, name)
	if _, err := os.Lstat(filepath.Join(top, ".git")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	objects, err := os.MkdirTemp(s.dir, "submodule-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(objects) //nolint:errcheck // it goes with the snapshots at the latest
	inner, err := OpenSnapshots(DirsOf(top), objects)
	if err != nil {
		return err
	}
	return do(inner)
}

func (s *Snapshots) checkOut(ctx context.Context, entries []Entry, dir string) error {
	if len(entries) == 0 {
		return nil
	}
	return s.withIndex(func(index string) error {
		if err := s.put(ctx, index, entries); err != nil {
			return err
		}
		_, err := s.run(ctx, index, "", "checkout-index", "--all", "--force", "--prefix="+filepath.ToSlash(dir)+"/")
		return err
	})
}
