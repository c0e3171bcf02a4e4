package importer

import (
	"context"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
)

// Preview returns the record as an import would leave it.
func Preview(ctx context.Context, root *store.Root, kind string) (*record.Tree, error) {
	w, err := run(ctx, root, Options{Kind: kind, DryRun: true, Now: time.Unix(1_800_000_000, 0)})
	if err != nil {
		return nil, err
	}
	w.tree.Apply(w.changes[len(w.changes)-len(w.report.Maps):]...)
	return w.tree, nil
}
