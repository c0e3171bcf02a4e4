// Package mirror makes a folder hold exactly a given set of files, and writes
// only those that differ. It trusts nothing in the folder: a command may have
// run there, or an earlier call may have been killed.
package mirror

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record/store"
)

// A File is a plain file or a symbolic link that the folder is to hold.
type File struct {
	From    string // the file to copy; if empty, Content is written
	Content []byte // of a link, its target
	Mode    fs.FileMode
	Time    time.Time // zero means the time of writing, which tells build tools that the file is new
	Version uint64    // changes whenever the file does
}

// Of returns a copy of the file or link at the path from. Anything else is fs.ErrNotExist.
func Of(from string) (File, error) {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return File{}, err
	case info.Mode().IsRegular():
		return File{From: from, Mode: info.Mode().Perm(), Time: info.ModTime(), Version: stamp(info)}, nil
	case info.Mode().Type() != fs.ModeSymlink:
		return File{}, fs.ErrNotExist
	}
	target, err := os.Readlink(from)
	return With([]byte(target), fs.ModeSymlink), err
}

// With returns a file or link with the given content.
func With(content []byte, mode fs.FileMode) File {
	return File{Content: content, Mode: mode, Version: Hash(content) + uint64(mode)}
}

// Hash returns a number to mix into a Version.
func Hash(content []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(content) // it cannot fail
	return hash.Sum64()
}

func stamp(info fs.FileInfo) uint64 {
	var facts [20]byte
	binary.BigEndian.PutUint64(facts[:], uint64(info.Size()))
	binary.BigEndian.PutUint64(facts[8:], uint64(info.ModTime().UnixNano()))
	binary.BigEndian.PutUint32(facts[16:], uint32(info.Mode()))
	return Hash(facts[:])
}

// A Ledger remembers, for each file written, its Version and how it looked on
// disk. An old or empty ledger only costs time.
type Ledger map[string]struct{ Version, Stamp uint64 }

// A Mirror is a folder, with what is known of it.
type Mirror struct {
	Dir    string
	Ledger Ledger
	Spare  func(name string) bool // if set, says which of the unwanted files and folders may stay
}

// Sync makes the folder hold the files, whose names use /, and nothing else.
// It follows no link in the folder.
func (m *Mirror) Sync(ctx context.Context, files map[string]File) error {
	s := &sweep{Mirror: m, files: files, folders: map[string]bool{".": true}, intact: make(Ledger, len(files))}
	for name := range files {
		for dir := path.Dir(name); !s.folders[dir]; dir = path.Dir(dir) {
			s.folders[dir] = true
		}
	}
	s.group.SetLimit(runtime.GOMAXPROCS(0))
	if info, err := os.Lstat(m.Dir); err == nil && info.IsDir() {
		s.group.Go(func() error { return s.visit(ctx, ".") })
	} else if err := RemoveAll(m.Dir); err != nil {
		return err
	}
	if err := errors.Join(s.group.Wait(), os.MkdirAll(m.Dir, 0o755)); err != nil {
		return err
	}
	m.Ledger = s.intact
	var missing []string
	for name := range files {
		if _, ok := m.Ledger[name]; !ok {
			missing = append(missing, name)
		}
	}
	return store.InParallel(ctx, len(missing), func(i int, _ *[]byte) error {
		name := missing[i]
		info, err := write(filepath.Join(m.Dir, name), files[name])
		if err == nil {
			s.keep(name, stamp(info))
		}
		return err
	})
}

// A sweep removes whatever is not known to be a wanted file.
type sweep struct {
	*Mirror
	files   map[string]File
	folders map[string]bool
	group   errgroup.Group

	mu     sync.Mutex
	intact Ledger
}

func (s *sweep) keep(name string, stamp uint64) {
	entry := struct{ Version, Stamp uint64 }{s.files[name].Version, stamp}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intact[name] = entry
}

func (s *sweep) visit(ctx context.Context, dir string) error {
	_ = os.Chmod(filepath.Join(s.Dir, dir), 0o755) // a test may have locked it; if it stays so, the next step fails
	entries, err := os.ReadDir(filepath.Join(s.Dir, dir))
	if err = errors.Join(ctx.Err(), err); err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		file, wanted := s.files[name]
		switch {
		case entry.IsDir() && s.folders[name]:
			if !s.group.TryGo(func() error { return s.visit(ctx, name) }) {
				err = s.visit(ctx, name)
			}
		case wanted && s.isIntact(name, file, entry):
		case wanted || s.folders[name] || s.Spare == nil || !s.Spare(name):
			err = RemoveAll(filepath.Join(s.Dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sweep) isIntact(name string, file File, entry fs.DirEntry) bool {
	known := s.Ledger[name]
	info, err := entry.Info()
	if err != nil || known.Version != file.Version || known.Stamp != stamp(info) {
		return false
	}
	s.keep(name, known.Stamp)
	return true
}

func write(to string, file File) (fs.FileInfo, error) {
	err := os.MkdirAll(filepath.Dir(to), 0o755)
	switch {
	case err != nil:
	case file.Mode.Type() == fs.ModeSymlink:
		err = os.Symlink(string(file.Content), to)
	default:
		err = writePlain(to, file)
	}
	if err != nil {
		return nil, err
	}
	return os.Lstat(to)
}

func writePlain(to string, file File) error {
	var content io.Reader = bytes.NewReader(file.Content)
	if file.From != "" {
		from, err := os.Open(file.From)
		if err != nil {
			return err
		}
		defer from.Close() //nolint:errcheck // read only
		content = from
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.Mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	// The system's own file times tick so slowly that a quick edit could keep the same one.
	if file.Time.IsZero() {
		file.Time = time.Now()
	}
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, file.Time))
}

// RemoveAll is os.RemoveAll, also for folders that a tool has made read-only.
func RemoveAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second removal reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(name)
}
