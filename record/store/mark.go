package store

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/coldstart/coldstart/record/layout"
)

// Marks are how hooks remember, several at once and without the lock: each is
// a file in LocalDir, made or taken by one system call that only one can win.

// Mark makes the empty file LocalDir/name, and reports whether this call did.
func (r *Root) Mark(name string) bool {
	name = path.Join(layout.LocalDir, name)
	create := func() (*os.File, error) { return r.confined.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) }
	file, err := create()
	if errors.Is(err, fs.ErrNotExist) && r.prepareLocal() == nil && r.confined.MkdirAll(path.Dir(name), 0o777) == nil {
		file, err = create()
	}
	return err == nil && file.Close() == nil
}

// Unmark removes LocalDir/name, and reports whether this call did.
func (r *Root) Unmark(name string) bool {
	return r.confined.Remove(path.Join(layout.LocalDir, name)) == nil
}

// Stamp makes a mark, or moves its time to now.
func (r *Root) Stamp(name string) {
	if now := time.Now(); r.confined.Chtimes(path.Join(layout.LocalDir, name), now, now) != nil {
		r.Mark(name)
	}
}

// Marked returns when a mark was made or last stamped, or the zero time.
func (r *Root) Marked(name string) time.Time {
	info, err := r.Lstat(path.Join(layout.LocalDir, name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
