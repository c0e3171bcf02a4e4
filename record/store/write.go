package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

const (
	lockFile      = layout.LocalDir + "/lock"
	localIgnore   = layout.LocalDir + "/.gitignore"
	stagedPrefix  = "staged-"
	stagedAtOnce  = 16
	lockRetryWait = 5 * time.Millisecond
)

// A Writer changes a root's files. It exists only while the lock is held.
type Writer struct{ *Root }

// Update waits for the root's lock, and holds it while change runs. Whatever
// change decides from, it must read inside, where no other writer can move it.
func (r *Root) Update(ctx context.Context, change func(Writer) error) (err error) {
	if err := r.prepareLocal(); err != nil {
		return err
	}
	target, err := r.destination(lockFile)
	if err != nil {
		return err
	}
	lock := flock.New(r.Abs(target), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := lock.TryLockContext(ctx, lockRetryWait); err != nil {
		return failure("lock", lockFile, err)
	}
	defer func() {
		if unlocked := lock.Unlock(); err == nil {
			err = failure("unlock", lockFile, unlocked)
		}
	}()
	r.sweepStaged()
	return change(Writer{r})
}

// Write replaces or creates a file atomically and durably, making its folders.
// It writes through links that stay in the root, keeps the file's permissions,
// and does nothing if the file already holds content.
func (w Writer) Write(name string, content []byte) error {
	if content == nil {
		content = []byte{}
	}
	return w.WriteAll(Change{Path: name, Content: content})
}

// A Change is the new content of one file; nil content removes the file.
type Change struct {
	Path    string
	Content []byte
	Program bool // a new file is made executable
}

// WriteAll stages every change before it makes the first, so that a full disk or
// a read-only file leaves them all unmade. It then makes them in order.
func (w Writer) WriteAll(changes ...Change) error {
	staged, failures := make([]stagedFile, len(changes)), make([]error, len(changes))
	defer func() {
		for _, file := range staged {
			w.discard(file)
		}
	}()
	// Staging mostly waits for the disk, which can sync several files at once.
	var staging errgroup.Group
	staging.SetLimit(stagedAtOnce)
	for i, change := range changes {
		staging.Go(func() error {
			staged[i], failures[i] = w.stage(change, true)
			return nil
		})
	}
	if err := cmp.Or(staging.Wait(), cmp.Or(failures...)); err != nil {
		return err
	}
	for ; len(staged) > 0; staged = staged[1:] {
		if err := w.commit(staged[0]); err != nil {
			return err
		}
	}
	return nil
}

// WriteLocal atomically replaces a file under LocalDir. It takes no lock and does
// not wait for the disk, since that folder holds nothing that cannot be lost.
func (r *Root) WriteLocal(name string, content []byte) error {
	if !strings.HasPrefix(path.Clean(name), layout.LocalDir+"/") {
		return fmt.Errorf("write %s: not in %s", name, layout.LocalDir)
	}
	if err := r.prepareLocal(); err != nil {
		return err
	}
	file, err := r.stage(Change{Path: name, Content: content}, false)
	if err == nil {
		if err = r.commit(file); err != nil {
			r.discard(file)
		}
	}
	return err
}

// prepareLocal makes the local folder, which keeps itself out of git.
func (r *Root) prepareLocal() error {
	if _, err := r.destination(localIgnore); err != nil {
		return err
	}
	if info, err := r.Stat(localIgnore); err == nil && !info.Mode().IsRegular() {
		return notRegular(localIgnore)
	} else if err == nil && info.Size() > 0 {
		return nil
	}
	if err := r.confined.MkdirAll(layout.LocalDir, 0o777); err != nil {
		return failure("create", layout.LocalDir, err)
	}
	return failure("write", localIgnore, r.confined.WriteFile(localIgnore, []byte("*\n"), 0o666))
}

// A stagedFile waits in the local folder, where a killed process leaves nothing
// for git or the checks to find.
type stagedFile struct {
	name      string // as the caller spelled it
	target    string // where it goes; empty when there is nothing to do
	temporary string // empty for a removal
	durable   bool
}

func (r *Root) stage(change Change, durable bool) (stagedFile, error) {
	file := stagedFile{name: change.Path, durable: durable}
	if change.Content == nil {
		folder, err := r.destination(path.Dir(change.Path))
		file.target = path.Join(folder, path.Base(change.Path))
		return file, err
	}
	target, err := r.destination(change.Path)
	if err != nil {
		return file, err
	}
	old, err := r.confined.Stat(target)
	if err != nil {
		if err := r.checkFolders(change.Path, target); err != nil {
			return file, err
		}
	} else if same, err := r.checkReplaceable(change, target, old); same || err != nil {
		return file, err
	}
	file.target, file.temporary = target, layout.LocalDir+"/"+stagedPrefix+rand.Text()
	if err := r.writeStaged(file, change, old); err != nil {
		if r.discard(file); errors.Is(err, fs.ErrPermission) {
			return file, failure("write in", layout.LocalDir, err)
		}
		return file, failure("write", change.Path, err)
	}
	return file, nil
}

// checkFolders refuses a new file whose folders cannot be made. It looks for itself,
// since Windows gives one error for a missing folder and for a file in its place.
func (r *Root) checkFolders(name, target string) error {
	for folder := path.Dir(target); folder != "."; folder = path.Dir(folder) {
		if info, err := r.confined.Stat(folder); err == nil && info.IsDir() {
			break
		} else if err == nil {
			return problem.Refuse(name, 0, phrase.Quote(folder)+" is a file, but a folder is needed",
				"move that file away")
		}
	}
	return nil
}

// checkReplaceable reports whether target already holds the change, and refuses
// a file that a rename would replace though its owner made it read-only.
func (r *Root) checkReplaceable(change Change, target string, old fs.FileInfo) (same bool, err error) {
	if !old.Mode().IsRegular() {
		return false, notRegular(change.Path)
	}
	if old.Size() == int64(len(change.Content)) {
		if present, err := r.confined.ReadFile(target); err == nil && bytes.Equal(present, change.Content) {
			return true, nil
		}
	}
	return false, failure("write", change.Path, retryWhileBusy(func() error {
		probe, err := r.confined.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return probe.Close()
	}))
}

func (r *Root) writeStaged(file stagedFile, change Change, old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if change.Program {
		mode = 0o777
	}
	staged, err := r.confined.OpenFile(file.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		err = staged.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = staged.Write(change.Content)
	}
	if err == nil && file.durable {
		err = staged.Sync()
	}
	return errors.Join(err, staged.Close())
}

func (r *Root) commit(file stagedFile) error {
	if file.target == "" {
		return nil
	}
	if r.BeforeWrite != nil {
		if err := r.BeforeWrite(file.name); err != nil {
			return err
		}
	}
	if file.temporary == "" {
		return failure("remove", file.name, r.removeAndPrune(file.target))
	}
	folder := path.Dir(file.target)
	err := r.confined.MkdirAll(folder, 0o777)
	if err == nil {
		err = retryWhileBusy(func() error { return r.confined.Rename(file.temporary, file.target) })
	}
	if err == nil && file.durable {
		r.syncFolder(folder)
	}
	return failure("write", file.name, err)
}

func (r *Root) removeAndPrune(name string) error {
	err := retryWhileBusy(func() error { return r.confined.Remove(name) })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for folder := path.Dir(name); folder != "." && folder != layout.Dir && r.confined.Remove(folder) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

// syncFolder keeps renames in their order across a power cut. The rename has
// happened either way, and Windows cannot sync a folder, so it cannot fail.
func (r *Root) syncFolder(name string) {
	if folder, err := r.confined.Open(name); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func (r *Root) discard(file stagedFile) {
	if file.temporary != "" {
		_ = r.confined.Remove(file.temporary) // else a later writer sweeps it
	}
}

// sweepStaged deletes what killed writers left.
func (r *Root) sweepStaged() {
	entries, _ := r.List(layout.LocalDir)
	for _, entry := range entries {
		if isLeftover(entry) {
			r.discard(stagedFile{temporary: layout.LocalDir + "/" + entry.Name()})
		}
	}
}

// isLeftover reports whether a file was staged and abandoned. It must be old, since some writers take no lock.
func isLeftover(entry fs.DirEntry) bool {
	if !strings.HasPrefix(entry.Name(), stagedPrefix) {
		return false
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > time.Minute
}
