package copies

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/ospath"
)

// dependencyFolders are all that installedBeside can return.
var dependencyFolders = []string{"node_modules", ".venv", "venv", "vendor", "deps"}

// installedBeside returns the folders in which the packages of a manifest are installed.
func installedBeside(manifest string) []string {
	switch manifest {
	case "package.json":
		return []string{"node_modules"}
	case "pyproject.toml", "setup.py", "requirements.txt", "Pipfile":
		return []string{".venv", "venv"}
	case "go.mod", "Cargo.toml", "composer.json", "Gemfile":
		return []string{"vendor"}
	case "mix.exs":
		return []string{"deps"}
	}
	return nil
}

// Dependencies returns the files and folders that the copy gets even if git ignores them.
func (c *Copy) Dependencies() []string {
	prefix := c.source.Prefix
	folders := []string{prefix + "node_modules", prefix + ".venv", prefix + "venv"}
	for _, file := range c.Files {
		for _, name := range installedBeside(path.Base(file.Path)) {
			folders = append(folders, path.Join(path.Dir(file.Path), name))
		}
	}
	return lists.Union(folders, c.source.Link)
}

func (c *Copy) addDependencies(ctx context.Context, files map[string]mirror.File) error {
	for _, folder := range c.Dependencies() {
		if err := c.addFolder(ctx, files, folder); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) addFolder(ctx context.Context, files map[string]mirror.File, folder string) error {
	// Worktrees often share a folder through a link. The copy gets what is behind it.
	from, err := filepath.EvalSymlinks(filepath.Join(c.top, folder))
	if err != nil {
		return unlessAbsent(err) // what is not installed is left for the check to complain of
	}
	if files[folder].Mode.Type() == fs.ModeSymlink {
		delete(files, folder)
	}
	_, err = os.Stat(filepath.Join(from, "pyvenv.cfg"))
	isVenv := err == nil
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err != nil {
			return unlessAbsent(err)
		}
		inner := ospath.Below(from, source)
		name := path.Join(folder, inner)
		if _, inGit := files[name]; inGit {
			return nil
		} else if entry.Name() == ".git" || isToolCache(name) {
			return skip(entry)
		} else if entry.IsDir() {
			return ctx.Err()
		}
		file, err := mirror.CopyOf(source)
		if err == nil && isVenv && path.Dir(inner) == "bin" {
			file, err = relocated(file, from, filepath.Join(c.mirror.Dir, folder))
		}
		if err == nil {
			files[name] = c.retargeted(name, file)
		}
		return unlessAbsent(err)
	})
}

// isToolCache reports whether a folder holds what tools have made from the project's own code.
func isToolCache(name string) bool {
	dir, base := path.Split(name)
	return path.Base(dir) == "node_modules" && slices.Contains([]string{".cache", ".vite", ".vite-temp", ".tmp"}, base)
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// relocated returns a virtual environment's script with the environment's new
// path in it. Otherwise `pip install` in the copy would change the user's.
func relocated(file mirror.File, from, to string) (mirror.File, error) {
	const largestScript = 64 << 10
	if info, err := os.Stat(file.From); err != nil || info.Size() > largestScript {
		return file, nil //nolint:nilerr // a link, or a compiled program
	}
	content, err := os.ReadFile(file.From)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return file, err
	}
	return mirror.WithContent(bytes.ReplaceAll(content, []byte(from), []byte(to)), file.Mode), nil
}

// removeBuiltPrograms keeps a check that does not call Cargo from running what another run built.
func (c *Copy) removeBuiltPrograms() error {
	for _, cache := range c.caches {
		for _, profile := range []string{"debug", "release"} {
			dir := filepath.Join(c.mirror.Dir, cache, profile)
			if ospath.FollowLinks(dir) != dir {
				continue
			}
			entries, _ := os.ReadDir(dir) // nothing may have been built yet
			for _, entry := range slices.DeleteFunc(entries, fs.DirEntry.IsDir) {
				if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
