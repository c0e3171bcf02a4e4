//go:build unix

package store_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/store"
)

func write(t *testing.T, root *store.Root, changes ...store.Change) error {
	t.Helper()
	return root.Update(t.Context(), func(w store.Writer) error { return w.WriteAll(changes...) })
}

func TestUpdate_WritersWaitTheirTurn(t *testing.T) {
	root := recordtest.Project(t, recordtest.Files{"count": "0"})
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
	recordtest.Must(t, err)
	recordtest.Equal(t, string(text), "20")
}

func TestWrite_KeepsLinksAndPermissions(t *testing.T) {
	root := recordtest.Project(t, recordtest.Files{"docs/real.md": "old"})
	recordtest.Must(t, os.Chmod(root.Abs("docs/real.md"), 0o640))
	recordtest.Must(t, os.Symlink("docs/real.md", root.Abs("relative.md")))
	recordtest.Must(t, os.Symlink(root.Abs("docs/real.md"), root.Abs("absolute.md")))
	for _, name := range []string{"relative.md", "absolute.md"} {
		recordtest.Must(t, write(t, root, store.Change{Path: name, Content: []byte(name)}))
		text, err := root.Read("absolute.md")
		recordtest.Must(t, err)
		recordtest.Equal(t, string(text), name)
		info, err := root.Stat("docs/real.md")
		recordtest.Must(t, err)
		recordtest.Equal(t, info.Mode(), fs.FileMode(0o640))
	}
}

func TestRoot_NothingOutsideIsReadOrWritten(t *testing.T) {
	outside := t.TempDir()
	recordtest.Put(t, outside, recordtest.Files{"PLAN.md": "# Secret"})
	root := recordtest.Project(t, recordtest.Files{layout.CardFile("file") + ".keep": "", ".git/config": ""})
	for name, target := range map[string]string{
		layout.CardFile("file"): filepath.Join(outside, "PLAN.md"), layout.SectionsDir + "/folder": outside,
		layout.PointerFile: "PROGRESS.md", layout.CoreFile: "../.git/config",
	} {
		recordtest.Must(t, os.Symlink(target, root.Abs(name)))
	}
	recordtest.Must(t, syscall.Mkfifo(root.Abs(layout.RegistryFile), 0o666))
	for name, cause := range map[string]string{
		layout.CardFile("file"): "out of the project", layout.CardFile("folder"): "out of the project",
		"../x":             "leaves the project",
		layout.PointerFile: "loop", layout.RegistryFile: "not a regular file",
	} {
		_, err := root.Read(name)
		recordtest.WantProblem(t, err, 0, cause)
		first, second := store.Change{Path: "first", Content: []byte("x")},
			store.Change{Path: name, Content: []byte("x")}
		recordtest.WantProblem(t, write(t, root, first, second), 0, cause)
	}
	recordtest.WantProblem(t, write(t, root, store.Change{Path: layout.CoreFile, Content: []byte("x")}), 0,
		"git's own folder")
	if _, err := root.Stat("first"); !errors.Is(err, fs.ErrNotExist) {
		t.Error("a batch was partly written")
	}
}

func TestUpdate_RefusesALocalFolderThatLeadsOut(t *testing.T) {
	outside, root := t.TempDir(), recordtest.Project(t, nil)
	recordtest.Must(t, os.Symlink(outside, root.Abs(layout.LocalDir)))
	recordtest.WantProblem(t, write(t, root), 0, "out of the project")
	entries, err := os.ReadDir(outside)
	recordtest.Must(t, err)
	recordtest.Equal(t, len(entries), 0)
}
