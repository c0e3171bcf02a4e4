package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

const submoduleMode = "160000"

// Export lists the files of the tree now, and how they differ from the tree
// start. It writes the start's version of each changed file below dir, as a
// checkout would hold it. Submodules that are checked out count as folders.
func (s *Snapshots) Export(ctx context.Context, start, now, dir string) (files []Entry, changes []Change, err error) {
	listed, err := s.entries(ctx, now)
	if err != nil {
		return nil, nil, err
	}
	changed, err := s.Diff(ctx, start, now)
	if err != nil {
		return nil, nil, err
	}
	var old []Entry
	wasAt := make(map[string]Version)
	for _, change := range changed {
		wasAt[change.Path] = change.Old
		if change.Old.Mode == submoduleMode || change.New.Mode == submoduleMode {
			continue
		}
		if changes = append(changes, change); change.Old.Exists() {
			old = append(old, Entry{change.Path, change.Old})
		}
	}
	files = make([]Entry, 0, len(listed))
	for _, entry := range listed {
		if entry.Mode != submoduleMode {
			files = append(files, entry)
			continue
		}
		was, moved := wasAt[entry.Path]
		if !moved {
			was = entry.Version
		}
		inner, innerChanges, err := s.exportSubmodule(ctx, entry.Path, was, dir)
		if err != nil {
			return nil, nil, err
		}
		files, changes = append(files, inner...), append(changes, innerChanges...)
	}
	return files, changes, s.checkOut(ctx, old, dir)
}

func (s *Snapshots) entries(ctx context.Context, tree string) ([]Entry, error) {
	output, err := s.run(ctx, "", "", "ls-tree", "-r", "-z", tree)
	var entries []Entry
	for _, line := range fields(output) {
		mode, rest, _ := strings.Cut(line, " ")
		_, rest, _ = strings.Cut(rest, " ")
		id, name, _ := strings.Cut(rest, "\t")
		entries = append(entries, Entry{name, Version{mode, id}})
	}
	return entries, err
}

func (s *Snapshots) checkOut(ctx context.Context, entries []Entry, dir string) error {
	if len(entries) == 0 {
		return nil
	}
	folder, err := os.MkdirTemp(s.dir, "index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it goes with the snapshots at the latest
	index := filepath.Join(folder, "index")
	if err := s.put(ctx, index, entries); err != nil {
		return err
	}
	_, err = s.run(ctx, index, "", "checkout-index", "--all", "--force", "--prefix="+filepath.ToSlash(dir)+"/")
	return err
}

// exportSubmodule compares a submodule's files on disk with the commit that it was at.
func (s *Snapshots) exportSubmodule(ctx context.Context, name string, was Version, dir string) ([]Entry, []Change, error) {
	top := filepath.Join(s.Top, name)
	if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil {
		return nil, nil, nil //nolint:nilerr // it is not checked out
	}
	objects, err := os.MkdirTemp(s.dir, "submodule-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(objects) //nolint:errcheck // it goes with the snapshots at the latest
	inner, err := OpenSnapshots(DirsOf(top), objects)
	if err != nil {
		return nil, nil, err
	}
	now, err := inner.Take(ctx)
	if err != nil {
		return nil, nil, err
	}
	if was.Mode != submoduleMode {
		if was.ID, err = inner.withIndex(ctx, func(string) error { return nil }); err != nil {
			return nil, nil, err
		}
	}
	files, changes, err := inner.Export(ctx, was.ID, now.Tree, filepath.Join(dir, name))
	for i := range files {
		files[i].Path = name + "/" + files[i].Path
	}
	for i := range changes {
		changes[i].Path = name + "/" + changes[i].Path
	}
	return files, changes, err
}

// IgnoredPaths returns what git ignores below the folder. A folder that is ignored whole is named once.
func (r Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	names := fields(output)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/")
	}
	return names, err
}
