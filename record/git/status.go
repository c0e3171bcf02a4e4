package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Status is how the folder differs from the commit that is checked out.
type Status struct {
	Head      string   // empty before the first commit
	Dirty     []string // changed, staged, deleted, conflicted or untracked files below the folder
	Untracked []string // those of them that git does not track
	Nested    []string // what no tree can hold: repositories inside this one, and their dirty files
	Ignored   []string // untracked files that git ignores; a folder that a pattern ignores stands for all in it
}

// Status asks for the commit and the dirty files at once. Prefix is the folder's
// path from the top level, since git reports paths from there. Git speaks of a
// repository inside this one only as a whole, so each is asked in its turn.
func (r Repo) Status(ctx context.Context, prefix string) (Status, error) {
	output, err := r.run(ctx, "", "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=none", "--", ".")
	var status Status
	for _, entry := range fields(output) {
		if entry[0] == '#' {
			if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
				status.Head = head
			}
			continue
		}
		if name, ok := strings.CutPrefix(entry, "! "); ok {
			status.Ignored = append(status.Ignored, strings.TrimSuffix(strings.TrimPrefix(name, prefix), "/"))
			continue
		}
		name, changed, holdsChanges := readEntry(entry)
		name = strings.TrimPrefix(name, prefix)
		inner := filepath.Join(string(r), name)
		switch untracked := entry[0] == '?'; {
		case untracked && holdsChanges && isWorktree(inner):
			continue
		case untracked && holdsChanges:
			status.Nested = append(status.Nested, name)
		case untracked:
			status.Dirty, status.Untracked = append(status.Dirty, name), append(status.Untracked, name)
		case changed:
			status.Dirty = append(status.Dirty, name)
		}
		if holdsChanges {
			within, err := Repo(inner).Status(ctx, "")
			if err != nil {
				return Status{}, err
			}
			for _, file := range slices.Concat(within.Dirty, within.Nested) {
				status.Nested = append(status.Nested, name+"/"+file)
			}
		}
	}
	return status, err
}

// Below returns the status of one folder, from that of the top level. Prefix is as for [Repo.Status].
func (s Status) Below(prefix string) Status {
	below := func(paths []string) (names []string) {
		for _, path := range paths {
			if name, ok := strings.CutPrefix(path, prefix); ok {
				names = append(names, name)
			}
		}
		return names
	}
	return Status{s.Head, below(s.Dirty), below(s.Untracked), below(s.Nested), below(s.Ignored)}
}

// isWorktree reports whether dir is another checkout, whose changes are its own.
func isWorktree(dir string) bool {
	_, err := os.Stat(filepath.Join(DirsOf(dir).Own, "commondir"))
	return err == nil
}

// readEntry returns the path in a line of status, whether that itself changed,
// and whether it is a repository that may have dirty files of its own.
func readEntry(entry string) (name string, changed, holdsChanges bool) {
	// Each kind of entry has a fixed number of words before its path.
	switch entry[0] {
	case '?':
		name, holdsChanges = strings.CutSuffix(entry[len("? "):], "/")
		return name, true, holdsChanges
	case 'u':
		return strings.SplitN(entry, " ", 11)[10], true, false
	}
	words := strings.SplitN(entry, " ", 9)
	staged, submodule := words[1][0] != '.', words[2] // S, then C, M and U for a new commit, edits and new files
	holdsChanges = strings.ContainsAny(submodule, "MU")
	return words[8], staged || !holdsChanges || submodule[1] == 'C', holdsChanges
}
