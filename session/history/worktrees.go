package history

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// TakenElsewhere returns, by section, the other worktrees that have started it or
// hold work on it that is not merged here. Their pointers say nothing: every
// worktree inherits one.
func TakenElsewhere(ctx context.Context, tree *record.Tree) (map[string][]string, error) {
	dirs := tree.Root.OtherCheckouts()
	taken := make(map[string][]string)
	for _, dir := range dirs {
		other, err := store.Open(dir)
		if err != nil {
			return taken, err
		}
		top, _ := other.GitTop()
		started := record.ReadCheckout(other).Section
		for _, card := range tree.Cards {
			if card.Slug == started || !card.Finished() && hasUnmergedClose(other, tree, card.Slug) {
				taken[card.Slug] = append(taken[card.Slug], top)
			}
		}
		_ = other.Close() // read only
	}
	return taken, nil
}

func hasUnmergedClose(other *store.Root, here *record.Tree, slug string) bool {
	entries, _ := other.List(layout.ClosesDir(slug)) // most sections have no such folder
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return path.Ext(entry.Name()) == ".json" && here.File(layout.ClosesDir(slug)+"/"+entry.Name()) == nil
	})
}
