package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) decideVerb() *cobra.Command {
	var options session.DecideOptions
	verb := &cobra.Command{
		Use: "decide TITLE", Args: arguments(1, 1),
		Short: "File a decision that later work must respect",
		Long: "Files a decision, dated today. It joins the reading list of each later session whose Changes overlap " +
			"its paths.",
		Example: "  coldstart decide \"Limits are per tenant\" --why \"Offices share an address\" --path 'server/**'",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			options.Title = args[0]
			decided, err := session.Decide(ctx, root, options)
			if err != nil {
				return err
			}
			return show(a, decided, func(p page, decided session.Decided) { p.field("Wrote", decided.File) })
		}),
	}
	textFlag(verb, &options.Why, "why", "the reason, as `TEXT`")
	verb.Flags().StringArrayVar(&options.Paths, "path", nil, "a path or `GLOB` that it binds (repeatable)")
	verb.Flags().StringSliceVar(&options.Supersedes, "supersedes", nil,
		"the `SLUG` of a decision that it replaces (repeatable)")
	completeFlag(verb, "supersedes", a.completeSlugs(layout.DecisionsDir))
	a.formatFlag(verb)
	return verb
}
