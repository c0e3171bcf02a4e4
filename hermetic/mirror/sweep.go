package mirror

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record/lists"
)

// A folder is one that the wanted files need.
type folder struct {
	wanted []string // the files directly in it
	intact []string // those of them that are there already
}

// A sweep removes whatever is not known to be a wanted file.
type sweep struct {
	*Mirror
	files   map[string]File
	folders map[string]*folder // by path with a / at its end; "" is the top
	group   errgroup.Group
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
	s.group.SetLimit(runtime.GOMAXPROCS(0))
	if info, err := os.Lstat(m.Dir); err == nil && info.IsDir() {
		s.group.Go(func() error { return s.visit(ctx, "", info) })
	} else if err := RemoveAll(m.Dir); err != nil {
		return nil, err
	}
	if err := errors.Join(s.group.Wait(), os.MkdirAll(m.Dir, 0o755)); err != nil {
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
		s.folders[dir] = &folder{}
	}
	return s.folders[dir]
}

func (s *sweep) visit(ctx context.Context, dir string, info fs.FileInfo) error {
	entries, err := list(filepath.Join(s.Dir, dir), info)
	if err = errors.Join(ctx.Err(), err); err != nil {
		return err
	}
	in := s.folders[dir]
	for _, entry := range entries {
		name := dir + entry.Name()
		file, wanted := s.files[name]
		switch {
		case wanted && s.Index[name] == Entry{file.Version, stamp(entry)}:
			in.intact = append(in.intact, name)
		case entry.IsDir() && s.folders[name+"/"] != nil:
			if !s.group.TryGo(func() error { return s.visit(ctx, name+"/", entry) }) {
				err = s.visit(ctx, name+"/", entry)
			}
		case wanted || s.folders[name+"/"] != nil || s.Keep == nil || !s.Keep(name):
			err = RemoveAll(filepath.Join(s.Dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// list describes all that a folder holds, which is quicker than asking for each by its path.
func list(dir string, info fs.FileInfo) ([]fs.FileInfo, error) {
	if info.Mode()&0o700 != 0o700 {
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
