package hermetic_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/hermetic"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents lists a folder: files by their text, folders as "/" and links as "@".
func contents(t *testing.T, dir string) hermetic.Files {
	t.Helper()
	found, fsys := hermetic.Files{}, os.DirFS(dir)
	must(t, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case name == ".git":
			return fs.SkipDir
		case d.IsDir():
			found[name] = "/"
		case d.Type() == fs.ModeSymlink:
			found[name] = "@"
		default:
			var text []byte
			text, err = fs.ReadFile(fsys, name)
			found[name] = string(text)
		}
		return err
	}))
	return found
}

func TestPlant_CanBeUndone(t *testing.T) {
	tree, err := hermetic.New(hermetic.Files{"a": "0", "d/b": "2", "c": "3"},
		hermetic.Files{"a": "1", "c": hermetic.Gone})
	must(t, err)
	undo, err := tree.Plant(hermetic.Files{"a": "defect", "d/b": hermetic.Gone, "d/e/f/g": "new"})
	must(t, err)
	diff := cmp.Diff(hermetic.Files{"a": "defect", "d": "/", "d/e": "/", "d/e/f": "/", "d/e/f/g": "new"},
		contents(t, tree.Dir))
	if diff != "" {
		t.Errorf("planted (-want +got):\n%s", diff)
	}
	must(t, tree.Write(undo))
	if diff := cmp.Diff(hermetic.Files{"a": "1", "d": "/", "d/b": "2"}, contents(t, tree.Dir)); diff != "" {
		t.Errorf("undone (-want +got):\n%s", diff)
	}
	must(t, tree.Close())
	if _, err := os.Stat(tree.Dir); !os.IsNotExist(err) {
		t.Errorf("the tree outlived Close: %v", err)
	}
}

func TestPlant_NeverLeavesTheTree(t *testing.T) {
	outside := t.TempDir()
	tree, err := hermetic.New()
	must(t, err)
	t.Cleanup(func() { must(t, tree.Close()) })
	must(t, os.Symlink(outside, filepath.Join(tree.Dir, "link")))
	climb, err := filepath.Rel(tree.Dir, filepath.Join(outside, "x"))
	must(t, err)
	for _, name := range []string{"link/x", climb, filepath.Join(outside, "x")} {
		if _, err := tree.Plant(hermetic.Files{name: "defect"}); err == nil || len(contents(t, outside)) > 0 {
			t.Errorf("planting %s: got %v, and outside is %v", name, err, contents(t, outside))
		}
	}
}

func TestNew_GivesAnAbsoluteFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", ".")
	tree, err := hermetic.New()
	must(t, err)
	if must(t, tree.Close()); !filepath.IsAbs(tree.Dir) {
		t.Errorf("the tree is in %s", tree.Dir)
	}
}
