package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/story"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	report "github.com/coldstart/coldstart/session/show"
)

func (a *app) showVerb() *cobra.Command {
	var query report.Query
	verb := &cobra.Command{
		Use: "show [SECTION]", Args: arguments(0, 1), ValidArgsFunction: a.completeSlugs(layout.SectionsDir),
		Short: "Tell what happened, exceptions first",
		Long: "Gives each session's goal, verdict, checks, changed files and tests, exceptions and handoffs, with\n" +
			"its notes and decisions. With no arguments, it gives the latest ten sessions. It runs nothing.",
		Example: "  coldstart show\n  coldstart show rate-limit\n  coldstart show --since main --format markdown",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			query.Section = argument(args)
			told, err := report.Read(ctx, root, query)
			if err != nil {
				return err
			}
			for i, fault := range told.Faults {
				told.Faults[i].Fix = a.spell(fault.Fix)
			}
			return show(a, told, func(p page, told report.Report) {
				outline := story.Tell(told, query, a.spell)
				if a.format == "markdown" {
					outline.WriteMarkdown(p)
				} else {
					outline.WriteText(p, p.Style)
				}
			})
		}),
	}
	textFlag(verb, &query.Since, "since", "only what was recorded since this branch parted from `REF`")
	a.formatFlag(verb, "text", "json", "markdown")
	return verb
}
