package projections_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// openRoot returns a temporary root that holds the layers over a bare record.
func openRoot(tb testing.TB, layers ...hermetic.Files) *store.Root {
	tb.Helper()
	bare := hermetic.Files{layout.ConfigFile: "format: 1\n", layout.PointerFile: record.FreshPointer}
	folder, err := hermetic.New(append([]hermetic.Files{bare}, layers...)...)
	if err != nil {
		tb.Fatal(err)
	}
	root, err := store.Open(folder.Dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _, _ = root.Close(), folder.Close() })
	return root
}

func loadTree(tb testing.TB, layers ...hermetic.Files) *record.Tree {
	tb.Helper()
	tree, err := record.Load(tb.Context(), openRoot(tb, layers...))
	if err != nil {
		tb.Fatal(err)
	}
	return tree
}

func asFiles(files []projections.File) hermetic.Files {
	texts := hermetic.Files{}
	for _, file := range files {
		texts[file.Path] = string(file.Content)
	}
	return texts
}

func mapsOf(tb testing.TB, layers ...hermetic.Files) hermetic.Files {
	tb.Helper()
	return asFiles(projections.Maps(loadTree(tb, layers...)))
}

// readyCard returns a card with one session that can be built.
func readyCard(title string, needs ...string) string {
	return fmt.Sprintf("---\nneeds: [%s]\n---\n# %s\n\n## Session 1: Do it\n\nGoal: It works.\n\n### Steps\n\n"+
		"- [ ] Write it\n\n### Checks\n\n- `true`\n",
		strings.Join(needs, ", "), title)
}
