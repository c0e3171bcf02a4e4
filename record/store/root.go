// Package store finds a project's root, and reads and writes files that stay inside it.
// It knows nothing of what they hold. Writes take a lock, and replace each file whole.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// The limits past which input is refused.
const (
	MaxTextBytes = 8 << 20
	MaxFiles     = 200_000
	// MaxGeneratedBytes bounds a generated file, which grows with the record.
	MaxGeneratedBytes = 128 << 20
)

// ErrNoRoot says that no folder in reach holds a record.
var ErrNoRoot = errors.New("no " + layout.Dir + " folder")

// A Root is a project's folder. Names are relative to it and use /.
type Root struct {
	Dir string // absolute, with symbolic links resolved

	// BeforeWrite, if set, is asked before each change to a file, and its error
	// becomes that change's. Tests use it to fail or stop a verb part-way.
	BeforeWrite func(name string) error

	// Notify, if set, tells the user of something that was done beside what they asked for.
	Notify func(message string)

	confined *os.Root
	gitDirs  atomic.Pointer[git.Dirs] // once they are found
}

// Locate opens the root that dir names or, when dir is empty, finds the working folder's.
func Locate(dir string) (*Root, error) {
	if dir == "" {
		return Find(".")
	}
	if !holdsRecord(dir) {
		if _, err := os.Stat(dir); err != nil {
			return nil, fmt.Errorf("open root: %w", err)
		}
		return nil, fmt.Errorf("%w in %s; run `coldstart init` there", ErrNoRoot, dir)
	}
	return Open(dir)
}

// Find opens the nearest root at or above dir, looking no further than the git top level.
func Find(dir string) (*Root, error) {
	start, err := resolve(dir)
	if err != nil {
		return nil, fmt.Errorf("find root: %w", err)
	}
	for dir = start; !holdsRecord(dir); dir = filepath.Dir(dir) {
		if isGitTop(dir) || dir == filepath.Dir(dir) {
			return nil, fmt.Errorf("%w in %s or above it; run `coldstart init`", ErrNoRoot, start)
		}
	}
	return openResolved(dir)
}

// Open opens dir as a root, whether or not it holds a record yet.
func Open(dir string) (*Root, error) {
	dir, err := resolve(dir)
	if err != nil {
		return nil, fmt.Errorf("open root: %w", err)
	}
	return openResolved(dir)
}

func openResolved(dir string) (*Root, error) {
	confined, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open root: %w", err)
	}
	return &Root{Dir: dir, confined: confined}, nil
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func holdsRecord(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, layout.Dir))
	return err == nil
}

// isGitTop passes over an empty .git, as git does. A sandbox may put one in a folder to keep it read-only.
func isGitTop(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err != nil || !info.IsDir() {
		return err == nil && info.Size() > 0
	}
	_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	return err == nil
}

// Close releases the root's handle on its folder.
func (r *Root) Close() error { return r.confined.Close() }

// GitTop returns the top level of the git checkout that holds the root, if one
// does. Like git, it does not go up into a folder of GIT_CEILING_DIRECTORIES.
func (r *Root) GitTop() (dir string, ok bool) {
	if dirs := r.gitDirs.Load(); dirs != nil {
		return dirs.Top, true
	}
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for dir = r.Dir; !isGitTop(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) || slices.Contains(ceilings, filepath.Dir(dir)) {
			return "", false
		}
	}
	return dir, true
}

// Top returns the top level of the git checkout or, outside git, the root's own folder.
func (r *Root) Top() string {
	if top, inGit := r.GitTop(); inGit {
		return top
	}
	return r.Dir
}

// FS returns the project's files, confined to the root.
func (r *Root) FS() fs.FS { return r.confined.FS() }

// Abs returns the operating system's path for name.
func (r *Root) Abs(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// Stat describes name, following links that stay in the root.
func (r *Root) Stat(name string) (fs.FileInfo, error) { return within(r, name, r.confined.Stat) }

// Lstat describes name itself.
func (r *Root) Lstat(name string) (fs.FileInfo, error) { return within(r, name, r.confined.Lstat) }

// List returns the sorted entries of a folder, without editors' junk. A missing folder is empty.
func (r *Root) List(dir string) ([]fs.DirEntry, error) {
	folder, err := r.open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close() //nolint:errcheck // read only
	entries, err := folder.ReadDir(-1)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return layout.IsEditorJunk(entry.Name()) })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Read returns a file's bytes. A missing file gives fs.ErrNotExist. A file past
// MaxTextBytes, one that is not regular, or a link out of the root gives Problems.
func (r *Root) Read(name string) ([]byte, error) { return r.ReadUpTo(name, MaxTextBytes) }

// ReadUpTo is Read with another limit.
func (r *Root) ReadUpTo(name string, limit int64) ([]byte, error) {
	file, err := r.open(name)
	if err != nil {
		return nil, err
	}
	content, err := readRegular(file, name, limit, nil)
	if err == nil && layout.InRecord(name) && r.isLink(name) {
		if _, err := r.follow(name); err != nil {
			return nil, err
		}
	}
	return content, err
}

// ReadText is Read followed by textfile.Decode.
func (r *Root) ReadText(name string) ([]byte, error) {
	raw, err := r.Read(name)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(name, raw)
}

// readFlags keep a named pipe from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

func (r *Root) open(name string) (*os.File, error) {
	return within(r, name, func(name string) (*os.File, error) { return r.confined.OpenFile(name, readFlags, 0) })
}

// readRegular reads file, into buffer if it fits, and closes it.
func readRegular(file *os.File, name string, limit int64, buffer []byte) ([]byte, error) {
	defer file.Close() //nolint:errcheck // read only
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, failure("read", name, err)
	case !info.Mode().IsRegular():
		return nil, notRegular(name)
	case info.Size() > limit:
		return nil, problem.Refuse(name, 0, "the file is larger than the limit of "+phrase.ByteSize(limit),
			"shorten or split it")
	}
	buffer = slices.Grow(buffer[:0], int(info.Size()))[:info.Size()]
	if _, err := io.ReadFull(file, buffer); err != nil {
		return nil, failure("read", name, err)
	}
	return buffer, nil
}

func notRegular(name string) error {
	return problem.Refuse(name, 0, "this is not a regular file", "replace it with a plain file, or delete it")
}

// within applies a confined operation to name. When that fails because of a
// link, it says why as a Problem, or retries where an absolute link really leads.
func within[T any](r *Root, name string, operation func(string) (T, error)) (T, error) {
	result, err := operation(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return result, failure("read", name, err)
	}
	if errors.Is(err, syscall.ENOTDIR) {
		return result, failure("read", name, fs.ErrNotExist)
	}
	target, err := r.Resolve(name)
	if err != nil {
		return result, err
	}
	result, err = operation(target)
	return result, failure("read", name, err)
}

// failure restates an error of the operating system with the record's name for the file.
func failure(operation, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	switch {
	case isBusy(err):
		err = fmt.Errorf("%w; close the program that has the file open, or check its permissions", err)
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w; check the permissions of the file and its folder", err)
	case errors.Is(err, syscall.ENOSPC):
		err = fmt.Errorf("%w; free some space and run the command again", err)
	}
	return &fs.PathError{Op: operation, Path: name, Err: err}
}
