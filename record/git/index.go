package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Git builds trees in an index. This file gives each job a temporary one, so that the user's is only ever read.

// withIndex calls do with the path for a new index, which it deletes afterwards.
func (s *Snapshots) withIndex(do func(index string) error) error {
	folder, err := os.MkdirTemp(s.dir, "index-")
	if err != nil {
		return withRemedy(err)
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it goes with the snapshots at the latest
	return do(filepath.Join(folder, "index"))
}

// buildTree returns the tree that fill puts in a new index.
func (s *Snapshots) buildTree(ctx context.Context, fill func(index string) error) (tree string, err error) {
	err = s.withIndex(func(index string) (err error) {
		if err = fill(index); err == nil {
			tree, err = s.writeTree(ctx, index)
		}
		return err
	})
	return tree, err
}

func (s *Snapshots) emptyTree(ctx context.Context) (string, error) {
	return s.buildTree(ctx, func(string) error { return nil })
}

func (s *Snapshots) writeTree(ctx context.Context, index string) (string, error) {
	tree, err := s.run(ctx, index, "", "write-tree", "--missing-ok")
	return strings.TrimSpace(tree), err
}

// A savedIndex is the content of an index that holds exactly one tree.
type savedIndex struct {
	tree    string
	content []byte
}

// readTree makes the new index hold a tree or commit. `git read-tree` opens an object for every
// folder, so it is much quicker to start from the last snapshot and change what differs.
func (s *Snapshots) readTree(ctx context.Context, index, tree string) error {
	last := s.last.Load()
	if last == nil {
		_, err := s.run(ctx, index, "", "read-tree", tree)
		return err
	}
	changes, err := s.Diff(ctx, last.tree, tree)
	if err != nil {
		return err
	}
	if err := os.WriteFile(index, last.content, 0o600); err != nil {
		return withRemedy(err)
	}
	return s.put(ctx, index, newEntries(changes))
}

// newEntries returns the entries that make the changes.
func newEntries(changes []Change) []Entry {
	entries := make([]Entry, len(changes))
	for i, change := range changes {
		entries[i] = Entry{change.Path, change.New}
	}
	return entries
}

// copyIndex keeps the index's modification time, since git distrusts entries that are as new as the index.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// put sets the entries in index, and removes those that do not exist.
func (s *Snapshots) put(ctx context.Context, index string, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var removed, lines strings.Builder
	for _, entry := range entries {
		if entry.Exists() {
			lines.WriteString(entry.Mode + " " + entry.ID + "\t" + entry.Path + "\x00")
		} else {
			removed.WriteString(entry.Path + "\x00")
		}
	}
	var err error
	if removed.Len() > 0 {
		_, err = s.run(ctx, index, removed.String(), "update-index", "--force-remove", "-z", "--stdin")
	}
	if err == nil && lines.Len() > 0 {
		_, err = s.run(ctx, index, lines.String(), "update-index", "--replace", "-z", "--index-info")
	}
	return err
}
