package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// removeLeftovers deletes what killed runs left among the snapshots. Only old files go, since a close holds no lock.
func removeLeftovers(dir string) {
	entries, _ := os.ReadDir(dir) // it may be new
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); entry.Name() != "objects" && isOlder(name, time.Hour) {
			_ = os.RemoveAll(name) // else the next run tries again
		}
	}
}

func isOlder(name string, age time.Duration) bool {
	info, err := os.Lstat(name)
	return err == nil && time.Since(info.ModTime()) > age
}

// Prune deletes the snapshots' old objects, apart from those that the trees or files in keep hold.
func (s *Snapshots) Prune(ctx context.Context, keep []string) error {
	const grace = 14 * 24 * time.Hour // as git's own
	dir := filepath.Join(s.dir, "objects")
	folders, _ := os.ReadDir(dir) // what cannot be listed cannot be deleted
	var old []string
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		for _, file := range files {
			if len(folder.Name()) == 2 && isOlder(filepath.Join(dir, folder.Name(), file.Name()), grace) {
				old = append(old, folder.Name()+file.Name())
			}
		}
	}
	if len(old) == 0 {
		return nil
	}
	output, err := s.run(ctx, "", strings.Join(keep, "\n")+"\n",
		"rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
	if err != nil {
		return err
	}
	held := slices.Sorted(strings.FieldsSeq(output))
	for _, id := range old {
		if _, isHeld := slices.BinarySearch(held, id); !isHeld {
			_ = os.Remove(filepath.Join(dir, id[:2], id[2:])) // else the next run tries again
		}
	}
	return nil
}

// IsIncomplete reports whether part of a tree is gone. `git gc` can prune subtrees of rewritten commits.
func (s *Snapshots) IsIncomplete(ctx context.Context, tree string) bool {
	_, err := s.run(ctx, "", "", "ls-tree", "-r", "-d", "--", tree)
	return err != nil && ctx.Err() == nil
}
