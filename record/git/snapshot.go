package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Snapshots records states of a whole checkout as git trees. They hold untracked
// files, so their objects are kept apart, where no ref, push or log reaches them.
// Paths in and out are from the top level.
type Snapshots struct {
	Dirs
	dir     string   // holds indexes while they are in use
	objects string   // the folder that new objects go to
	borrows []string // other folders of objects, which are only read
}

// OpenSnapshots keeps snapshots in dir. It also reads those in the earlier folders.
func OpenSnapshots(dirs Dirs, dir string, earlier ...string) (*Snapshots, error) {
	s := &Snapshots{Dirs: dirs, dir: dir, objects: filepath.Join(dir, "objects")}
	s.borrows = []string{filepath.Join(dirs.Common, "objects")}
	for _, other := range earlier {
		if _, err := os.Stat(filepath.Join(other, "objects")); err == nil && other != dir {
			s.borrows = append(s.borrows, filepath.Join(other, "objects"))
		}
	}
	sweep(dir)
	return s, withRemedy(os.MkdirAll(s.objects, 0o700))
}

// objectDirs returns every folder that holds objects of a snapshot.
func (s *Snapshots) objectDirs() []string {
	return append([]string{s.objects}, s.borrows...)
}

// run calls git with the snapshots' objects, and with index in place of the user's.
func (s *Snapshots) run(ctx context.Context, index, input string, args ...string) (string, error) {
	quoted := make([]string, len(s.borrows))
	for i, dir := range s.borrows {
		quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
	}
	env := []string{
		"GIT_OBJECT_DIRECTORY=" + s.objectDirs()[0],
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, string(filepath.ListSeparator)),
	}
	if index != "" {
		env = append(env, "GIT_INDEX_FILE="+index)
	}
	settings := []string{
		"core.splitIndex=false", "core.sparseCheckout=false", "core.ignoreStat=false", "core.safecrlf=false",
		"core.hooksPath=" + os.DevNull,
	}
	output, err := Repo(s.Top).runWith(ctx, env, settings, input, args...)
	return output, withRemedy(err)
}

// withRemedy says what to do about a full disk, of which git tells only in words.
func withRemedy(err error) error {
	if err == nil {
		return nil
	}
	text := strings.ToLower(err.Error())
	if strings.Contains(text, "no space left") || strings.Contains(text, "out of diskspace") {
		return fmt.Errorf("%w; free some space and run the command again", err)
	}
	return err
}

// withIndex gives do the name for an index of its own, and returns the tree that it then holds.
func (s *Snapshots) withIndex(ctx context.Context, do func(index string) error) (tree string, err error) {
	folder, err := os.MkdirTemp(s.dir, "index-")
	if err != nil {
		return "", withRemedy(err)
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it goes with the snapshots at the latest
	index := filepath.Join(folder, "index")
	if err := do(index); err != nil {
		return "", err
	}
	tree, err = s.run(ctx, index, "", "write-tree", "--missing-ok")
	return strings.TrimSpace(tree), err
}

// A Snapshot is the checkout at one moment: every file that git does not ignore.
type Snapshot struct {
	Status
	Tree string
}

// Take records the checkout as it is on disk. The extra files are taken although git ignores them.
func (s *Snapshots) Take(ctx context.Context, extra ...string) (snapshot Snapshot, err error) {
	snapshot.Tree, err = s.withIndex(ctx, func(index string) error {
		// The user's index knows which files are unchanged, which spares reading them.
		if err := copyIndex(filepath.Join(s.Own, "index"), index); err != nil {
			return withRemedy(err)
		}
		var hidden []string
		var asking errgroup.Group
		asking.Go(func() (err error) { snapshot.Status, err = Repo(s.Top).Status(ctx, ""); return err })
		asking.Go(func() (err error) { hidden, err = s.unhide(ctx, index); return err })
		if err := asking.Wait(); err != nil {
			return err
		}
		return s.add(ctx, index, slices.Concat(snapshot.Dirty, hidden, extra))
	})
	return snapshot, err
}

// copyIndex keeps the index's time, by which git knows whether it may trust a file's.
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

// unhide returns the files that git was told not to look at, and takes that back
// in index. Those that a sparse checkout leaves out stay as they are.
func (s *Snapshots) unhide(ctx context.Context, index string) ([]string, error) {
	output, err := s.run(ctx, index, "", "ls-files", "-z", "-v")
	_, notSparse := os.Stat(filepath.Join(s.Own, "info", "sparse-checkout"))
	var hidden []string
	for _, entry := range fields(output) {
		switch tag, name := entry[0], entry[len("H "):]; tag {
		case 'h':
			hidden = append(hidden, name)
		case 'S', 's':
			if _, err := os.Lstat(filepath.Join(s.Top, name)); err == nil || notSparse != nil {
				hidden = append(hidden, name)
			}
		}
	}
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err == nil && len(hidden) > 0 {
			_, err = s.run(ctx, index, strings.Join(hidden, "\x00"), "update-index", flag, "-z", "--stdin")
		}
	}
	return hidden, err
}

// largestCopied is the size past which a file that differs from the commit is
// known only by its size and time: a data set must not be copied at every start.
const largestCopied = 64 << 20

// add brings the names up to date in index. No one file may stop that, whatever has become of it.
func (s *Snapshots) add(ctx context.Context, index string, names []string) error {
	var plain []string
	var special []Entry
	for _, name := range names {
		file := filepath.Join(s.Top, name)
		switch info, err := os.Lstat(file); {
		case s.isBehindLink(name):
			special = append(special, Entry{Path: name})
		case err != nil || canCopy(file, info):
			plain = append(plain, name)
		default:
			id, err := s.Store(ctx, fmt.Sprintln("not copied:", info.Size(), info.ModTime().UnixNano()))
			if err != nil {
				return err
			}
			special = append(special, Entry{name, Version{PlainFile, id}})
		}
	}
	if err := s.put(ctx, index, special); err != nil || len(plain) == 0 {
		return err
	}
	_, err := s.run(ctx, index, strings.Join(plain, "\x00"),
		"update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// isBehindLink reports whether a folder on the way to a file has become a link, so that the file is gone for git.
func (s *Snapshots) isBehindLink(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(s.Top, dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

func canCopy(file string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return info.IsDir() || info.Mode()&fs.ModeSymlink != 0
	}
	opened, err := os.Open(file)
	return err == nil && opened.Close() == nil && info.Size() <= largestCopied
}

// Store adds the content of a file, and returns its id.
func (s *Snapshots) Store(ctx context.Context, content string) (id string, err error) {
	id, err = s.run(ctx, "", content, "hash-object", "-w", "--stdin")
	return strings.TrimSpace(id), err
}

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
	return s.withIndex(ctx, func(index string) error {
		if _, err := s.run(ctx, index, "", "read-tree", tree); err != nil {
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
