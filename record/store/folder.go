package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

// ErrTooManyFiles says that a walk passed MaxFiles.
var ErrTooManyFiles = errors.New("the root holds more than the limit of 200,000 files; move some out of it")

// An Entry is a file that a walk found.
type Entry struct {
	Path string
	Type fs.FileMode // the type bits
}

// Walk lists the files below a folder, and follows no links. It reads the
// folders of each level in parallel, since a large record has thousands.
func (r *Root) Walk(ctx context.Context, top string) ([]Entry, error) {
	if _, err := r.Resolve(top); err != nil {
		return nil, err
	}
	var files []Entry
	var seen atomic.Int64
	for level := []string{top}; len(level) > 0; {
		listings := make([][]fs.DirEntry, len(level))
		err := InParallel(ctx, len(level), func(i int, _ *[]byte) (err error) {
			if listings[i], err = os.ReadDir(r.Dir + "/" + level[i]); seen.Add(int64(len(listings[i]))) > 3*MaxFiles {
				return ErrTooManyFiles // or a maze of empty folders
			}
			return failure("read", level[i], err)
		})
		if err != nil {
			return nil, err
		}
		var below []string
		for i, entries := range listings {
			for _, entry := range entries {
				switch name := strings.TrimPrefix(level[i]+"/"+entry.Name(), "./"); {
				case name == layout.LocalDir || entry.Name() == ".git":
				case entry.IsDir():
					below = append(below, name)
				case !layout.IsEditorJunk(entry.Name()):
					files = append(files, Entry{Path: name, Type: entry.Type()})
				}
			}
		}
		if level = below; len(files) > MaxFiles {
			return nil, ErrTooManyFiles
		}
	}
	return files, nil
}

// CheckRegular refuses an entry that is neither a plain file nor a link to one.
// A link to a folder outside the record is allowed, and gets that Type.
func (r *Root) CheckRegular(file *Entry) error {
	if file.Type.IsRegular() {
		return nil
	}
	info, err := r.Stat(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.Refuse(file.Path, 0, "the symbolic link leads nowhere", "point it at a file, or delete it")
	case err != nil:
		return err
	case info.IsDir() && layout.InRecord(file.Path):
		return problem.Refuse(file.Path, 0, "a symbolic link to a folder is not followed in the record",
			"move the folder here")
	case info.IsDir():
		file.Type = fs.ModeDir
	case !info.Mode().IsRegular():
		return notRegular(file.Path)
	}
	return nil
}

// ReadEntry reads a file that the walk found. The walk followed no link to it,
// so a plain file can be opened in one call rather than a folder at a time.
func (r *Root) ReadEntry(file *Entry, buffer []byte) ([]byte, error) {
	if !file.Type.IsRegular() {
		return r.Read(file.Path)
	}
	var opened *os.File
	err := retryWhileBusy(func() (err error) {
		opened, err = os.OpenFile(r.Dir+"/"+file.Path, readFlags, 0)
		return err
	})
	if err != nil {
		return nil, failure("read", file.Path, err)
	}
	return readRegular(opened, file.Path, MaxTextBytes, buffer)
}
