package session

import (
	"cmp"
	"context"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/setup"
)

// Init is setup.Init, but an upgrade first pauses a build that is under way,
// so that the host files which it rewrites are not taken for that session's work.
func Init(ctx context.Context, root *store.Root, options setup.InitOptions) (setup.Initialized, error) {
	here, err := pointer.Locate(ctx, root)
	if !options.Upgrade || options.DryRun || err != nil || here.Mode != record.Build || here.Session == nil {
		return setup.Init(ctx, root, options)
	}
	subject := subjectAt(here)
	if subject.Config, err = record.ReadConfig(root); err != nil || !proof.Started(subject) {
		return setup.Init(ctx, root, options)
	}
	err = root.Update(ctx, func(store.Writer) error { return proof.NewPause(ctx, subject).Save(subject, false) })
	if err != nil {
		return setup.Initialized{}, err
	}
	result, err := setup.Init(ctx, root, options)
	return result, cmp.Or(err, root.Update(ctx, func(store.Writer) error {
		_, err := proof.Begin(ctx, subject, "")
		return err
	}))
}
