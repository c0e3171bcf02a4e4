package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Snapshots records states of a whole checkout as git trees. They hold untracked
// files, so their objects are kept apart, where no ref, push or log reaches them.
// Paths in and out are from the top level.
type Snapshots struct {
	Dirs
	dir        string   // holds indexes while they are in use
	objects    string   // the folder that new objects go to
	alternates []string // other folders of objects, which are only read

	last atomic.Pointer[savedIndex] // of the last snapshot taken
}

// OpenSnapshots keeps snapshots in dir. It also reads any that were kept in the other folders.
func OpenSnapshots(dirs Dirs, dir string, others ...string) (*Snapshots, error) {
	s := &Snapshots{Dirs: dirs, dir: dir, objects: filepath.Join(dir, "objects")}
	s.alternates = []string{filepath.Join(dirs.Common, "objects")}
	for _, other := range others {
		if _, err := os.Stat(filepath.Join(other, "objects")); err == nil && other != dir {
			s.alternates = append(s.alternates, filepath.Join(other, "objects"))
		}
	}
	removeLeftovers(dir)
	return s, withRemedy(os.MkdirAll(s.objects, 0o700))
}

// objectDirs returns every folder that holds objects of a snapshot.
func (s *Snapshots) objectDirs() []string {
	return append([]string{s.objects}, s.alternates...)
}

// run calls git with the snapshots' objects, and with index in place of the user's.
func (s *Snapshots) run(ctx context.Context, index, input string, args ...string) (string, error) {
	quoted := make([]string, len(s.alternates))
	for i, dir := range s.alternates {
		quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
	}
	env := []string{
		"GIT_OBJECT_DIRECTORY=" + s.objects,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, string(filepath.ListSeparator)),
	}
	if index != "" {
		env = append(env, "GIT_INDEX_FILE="+index)
	}
	settings := []string{
		"core.splitIndex=false", "core.sparseCheckout=false", "core.ignoreStat=false", "core.safecrlf=false",
		"core.untrackedCache=false", "core.hooksPath=" + os.DevNull,
	}
	output, err := Repo(s.Top).runWith(ctx, env, settings, input, args...)
	return output, withRemedy(err)
}

// withRemedy adds what to do about a full disk. Git has no exit code for that, so it goes by the message.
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

// A Snapshot is the checkout at one moment: every file that git does not ignore.
type Snapshot struct {
	Status
	Tree string
}

// Take records the checkout as it is on disk. The extra files are taken although git ignores them.
func (s *Snapshots) Take(ctx context.Context, extra ...string) (snapshot Snapshot, err error) {
	err = s.withIndex(func(index string) (err error) {
		if snapshot.Status, err = s.readCheckout(ctx, index, extra); err != nil {
			return err
		}
		if snapshot.Tree, err = s.writeTree(ctx, index); err != nil {
			return err
		}
		content, err := os.ReadFile(index)
		if err == nil {
			s.last.Store(&savedIndex{snapshot.Tree, content})
		}
		return err
	})
	return snapshot, err
}

// Since is Take and then Diff from an earlier tree, but quicker, since it writes no new tree.
func (s *Snapshots) Since(ctx context.Context, tree string, extra ...string) (now Status, _ []Change, _ error) {
	var output string
	err := s.withIndex(func(index string) (err error) {
		if now, err = s.readCheckout(ctx, index, extra); err == nil {
			output, err = s.run(ctx, index, "", "diff-index", "--cached", "-z", "--no-renames",
				"--ignore-submodules=none", "--ita-invisible-in-index", "--end-of-options", tree, "--")
		}
		return err
	})
	return now, rawChanges(output), err
}

// readCheckout makes the new index hold the checkout as it is on disk.
func (s *Snapshots) readCheckout(ctx context.Context, index string, extra []string) (status Status, err error) {
	// The user's index knows which files are unchanged, which spares reading them.
	if err := copyIndex(filepath.Join(s.Own, "index"), index); err != nil {
		return status, withRemedy(err)
	}
	var hidden []string
	var group errgroup.Group
	group.Go(func() (err error) { status, err = Repo(s.Top).Status(ctx, ""); return err })
	group.Go(func() (err error) { hidden, err = s.clearSkipFlags(ctx, index); return err })
	if err := group.Wait(); err != nil {
		return status, err
	}
	return status, s.add(ctx, index, slices.Concat(status.Dirty, hidden, extra))
}

// clearSkipFlags clears the assume-unchanged and skip-worktree flags in index, and returns the
// files that had them. Files that a sparse checkout leaves out keep theirs.
func (s *Snapshots) clearSkipFlags(ctx context.Context, index string) ([]string, error) {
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

// add brings the names up to date in index. A file that is unreadable or huge gets a placeholder.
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
	if err := s.put(ctx, index, special); err != nil {
		return err
	}
	// It is written even if nothing changed, so that it needs no other file, as a split index would.
	_, err := s.run(ctx, index, strings.Join(plain, "\x00"),
		"update-index", "--force-write-index", "--add", "--remove", "--replace", "-z", "--stdin")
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
