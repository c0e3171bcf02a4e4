// Package hermetic gives self-tests somewhere safe to go wrong: temporary
// trees in which defects are planted, throwaway copies of a project, and the
// child process in which a class is neutered.
//
// It knows nothing of classes or findings, and it is not a sandbox: it keeps
// Coldstart's own writes out of the real tree, not those of a project's command.
package hermetic

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Files maps slash-separated paths to their contents.
type Files map[string]string

// Gone is the content, in [Files], of a file that must not exist.
const Gone = "\x00gone"

// A Tree is a temporary folder. No write through it can leave it, whatever
// symbolic links it holds.
type Tree struct {
	Dir string // where the project's files are

	temp string // Dir, or the folder above it that Close removes
	root *os.Root
}

// New returns a tree holding the layers, each laid over the one before.
func New(layers ...Files) (*Tree, error) {
	parent, err := filepath.Abs(os.TempDir()) // the tree is used from other working folders
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp(parent, "coldstart-")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(temp)
	if err != nil {
		return nil, errors.Join(err, os.Remove(temp))
	}
	t := &Tree{Dir: temp, temp: temp, root: root}
	files := Files{}
	for _, layer := range layers {
		maps.Copy(files, layer)
	}
	if err := t.Write(files); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Write creates, replaces or removes the files.
func (t *Tree) Write(files Files) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := t.write(name, files[name]); err != nil {
			return fmt.Errorf("plant %s: %w", name, err)
		}
	}
	return nil
}

func (t *Tree) write(name, content string) error {
	if content == Gone {
		return t.root.RemoveAll(name)
	}
	if err := t.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return t.root.WriteFile(name, []byte(content), 0o644)
}

// Plant writes a defect, and returns the files whose [Tree.Write] takes it out
// again, along with the folders that it made.
func (t *Tree) Plant(defect Files) (undo Files, err error) {
	undo = Files{}
	for name := range defect {
		switch old, err := t.root.ReadFile(name); {
		case err == nil:
			undo[name] = string(old)
		case errors.Is(err, fs.ErrNotExist):
			undo[t.firstMissing(name)] = Gone
		default:
			return nil, fmt.Errorf("plant %s: %w", name, err)
		}
	}
	return undo, t.Write(defect)
}

// firstMissing returns the shortest start of name that does not exist.
func (t *Tree) firstMissing(name string) string {
	for dir := path.Dir(name); dir != name; name, dir = dir, path.Dir(dir) {
		if _, err := t.root.Lstat(dir); err == nil {
			break
		}
	}
	return name
}

// Close removes the tree.
func (t *Tree) Close() error {
	return errors.Join(t.root.Close(), os.RemoveAll(t.temp))
}
