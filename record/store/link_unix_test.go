//go:build unix

package store_test

import (
	"os"
	"path"
	"testing"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/store"
)

func linked(t *testing.T, name, target string) *store.Root {
	t.Helper()
	root := recordtest.Project(t, recordtest.Files{
		".env": "KEY=secret\n", ".git/notes.md": "secret\n", "docs/a.md": "# Ours\n", "data.json": "[]\n",
	})
	recordtest.Must(t, os.MkdirAll(root.Abs(path.Dir(name)), 0o777))
	recordtest.Must(t, os.Symlink(target, root.Abs(name)))
	return root
}

func TestRead_FollowsALinkOnlyToItsOwnKindOfFile(t *testing.T) {
	for target, cause := range map[string]string{
		"../.env": "another kind of file", "../.git/notes.md": "git's own folder",
	} {
		root := linked(t, layout.CoreFile, target)
		_, err := root.Read(layout.CoreFile)
		recordtest.WantProblem(t, err, 0, cause)
	}
	text, err := linked(t, layout.CoreFile, "../docs/a.md").Read(layout.CoreFile)
	recordtest.Must(t, err)
	recordtest.Equal(t, string(text), "# Ours\n")
}

func TestWrite_ReplacesNoOtherFileThroughALink(t *testing.T) {
	const state = layout.LocalDir + "/data.json"
	for _, c := range []struct{ link, target, written string }{
		{layout.RootMap, "../docs/a.md", layout.RootMap},
		{state, "../../data.json", state},
		{layout.LocalDir, "..", state},
	} {
		root := linked(t, c.link, c.target)
		err := root.Update(t.Context(), func(w store.Writer) error { return w.Write(c.written, []byte("x")) })
		recordtest.WantProblem(t, err, 0, "would overwrite")
		for name, want := range (recordtest.Files{"docs/a.md": "# Ours\n", "data.json": "[]\n", ".gitignore": ""}) {
			got, _ := root.Read(name)
			recordtest.Equal(t, string(got), want)
		}
	}
}
