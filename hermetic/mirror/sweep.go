package mirror

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// A folder is one that the wanted files need.
type folder struct {
	path   string   // with a / at its end; "" is the top
	wanted []string // the files directly in it

	// These say what is on disk.
	mode    fs.FileMode
	intact  []string  // the wanted files that are right already
	subdirs []*folder // the needed folders that exist
}

// A sweep removes whatever is not known to be a wanted file.
type sweep struct {
	*Mirror
	files   map[string]File
	folders map[string]*folder // by path
}

// sweep returns the files that must be written.
func (m *Mirror) sweep(ctx context.Context, files map[string]File) (missing []string, _ error) {
	s := &sweep{Mirror: m, files: files, folders: map[string]*folder{"": {}}}
	for name := range files {
		dir, _ := path.Split(name)
		in := s.folder(dir)
		in.wanted = append(in.wanted, name)
	}
	for dir := range s.folders {
		// Were it a link, the files below it would be written through it.
		if name := strings.TrimSuffix(dir, "/"); files[name].Version != 0 {
			files = maps.Clone(files)
			delete(files, name)
			return m.sweep(ctx, files)
		}
	}
	if err := s.visitAll(ctx); err != nil {
		return nil, err
	}
	for _, f := range s.folders {
		if len(f.intact) < len(f.wanted) {
			missing = append(missing, lists.Missing(f.intact, f.wanted)...)
		}
	}
	return missing, nil
}

func (s *sweep) folder(dir string) *folder {
	if s.folders[dir] == nil {
		parent, _ := path.Split(strings.TrimSuffix(dir, "/"))
		s.folder(parent)
		s.folders[dir] = &folder{path: dir}
	}
	return s.folders[dir]
}

// visitAll goes down one level at a time, so that it opens a folder only once it is known not to be a link.
func (s *sweep) visitAll(ctx context.Context) error {
	info, err := os.Lstat(s.Dir)
	if err != nil || !info.IsDir() {
		return errors.Join(RemoveAll(s.Dir), os.MkdirAll(s.Dir, 0o755))
	}
	top := s.folders[""]
	top.mode = info.Mode()
	for level := []*folder{top}; len(level) > 0; {
		err := store.InParallel(ctx, len(level), func(i int, _ *[]byte) error { return s.visit(level[i]) })
		if err != nil {
			return err
		}
		var next []*folder
		for _, f := range level {
			next = append(next, f.subdirs...)
		}
		level = next
	}
	return nil
}

func (s *sweep) visit(f *folder) error {
	entries, err := list(filepath.Join(s.Dir, f.path), f.mode)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := f.path + entry.Name()
		file, wanted := s.files[name]
		if wanted && s.Index[name] == (Entry{file.Version, stamp(entry)}) {
			f.intact = append(f.intact, name)
		} else if subdir := s.folders[name+"/"]; subdir != nil && entry.IsDir() {
			subdir.mode, f.subdirs = entry.Mode(), append(f.subdirs, subdir)
		} else if wanted || subdir != nil || s.Keep == nil || !s.Keep(name) {
			if err := RemoveAll(filepath.Join(s.Dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// list describes all that a folder holds, which is quicker than asking for each by its path.
func list(dir string, mode fs.FileMode) ([]fs.FileInfo, error) {
	if mode&0o700 != 0o700 {
		_ = os.Chmod(dir, 0o755) // a command has locked it; if it stays so, the next step says why
	}
	// The flag spares the four system calls with which Go would set it and take it back.
	opened, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close() //nolint:errcheck // read only
	return opened.Readdir(0)
}
