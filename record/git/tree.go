package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// PlainFile is the mode of a file that is no program and no link.
const PlainFile = "100644"

// A Version is one content of a path. The zero value is that of a path that does not exist.
type Version struct{ Mode, ID string }

// Exists reports whether there is anything at the path.
func (v Version) Exists() bool { return v.ID != "" }

// IsFile reports whether the version is a plain file or a program, and not a link.
func (v Version) IsFile() bool { return strings.HasPrefix(v.Mode, "100") }

// An Entry is a path with one of its versions.
type Entry struct {
	Path string
	Version
}

// A Change is a path that differs between two trees.
type Change struct {
	Path     string
	Old, New Version
}

// Reversed returns the change that undoes this one.
func (c Change) Reversed() Change { return Change{c.Path, c.New, c.Old} }

// Diff returns what differs between two trees or commits, sorted by path.
func (s *Snapshots) Diff(ctx context.Context, from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	output, err := s.run(ctx, "", "", "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none",
		"--end-of-options", from, to, "--")
	return rawChanges(output), err
}

// rawChanges reads git's raw format, as -z writes it.
func rawChanges(output string) []Change {
	version := func(mode, id string) Version {
		if number, _ := strconv.Atoi(mode); number == 0 {
			return Version{}
		}
		return Version{mode, id}
	}
	var changes []Change
	for pair := range slices.Chunk(fields(output), 2) {
		if words := strings.Fields(strings.TrimLeft(pair[0], "\n:")); len(pair) == 2 && len(words) == 5 {
			changes = append(changes, Change{pair[1], version(words[0], words[2]), version(words[1], words[3])})
		}
	}
	return changes
}

// Overlay returns a tree with the entries put in place of its own, or taken out.
func (s *Snapshots) Overlay(ctx context.Context, tree string, entries []Entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	return s.buildTree(ctx, func(index string) error {
		if err := s.readTree(ctx, index, tree); err != nil {
			return err
		}
		return s.put(ctx, index, entries)
	})
}

// Content returns the bytes of a file, named by its id or as TREE:PATH.
func (s *Snapshots) Content(ctx context.Context, name string) ([]byte, error) {
	content, err := s.run(ctx, "", "", "cat-file", "blob", "--", name)
	return []byte(content), err
}

// Find returns the full id for each name of an object, or nothing for one that is not here.
func (s *Snapshots) Find(ctx context.Context, names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = strings.ReplaceAll(name, "\n", "?") + "\n"
	}
	output, err := s.run(ctx, "", strings.Join(lines, ""), "cat-file", "--batch-check=%(objectname)")
	ids := make([]string, len(names))
	for i, line := range strings.Split(output, "\n") {
		if i < len(ids) && !strings.Contains(line, " ") {
			ids[i] = line
		}
	}
	return ids, err
}

// Merge applies a change to another version of its file. It reports whether that could be done cleanly.
// It cannot if one of the versions is not here.
func (s *Snapshots) Merge(ctx context.Context, onto Version, change Change) (_ Version, clean bool, _ error) {
	switch {
	case onto == change.Old || onto == change.New:
		return change.New, true, nil
	case change.Old == change.New:
		return onto, true, nil
	case !onto.IsFile() || !change.Old.IsFile() || !change.New.IsFile():
		return onto, false, nil
	}
	folder, err := os.MkdirTemp(s.dir, "merge-")
	if err != nil {
		return onto, false, withRemedy(err)
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it goes with the snapshots at the latest
	args := []string{"merge-file", "--stdout"}
	for i, version := range []Version{onto, change.Old, change.New} {
		file := filepath.Join(folder, strconv.Itoa(i))
		content, err := s.Content(ctx, version.ID)
		if err != nil {
			return onto, false, ctx.Err()
		}
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return onto, false, withRemedy(err)
		}
		args = append(args, file)
	}
	merged, conflict := s.run(ctx, "", "", args...)
	if conflict != nil {
		return onto, false, ctx.Err()
	}
	if change.Old.Mode != change.New.Mode {
		onto.Mode = change.New.Mode
	}
	onto.ID, err = s.Store(ctx, merged)
	return onto, err == nil, err
}
