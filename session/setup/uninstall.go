package setup

import (
	"context"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/proof/trial"
)

// Uninstall takes Coldstart out of every host's files, and deletes the copy in which
// checks were proved. It keeps the record. The result is good even with an error.
func Uninstall(ctx context.Context, root *store.Root, dryRun bool) (Rewired, error) {
	result := newRewired(dryRun)
	err := change(ctx, root, dryRun, func(w *store.Writer) error {
		config, err := record.ReadConfig(root)
		if err != nil {
			return err
		}
		noteUnedited(ctx, w)
		if err := result.setHosts(w, config.Hosts); err != nil {
			return err
		}
		// With no hosts nothing of the record is read, so a broken one is no obstacle.
		return result.rewire(w, &record.Tree{Root: root, Config: config})
	})
	if top, inGit := root.GitTop(); err == nil && inGit && !dryRun {
		err = trial.RemoveCopies(ctx, top)
	}
	return result, err
}
