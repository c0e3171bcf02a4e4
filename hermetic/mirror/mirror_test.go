//go:build unix

package mirror_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/hermetic/mirror"
)

// held returns the content of each file below dir, and the target of each link.
func held(t rapid.TB, dir string) map[string]string {
	found := make(map[string]string)
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		target, notLink := os.Readlink(name)
		if notLink != nil {
			content, err := os.ReadFile(name)
			found[name[len(dir)+1:]] = string(content)
			return err
		}
		found[name[len(dir)+1:]] = target
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestSync_GivesTheFilesWhateverWasThere(t *testing.T) {
	t.Parallel()
	outside, dir := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	names := rapid.SampledFrom([]string{"a", "b", "a/a", "a/b", "a/b/c", "b/a"})
	contents := rapid.SampledFrom([]string{"one", "two", outside})
	m := mirror.Mirror{Dir: dir}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(names, contents).Draw(t, "files")
		files := make(map[string]mirror.File)
		for name, content := range want {
			if files[name] = mirror.WithContent([]byte(content), 0o644); content == outside {
				files[name] = mirror.WithContent([]byte(outside), fs.ModeSymlink)
			}
		}
		for name := range files {
			maps.DeleteFunc(want, func(other, _ string) bool { return strings.HasPrefix(name, other+"/") })
		}
		if err := m.Sync(t.Context(), files); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, held(t, dir)); diff != "" || len(held(t, outside)) > 0 {
			t.Fatalf("wrote outside, or (-want +got):\n%s", diff)
		}
		// A command edits a file for the next round, and keeps its size.
		if name := names.Draw(t, "edited"); len(want[name]) == len("six") {
			if err := os.WriteFile(filepath.Join(dir, name), []byte("six"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestSync_LeavesWhatIsRightAndWhatIsToBeKept(t *testing.T) {
	t.Parallel()
	m := mirror.Mirror{Dir: t.TempDir(), Keep: func(name string) bool { return name == "cache" }}
	files := map[string]mirror.File{"a": mirror.WithContent([]byte("one"), 0o644)}
	sync := func() fs.FileInfo {
		if err := m.Sync(t.Context(), files); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(filepath.Join(m.Dir, "a"))
		if err != nil {
			t.Fatal(err)
		}
		return info
	}
	first := sync()
	m.Index = mirror.ParseIndex(append(m.Index.Bytes(), "cut\x00short"...))
	if err := os.Mkdir(filepath.Join(m.Dir, "cache"), 0o755); err != nil {
		t.Fatal(err)
	}
	if !sync().ModTime().Equal(first.ModTime()) {
		t.Error("an unchanged file was written again")
	}
	if _, err := os.Stat(filepath.Join(m.Dir, "cache")); err != nil {
		t.Error(err)
	}
}
