package record

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// walk lists the files that a shape answers for, sorted. It follows no links.
func walk(ctx context.Context, r *store.Root, shape Shape) ([]*File, error) {
	top := layout.Dir
	if _, inGit := r.GitTop(); shape == Harness && !inGit {
		top = "."
	}
	files, err := filesBelow(ctx, r, top)
	if err == nil && shape == Harness && top == layout.Dir {
		files, err = addUnignored(ctx, r, files)
	}
	slices.SortFunc(files, comparePaths)
	return files, err
}

func filesBelow(ctx context.Context, r *store.Root, folder string) ([]*File, error) {
	entries, err := r.Walk(ctx, folder)
	files := make([]*File, len(entries))
	for i, entry := range entries {
		files[i] = &File{Entry: entry}
	}
	return files, err
}

// addUnignored adds the files outside the record that git does not ignore.
func addUnignored(ctx context.Context, r *store.Root, files []*File) ([]*File, error) {
	names, err := git.Repo(r.Dir).Files(ctx)
	if err != nil {
		return nil, err
	}
	if len(names)+len(files) > store.MaxFiles {
		return nil, store.ErrTooManyFiles
	}
	for _, name := range names {
		if layout.InRecord(name) || layout.IsEditorJunk(path.Base(name)) {
			continue
		}
		switch info, err := r.Lstat(name); {
		case errors.Is(err, fs.ErrNotExist): // deleted, and not yet committed
		case err != nil:
			return nil, err
		case !info.IsDir(): // a submodule is a folder
			files = append(files, &File{Entry: store.Entry{Path: name, Type: info.Mode().Type()}})
		}
	}
	return files, nil
}
