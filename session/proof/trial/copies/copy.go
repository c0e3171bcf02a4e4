// Package copies keeps a copy of each checkout, in which checks can run on
// other versions of its files.
//
// A copy lives in the user's cache, at a fixed path so that build caches stay
// warm. It holds no link back to the checkout: dependency folders are copied
// too, and brought up to date at each use.
package copies

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/store"
)

// A Source is the checkout to copy. All paths in this package are from its top level.
type Source struct {
	Snapshots  *git.Snapshots
	Start, Now string   // trees; Now is what the checkout holds
	Prefix     string   // the project's root, ending in / unless it is the top level
	Link       []string // ignored paths to bring along, besides the usual dependency folders
	Waiting    func()   // called if another process is using the copy
}

// A Copy is a checkout's copy, locked for one user.
type Copy struct {
	Files   []git.Entry  // of the checkout now
	Changes []git.Change // since the start

	source Source
	top    string // of the checkout
	slot   slot
	lock   *flock.Flock
	mirror mirror.Mirror

	// These are set by the first Sync.
	present  map[string]mirror.File
	template *git.RepoTemplate
	caches   []string // folders that outlast a run
}

// What a slot holds, beside its lock and ownerFile.
const (
	startDir  = "start" // the start's version of each changed file
	workDir   = "work"
	pythonDir = "python"
	indexFile = "index"
)

// Open locks the checkout's copy, and finds what changed. It copies nothing yet.
func Open(ctx context.Context, source Source) (_ *Copy, err error) {
	c := &Copy{source: source, top: source.Snapshots.Top}
	cacheDir, err := cacheDirFor(c.top)
	if err != nil {
		return nil, err
	}
	if c.slot, c.lock, err = cacheDir.lockSlot(ctx, c.top, source.Waiting); err != nil {
		return nil, err
	}
	// Tools such as Docker Compose take a project's name from its folder.
	c.mirror = mirror.Mirror{Dir: filepath.Join(c.slot.path(workDir), filepath.Base(c.top))}
	c.mirror.Keep = func(name string) bool { return slices.Contains(c.caches, name) }
	if err = mirror.RemoveAll(c.slot.path(startDir)); err == nil {
		c.Files, c.Changes, err = source.Snapshots.Export(ctx, source.Start, source.Now, c.slot.path(startDir))
	}
	if err != nil {
		return nil, errors.Join(err, c.lock.Unlock())
	}
	return c, nil
}

// Close frees the copy for its next use.
func (c *Copy) Close() {
	if c.mirror.Index != nil {
		_ = os.WriteFile(c.slot.path(indexFile), c.mirror.Index.Bytes(), 0o600) // it only saves time
	}
	_ = c.lock.Unlock() // at the latest, it ends with the process
}

// Root returns the project's root in the copy.
func (c *Copy) Root() string { return filepath.Join(c.mirror.Dir, c.source.Prefix) }

// Has reports whether the copy, as of the last Sync, has a file or folder.
func (c *Copy) Has(name string) bool {
	_, err := os.Lstat(filepath.Join(c.mirror.Dir, name))
	return err == nil
}

// Start returns the start's version of the files that have since changed.
func (c *Copy) Start() fs.FS { return os.DirFS(c.slot.path(startDir)) }

// A Swap puts another version in place of a changed file.
type Swap struct {
	Path    string
	Content []byte // if nil, the start's version, which may be no file at all
}

// Sync makes the copy hold the checkout as it is now, but for the swaps. Whatever
// a check left there is removed, so that no run sees what another has built.
func (c *Copy) Sync(ctx context.Context, swaps []Swap) error {
	if c.present == nil {
		if err := c.prepare(ctx); err != nil {
			return err
		}
	}
	files, edits, err := c.swapped(swaps)
	if err != nil {
		return err
	}
	gitDir := c.slot.path("git")
	if err := errors.Join(mirror.RemoveAll(gitDir), c.removeBuiltPrograms()); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return c.mirror.Sync(ctx, files) })
	group.Go(func() error { return c.template.Create(ctx, gitDir, c.source.Now, edits) })
	if err := group.Wait(); err != nil {
		return err
	}
	return os.Rename(gitDir, filepath.Join(c.mirror.Dir, ".git"))
}

func (c *Copy) prepare(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() (err error) { c.template, err = c.source.Snapshots.RepoTemplate(ctx); return err })
	group.Go(func() (err error) { c.present, err = c.listFiles(ctx); return err })
	group.Go(func() error {
		saved, _ := os.ReadFile(c.slot.path(indexFile)) // a new copy has none
		c.mirror.Index = mirror.ParseIndex(saved)
		return c.writePythonHook()
	})
	return group.Wait()
}

// listFiles returns all that the copy holds when nothing is swapped. Files come from
// the disk and not from git, so filters and line ends are as in the checkout.
func (c *Copy) listFiles(ctx context.Context) (map[string]mirror.File, error) {
	found := make([]mirror.File, len(c.Files))
	err := store.InParallel(ctx, len(c.Files), func(i int, _ *[]byte) error {
		file, err := c.fileAt(c.top, c.Files[i].Path)
		if err == nil {
			file.Version += mirror.Hash([]byte(c.Files[i].ID))
			found[i] = file
		}
		return unlessAbsent(err) // a sparse checkout leaves files out
	})
	present := make(map[string]mirror.File, len(found))
	for i, file := range found {
		name := c.Files[i].Path
		if file.Mode != 0 {
			present[name] = file
		}
		// Cargo's is the only usual build cache inside a project. It sees by their times which files were swapped.
		if path.Base(name) == "Cargo.toml" {
			c.caches = append(c.caches, path.Join(path.Dir(name), "target"))
		}
	}
	if err != nil {
		return nil, err
	}
	return present, c.addDependencies(ctx, present)
}

// fileAt returns the project's file of that name, as the folder dir holds it.
func (c *Copy) fileAt(dir, name string) (mirror.File, error) {
	file, err := mirror.CopyOf(filepath.Join(dir, name))
	file.Time = time.Time{}
	return c.retargeted(name, file), err
}

func (c *Copy) swapped(swaps []Swap) (map[string]mirror.File, []git.Edit, error) {
	files := maps.Clone(c.present)
	var edits []git.Edit
	for _, swap := range swaps {
		file := mirror.WithContent(swap.Content, 0o644)
		if swap.Content == nil {
			var err error
			if file, err = c.startVersion(swap.Path); unlessAbsent(err) != nil {
				return nil, nil, err
			} else if err != nil {
				delete(files, swap.Path)
				edits = append(edits, git.Edit{Path: swap.Path})
				continue
			}
		}
		files[swap.Path] = file
		edits = append(edits, git.Edit{Path: swap.Path, Mode: gitMode(file.Mode), Content: file.Content})
	}
	return files, edits, nil
}

// startVersion knows the file by its content, since it is written anew at each Open.
func (c *Copy) startVersion(name string) (mirror.File, error) {
	file, err := c.fileAt(c.slot.path(startDir), name)
	if err != nil || file.From == "" {
		return file, err
	}
	content, err := os.ReadFile(file.From)
	return mirror.WithContent(content, file.Mode), err
}

func gitMode(mode fs.FileMode) string {
	switch {
	case mode.Type() == fs.ModeSymlink:
		return "120000"
	case mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}
