package session

import (
	"context"

	"github.com/coldstart/coldstart/record"
)

// Uninstall takes Coldstart out of every host's files, and keeps the record.
// The result is good even with an error.
func Uninstall(ctx context.Context, root *record.Root, dryRun bool) (Rewired, error) {
	result := newRewired(dryRun)
	err := change(ctx, root, dryRun, func(w *record.Writer) error {
		config, err := root.Config()
		if err != nil {
			return err
		}
		if err := result.setHosts(w, config.Hosts); err != nil {
			return err
		}
		// With no hosts nothing of the record is read, so a broken one is no obstacle.
		return result.rewire(w, &record.Tree{Root: root, Config: config})
	})
	return result, err
}
