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
	"maps"
	"os"
	"path/filepath"
	"time"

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

// CopyOf returns a copy of the file or link at the path from. Anything else is fs.ErrNotExist.
func CopyOf(from string) (File, error) {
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
	return WithContent([]byte(target), fs.ModeSymlink), err
}

// WithContent returns a file or link with the given content.
func WithContent(content []byte, mode fs.FileMode) File {
	return File{Content: content, Mode: mode, Version: Hash(content) + uint64(mode)}
}

// Hash returns a number to mix into a Version.
func Hash(content []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(content) // it cannot fail
	return hash.Sum64()
}

// stamp changes when a file does. Like git's index, it includes the time of the last status change,
// since `cp -p` and package managers can rewrite a file and keep its size and modification time.
func stamp(info fs.FileInfo) uint64 {
	var facts [28]byte
	binary.BigEndian.PutUint64(facts[:], uint64(info.Size()))
	binary.BigEndian.PutUint64(facts[8:], uint64(info.ModTime().UnixNano()))
	binary.BigEndian.PutUint64(facts[16:], uint64(changeTime(info)))
	binary.BigEndian.PutUint32(facts[24:], uint32(info.Mode()))
	return Hash(facts[:])
}

// An Index has an entry for each file that was written, much as git's does. An old or empty one only costs time.
type Index map[string]Entry

// An Entry is a file's Version, and a hash of how it then looked on disk.
type Entry struct{ Version, Stamp uint64 }

// Bytes encodes the index: each name, a zero byte, and two numbers.
func (index Index) Bytes() (saved []byte) {
	for name, entry := range index {
		saved = append(append(saved, name...), 0)
		saved = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(saved, entry.Version), entry.Stamp)
	}
	return saved
}

// ParseIndex reads as much of an encoded index as is complete.
func ParseIndex(saved []byte) Index {
	index := make(Index)
	for {
		name, rest, _ := bytes.Cut(saved, []byte{0})
		if len(rest) < 16 {
			return index
		}
		index[string(name)] = Entry{binary.BigEndian.Uint64(rest), binary.BigEndian.Uint64(rest[8:])}
		saved = rest[16:]
	}
}

// A Mirror is a folder, with the index of what was written there.
type Mirror struct {
	Dir   string
	Index Index
	Keep  func(name string) bool // if set, says which other files and folders to leave
}

// Sync makes the folder hold the files, whose names use /, and nothing else.
// It follows no link in the folder. Of a file and a folder with one name, the folder wins.
func (m *Mirror) Sync(ctx context.Context, files map[string]File) error {
	missing, err := m.sweep(ctx, files)
	if err != nil {
		return err
	}
	written := make([]Entry, len(missing))
	err = store.InParallel(ctx, len(missing), func(i int, _ *[]byte) error {
		file := files[missing[i]]
		info, err := write(filepath.Join(m.Dir, missing[i]), file)
		if err == nil {
			written[i] = Entry{file.Version, stamp(info)}
		}
		return err
	})
	if m.Index == nil {
		m.Index = make(Index, len(files))
	}
	for i, name := range missing {
		m.Index[name] = written[i]
	}
	if len(m.Index) > len(files) {
		maps.DeleteFunc(m.Index, func(name string, _ Entry) bool { _, wanted := files[name]; return !wanted })
	}
	return err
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
