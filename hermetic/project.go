package hermetic

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// A Project is a throwaway copy of a project as it is now, committed or not.
type Project struct {
	*Tree
	repo *git.Scratch // nil for a project without git
}

// Copy copies the checkout around a root, leaving out what git ignores. The
// whole checkout, because a project below the top level may depend on files above.
// Each of the links, a path from the root, leads back to the real one.
func Copy(ctx context.Context, root *store.Root, links []string) (_ *Project, err error) {
	_, inGit := root.Git()
	top, prefix := root.Top(), root.GitPrefix()
	leftOut := []string{prefix + layout.LocalDir}
	for _, name := range links {
		leftOut = append(leftOut, prefix+name)
	}
	names, err := listFiles(ctx, top, inGit, leftOut)
	if err != nil {
		return nil, err
	}

	tree, err := New()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, tree.Close())
		}
	}()
	// Tools such as Docker Compose take a project's name from its folder.
	if err := tree.descend(filepath.Join(".", filepath.Base(top))); err != nil {
		return nil, err
	}
	project := &Project{Tree: tree}
	if inGit {
		if project.repo, err = git.Repo(top).SharedClone(ctx, tree.Dir); err != nil {
			return nil, err
		}
	}
	if err := tree.copyFiles(ctx, top, names); err != nil {
		return nil, err
	}
	if inGit {
		if err := project.track(ctx, leftOut); err != nil {
			return nil, err
		}
	}
	if err := tree.descend(path.Clean(prefix)); err != nil {
		return nil, err
	}
	return project, tree.link(root, links)
}

// Stage tells the copy's git of every change, so that a command such as
// `git grep` sees a planted file.
func (p *Project) Stage(ctx context.Context) error {
	if p.repo == nil {
		return nil
	}
	return p.repo.Stage(ctx, false)
}

// track stages all that was copied, and keeps the links out of git's sight: the
// pattern node_modules/ does not match a symbolic link of that name.
func (p *Project) track(ctx context.Context, leftOut []string) error {
	if err := p.Write(Files{".git/info/exclude": "/" + strings.Join(leftOut, "\n/") + "\n"}); err != nil {
		return err
	}
	return p.repo.Stage(ctx, true)
}

// listFiles returns the files and symbolic links to copy, as paths from top.
func listFiles(ctx context.Context, top string, inGit bool, leftOut []string) (names []string, err error) {
	starts := []string{"."}
	if inGit {
		// These include the folders of submodules, which are walked whole.
		if starts, err = git.Repo(top).Files(ctx); err != nil {
			return nil, err
		}
	}
	visit := func(file string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(top, file)
		name = filepath.ToSlash(name)
		switch {
		case errors.Is(err, fs.ErrNotExist): // deleted, and not yet committed
		case err != nil:
			return err
		case len(names) > store.MaxFiles:
			return fmt.Errorf("it has more than the limit of %d files; have git ignore some, or list them under `link`",
				store.MaxFiles)
		case entry.Name() == ".git" || glob.AnyCovers(leftOut, name):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink:
			names = append(names, name)
		}
		return ctx.Err()
	}
	for _, start := range starts {
		if err := filepath.WalkDir(filepath.Join(top, start), visit); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// copyFiles keeps the files' times, or make would think that everything is stale.
func (t *Tree) copyFiles(ctx context.Context, top string, names []string) error {
	files := make(map[string]mirror.File, len(names))
	for _, name := range names {
		file, err := mirror.CopyOf(filepath.Join(top, name))
		if err != nil {
			return err
		}
		files[name] = file
	}
	copied := mirror.Mirror{Dir: t.Dir, Keep: func(name string) bool { return name == ".git" }}
	return copied.Sync(ctx, files)
}

// descend narrows the tree to one of its folders.
func (t *Tree) descend(name string) error {
	if err := t.root.MkdirAll(name, 0o755); err != nil {
		return err
	}
	inner, err := t.root.OpenRoot(name)
	if err != nil {
		return err
	}
	outer := t.root
	t.root, t.Dir = inner, filepath.Join(t.Dir, name)
	return outer.Close()
}

// link makes absolute links, which no write through the tree will follow.
func (t *Tree) link(root *store.Root, links []string) error {
	var made []string
	for _, name := range slices.Sorted(slices.Values(links)) {
		// What is not installed here is left for the command to complain of.
		if _, err := root.Lstat(name); err != nil || glob.AnyCovers(made, name) {
			continue
		}
		err := errors.Join(t.root.MkdirAll(path.Dir(name), 0o755), t.root.Symlink(root.Abs(name), name))
		if err != nil {
			return err
		}
		made = append(made, name)
	}
	return nil
}
