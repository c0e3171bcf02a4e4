package store_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/store"
)

func TestFind_StopsAtTheGitTopLevel(t *testing.T) {
	outer := recordtest.Project(t, recordtest.Files{"a/b/file": "", "inner/.git/HEAD": "", "inner/c/file": ""})
	found, err := store.Find(filepath.Join(outer.Dir, "a", "b"))
	recordtest.Must(t, err)
	recordtest.Equal(t, found.Dir, outer.Dir)
	recordtest.Must(t, found.Close())
	if _, err := store.Find(filepath.Join(outer.Dir, "inner", "c")); !errors.Is(err, store.ErrNoRoot) {
		t.Errorf("got %v, want no root", err)
	}
}

func TestRead_AFileBelowAFileIsMissing(t *testing.T) {
	if _, err := recordtest.Project(t, recordtest.Files{"a": ""}).Read("a/b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
