//go:build unix

package record_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

func write(t *testing.T, root *store.Root, changes ...store.Change) error {
	t.Helper()
	return root.Update(t.Context(), func(w store.Writer) error { return w.WriteAll(changes...) })
}

func TestUpdate_WritersWaitTheirTurn(t *testing.T) {
	root := project(t, files{"count": "0"})
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := root.Update(t.Context(), func(w store.Writer) error {
				text, err := w.Read("count")
				count, _ := strconv.Atoi(string(text))
				return errors.Join(err, w.Write("count", []byte(strconv.Itoa(count+1))))
			}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	text, err := root.Read("count")
	must(t, err)
	equal(t, string(text), "20")
}

func TestWrite_KeepsLinksAndPermissions(t *testing.T) {
	root := project(t, files{"docs/real.md": "old"})
	must(t, os.Chmod(root.Abs("docs/real.md"), 0o640))
	must(t, os.Symlink("docs/real.md", root.Abs("relative.md")))
	must(t, os.Symlink(root.Abs("docs/real.md"), root.Abs("absolute.md")))
	for _, name := range []string{"relative.md", "absolute.md"} {
		must(t, write(t, root, store.Change{Path: name, Content: []byte(name)}))
		text, err := root.Read("absolute.md")
		must(t, err)
		equal(t, string(text), name)
		info, err := root.Stat("docs/real.md")
		must(t, err)
		equal(t, info.Mode(), fs.FileMode(0o640))
	}
}

func TestRoot_NothingOutsideIsReadOrWritten(t *testing.T) {
	outside := t.TempDir()
	put(t, outside, files{"PLAN.md": "# Secret"})
	root := project(t, files{layout.CardFile("file") + ".keep": "", ".git/config": ""})
	for name, target := range map[string]string{
		layout.CardFile("file"): filepath.Join(outside, "PLAN.md"), layout.SectionsDir + "/folder": outside,
		layout.PointerFile: "PROGRESS.md", layout.CoreFile: "../.git/config",
	} {
		must(t, os.Symlink(target, root.Abs(name)))
	}
	must(t, syscall.Mkfifo(root.Abs(layout.RegistryFile), 0o666))
	for name, cause := range map[string]string{
		layout.CardFile("file"): "out of the project", layout.CardFile("folder"): "out of the project", "../x": "leaves the project",
		layout.PointerFile: "loop", layout.RegistryFile: "not a regular file",
	} {
		_, err := root.Read(name)
		wantProblem(t, err, 0, cause)
		wantProblem(t, write(t, root, store.Change{Path: "first", Content: []byte("x")}, store.Change{Path: name, Content: []byte("x")}), 0, cause)
	}
	wantProblem(t, write(t, root, store.Change{Path: layout.CoreFile, Content: []byte("x")}), 0, "git's own folder")
	if _, err := root.Stat("first"); !errors.Is(err, fs.ErrNotExist) {
		t.Error("a batch was partly written")
	}
	tree, err := record.Load(t.Context(), root)
	must(t, err)
	wantProblem(t, tree.Card("file").Problems, 0, "out of the project")
	wantProblem(t, tree.Registry.Problems, 0, "not a regular file")
	if tree.File(layout.SectionsDir+"/folder").Irregular == nil {
		t.Error("a linked folder went unnoticed")
	}
}

func TestUpdate_RefusesALocalFolderThatLeadsOut(t *testing.T) {
	outside, root := t.TempDir(), project(t, nil)
	must(t, os.Symlink(outside, root.Abs(layout.LocalDir)))
	wantProblem(t, write(t, root), 0, "out of the project")
	entries, err := os.ReadDir(outside)
	must(t, err)
	equal(t, len(entries), 0)
}
