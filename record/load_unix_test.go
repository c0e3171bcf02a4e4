//go:build unix

package record_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

func TestLoad_ListsWhatItMayNotRead(t *testing.T) {
	outside := project(t, files{"PLAN.md": "# Secret"})
	root := project(t, files{layout.CardFile("file") + ".keep": "", ".env": "KEY=secret\n"})
	for name, target := range map[string]string{
		layout.CardFile("file"):        outside.Abs("PLAN.md"),
		layout.SectionsDir + "/folder": outside.Dir,
		layout.CoreFile:                "../.env",
	} {
		must(t, os.Symlink(target, root.Abs(name)))
	}
	must(t, syscall.Mkfifo(root.Abs(layout.RegistryFile), 0o666))

	tree, err := record.Load(t.Context(), root)
	must(t, err)
	equal(t, string(tree.Core), "")
	wantProblem(t, tree.Card("file").Problems, 0, "out of the project")
	wantProblem(t, tree.Registry.Problems, 0, "not a regular file")
	if tree.File(layout.SectionsDir+"/folder").Irregular == nil {
		t.Error("a linked folder went unnoticed")
	}
}

func TestFingerprint_ChangesWithAHugeFileAndWithALinksTarget(t *testing.T) {
	seen := make(map[string]bool)
	for _, word := range []string{"a", "b"} {
		root := project(t, files{"huge": strings.Repeat("x", store.MaxTextBytes) + word})
		must(t, os.Symlink(word, root.Abs("link")))
		seen[root.Fingerprint("huge")], seen[root.Fingerprint("link")] = true, true
	}
	equal(t, len(seen), 4)
}
