package session

import (
	"context"
	"strings"

	"github.com/coldstart/coldstart/record"
)

// takenElsewhere returns, by section, the other worktrees that are at work on it.
func takenElsewhere(ctx context.Context, tree *record.Tree) (map[string][]string, error) {
	dirs, err := tree.Root.OtherCheckouts(ctx)
	if err != nil {
		return nil, err
	}
	taken := make(map[string][]string)
	for _, dir := range dirs {
		other, err := record.Open(dir)
		if err != nil {
			return taken, err
		}
		if slug := workedOn(other, tree); slug != "" {
			taken[slug] = append(taken[slug], dir)
		}
		_ = other.Close() // read only
	}
	return taken, nil
}

// workedOn returns the section that another checkout has started, or has paused
// or partly closed without that having been merged here. Its pointer alone says
// nothing: every worktree inherits one.
func workedOn(other *record.Root, here *record.Tree) string {
	if started := other.Checkout().Section; started != "" {
		return started
	}
	pointer, err := other.Pointer()
	if err != nil || !strings.HasPrefix(pointer.LastClose, record.ClosesDir(pointer.Section)+"/") || here.File(pointer.LastClose) != nil {
		return ""
	}
	return pointer.Section
}
