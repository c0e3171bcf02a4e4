package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/setup"
)

func (a *app) uninstallVerb() *cobra.Command {
	var dryRun bool
	verb := &cobra.Command{
		Use: "uninstall", Args: arguments(0, 0),
		Short: "Unwire every agent host, and keep the record",
		Long: "Takes Coldstart's block, capabilities and hooks out of the hosts' files, which get their original\n" +
			"bytes back, and empties the list of hosts in the config. It works from any clone.",
		Example: "  coldstart uninstall --dry-run\n  coldstart uninstall",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, _ []string) error {
			result, err := setup.Uninstall(ctx, root, dryRun)
			return showRewired(a, result, result, err, printUninstalled)
		}),
	}
	verb.Flags().BoolVar(&dryRun, "dry-run", false, "name the files, and change none")
	a.formatFlag(verb)
	return verb
}

func printUninstalled(p page, result setup.Rewired) {
	switch {
	case len(result.Written)+len(result.Removed) == 0:
		p.say("No host is wired, so there is nothing to remove.")
	case result.DryRun:
		p.say("Nothing was changed.")
	default:
		p.say("No host is wired now. The record in ", layout.Dir, "/ is kept.")
	}
}
