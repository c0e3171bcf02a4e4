package copies

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/store"
)

// The bounds on what is kept, over all of a user's projects.
const (
	maxKept   = 8
	maxUnused = 14 * 24 * time.Hour
)

const retryWait = 100 * time.Millisecond

// A cacheDir is a folder of slots. Its own lock is held to lock or remove one, so
// that nobody locks a slot that is being removed.
type cacheDir string

// cacheDirs returns where copies may be kept, best first. An agent's sandbox often
// lets it write only in the project and in the temporary folder.
func cacheDirs() []cacheDir {
	all := []cacheDir{cacheDir(filepath.Join(os.TempDir(), fmt.Sprint("coldstart-copies-", os.Getuid())))}
	if cache, err := os.UserCacheDir(); err == nil {
		all = slices.Insert(all, 0, cacheDir(filepath.Join(cache, "coldstart", "copies")))
	}
	return all
}

// cacheDirFor returns the first cacheDir that can be used. One inside the checkout
// cannot: tools that search upwards would find the real project.
func cacheDirFor(top string) (cacheDir, error) {
	var failures []error
	for _, dir := range cacheDirs() {
		if ospath.Holds(top, ospath.FollowLinks(string(dir))) {
			failures = append(failures, fmt.Errorf("%s is inside the checkout", dir))
		} else if err := dir.prepare(); err != nil {
			failures = append(failures, err)
		} else {
			return cacheDir(ospath.FollowLinks(string(dir))), nil
		}
	}
	return "", errors.Join(failures...)
}

func (d cacheDir) prepare() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	if !d.isOurs() {
		return fmt.Errorf("%s is not a folder that this user owns", d)
	}
	return os.WriteFile(filepath.Join(string(d), "CACHEDIR.TAG"), []byte(cacheTag), 0o600)
}

// cacheTag tells backup tools to skip the folder.
const cacheTag = "Signature: 8a477f597d28d172789f06886806bc55\n"

func (d cacheDir) isOurs() bool {
	info, err := os.Lstat(string(d))
	return err == nil && info.IsDir() && isOwn(info)
}

func (d cacheDir) withLock(ctx context.Context, do func() error) error {
	lock := flock.New(filepath.Join(string(d), "lock"))
	if _, err := lock.TryLockContext(ctx, retryWait); err != nil {
		return err
	}
	return errors.Join(do(), lock.Unlock())
}

// A slot is the folder for one checkout's copy.
type slot string

func (d cacheDir) slotFor(top string) slot {
	return slot(filepath.Join(string(d), store.Digest([]byte(top))))
}

func (s slot) path(name string) string { return filepath.Join(string(s), name) }

// ownerFile names the slot's checkout. Its time is that of the last use.
const ownerFile = "checkout"

// lockSlot locks the checkout's slot, and calls waiting once if it is in use.
func (d cacheDir) lockSlot(ctx context.Context, top string, waiting func()) (slot, *flock.Flock, error) {
	mine := d.slotFor(top)
	lock := flock.New(mine.path("lock"))
	for first := true; ; first = false {
		err := d.withLock(ctx, func() error {
			if err := os.MkdirAll(string(mine), 0o700); err != nil {
				return err
			}
			if got, err := lock.TryLock(); !got {
				return err
			}
			defer d.prune()
			return os.WriteFile(mine.path(ownerFile), []byte(top), 0o600)
		})
		switch {
		case err != nil:
			return "", nil, errors.Join(err, lock.Unlock())
		case lock.Locked():
			return mine, lock, nil
		case first:
			waiting()
		}
		select {
		case <-ctx.Done():
			return "", nil, context.Cause(ctx)
		case <-time.After(retryWait):
		}
	}
}

// prune removes the copies of checkouts that are gone, and those past the bounds.
// What cannot be removed now is tried again the next time.
func (d cacheDir) prune() {
	entries, _ := os.ReadDir(string(d))
	var live []slot
	used := make(map[slot]time.Time)
	for _, entry := range slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !entry.IsDir() }) {
		kept := slot(filepath.Join(string(d), entry.Name()))
		if used[kept] = kept.lastUsed(); time.Since(used[kept]) > maxUnused {
			_ = kept.remove()
		} else {
			live = append(live, kept)
		}
	}
	slices.SortFunc(live, func(a, b slot) int { return used[b].Compare(used[a]) })
	for _, kept := range live[min(len(live), maxKept):] {
		_ = kept.remove()
	}
}

// lastUsed returns the zero time if the slot's checkout is gone.
func (s slot) lastUsed() time.Time {
	top, unread := os.ReadFile(s.path(ownerFile))
	info, unknown := os.Stat(s.path(ownerFile))
	_, gone := os.Lstat(filepath.Join(string(top), ".git"))
	if errors.Join(unread, unknown, gone) != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// remove leaves a slot that is in use. The cacheDir must be locked.
func (s slot) remove() error {
	lock := flock.New(s.path("lock"))
	if free, err := lock.TryLock(); !free {
		return err
	}
	return errors.Join(lock.Unlock(), mirror.RemoveAll(string(s)))
}

// Remove deletes the copies of the checkouts with these top levels, and of any
// that are gone. It leaves a copy that is in use.
func Remove(ctx context.Context, tops ...string) error {
	var failures []error
	for _, dir := range cacheDirs() {
		if !dir.isOurs() {
			continue
		}
		failures = append(failures, dir.withLock(ctx, func() error {
			defer dir.prune()
			for _, top := range tops {
				if err := dir.slotFor(ospath.FollowLinks(top)).remove(); err != nil && !errors.Is(err, os.ErrNotExist) {
					return err
				}
			}
			return nil
		}))
	}
	return errors.Join(failures...)
}
