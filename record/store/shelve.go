package store

import (
	"path"
	"strconv"

	"github.com/coldstart/coldstart/record/layout"
)

// Shelve moves a capability's folder out of the dock, over nothing that is there
// already, and returns its new path. That is not in LocalDir, which users may delete.
func (w Writer) Shelve(name string) (string, error) {
	const shelf = layout.Dir + "/undocked"
	if err := w.confined.MkdirAll(shelf, 0o777); err != nil {
		return "", failure("create", shelf, err)
	}
	target := path.Join(shelf, path.Base(name))
	for n := 2; ; n++ {
		if _, err := w.confined.Lstat(target); err != nil {
			err := retryWhileBusy(func() error { return w.confined.Rename(name, target) })
			return target, failure("move", name, err)
		}
		target = path.Join(shelf, path.Base(name)+"-"+strconv.Itoa(n))
	}
}
