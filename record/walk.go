package record

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coldstart/coldstart/record/git"
)

var errTooManyFiles = errors.New("the root holds more than the limit of 200,000 files; move some out of it")

// walk lists the files that a shape answers for, sorted. It follows no links.
func (r *Root) walk(ctx context.Context, shape Shape) ([]*File, error) {
	top := Dir
	if _, inGit := r.GitTop(); shape == Harness && !inGit {
		top = "."
	}
	files, err := r.walkFolder(ctx, top)
	if err == nil && shape == Harness && top == Dir {
		files, err = r.addUnignored(ctx, files)
	}
	slices.SortFunc(files, comparePaths)
	return files, err
}

// walkFolder reads the tree a level at a time, so that the folders of one level,
// of which a large record has thousands, are read in parallel.
func (r *Root) walkFolder(ctx context.Context, top string) ([]*File, error) {
	if _, err := r.Resolve(top); err != nil {
		return nil, err
	}
	var files []*File
	var seen atomic.Int64
	for level := []string{top}; len(level) > 0; {
		listings := make([][]fs.DirEntry, len(level))
		err := inParallel(ctx, len(level), func(i int, _ *[]byte) (err error) {
			if listings[i], err = r.readFolder(level[i]); seen.Add(int64(len(listings[i]))) > 3*MaxFiles {
				return errTooManyFiles // or a maze of empty folders
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		var below []string
		for i, entries := range listings {
			for _, entry := range entries {
				switch name := strings.TrimPrefix(level[i]+"/"+entry.Name(), "./"); {
				case name == LocalDir || entry.Name() == ".git":
				case entry.IsDir():
					below = append(below, name)
				case !isDropping(entry.Name()):
					files = append(files, &File{Path: name, kind: entry.Type()})
				}
			}
		}
		if level = below; len(files) > MaxFiles {
			return nil, errTooManyFiles
		}
	}
	return files, nil
}

func (r *Root) readFolder(name string) ([]fs.DirEntry, error) {
	folder, err := os.OpenFile(r.Dir+"/"+name, readFlags, 0)
	if err != nil {
		return nil, failure("read", name, err)
	}
	defer folder.Close() //nolint:errcheck // read only
	entries, err := folder.ReadDir(-1)
	return entries, failure("read", name, err)
}

// addUnignored adds the files outside the record that git does not ignore.
func (r *Root) addUnignored(ctx context.Context, files []*File) ([]*File, error) {
	names, err := git.Repo(r.Dir).Files(ctx)
	if err != nil {
		return nil, err
	}
	if len(names)+len(files) > MaxFiles {
		return nil, errTooManyFiles
	}
	for _, name := range names {
		if InRecord(name) || isDropping(path.Base(name)) {
			continue
		}
		switch info, err := r.Lstat(name); {
		case errors.Is(err, fs.ErrNotExist): // deleted, and not yet committed
		case err != nil:
			return nil, err
		case !info.IsDir(): // a submodule is a folder
			files = append(files, &File{Path: name, kind: info.Mode().Type()})
		}
	}
	return files, nil
}
