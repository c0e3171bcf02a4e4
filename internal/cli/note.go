package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) noteVerb() *cobra.Command {
	var paths []string
	verb := &cobra.Command{
		Use: "note TEXT", Args: arguments(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		Short: "File what was learned, such as a trap or a failed approach",
		Long: "Files a note, dated today. It joins the reading list of the active section's sessions, and of any\n" +
			"session that reads or changes its paths. To retire a note, delete its file.",
		Example: "  coldstart note \"Redis drops keys under load; keep the buckets in memory\" --path 'server/**'",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			noted, err := session.Note(ctx, root, args[0], paths)
			if err != nil {
				return err
			}
			return show(a, noted, printNoted)
		}),
	}
	verb.Flags().StringArrayVar(&paths, "path", nil, "a path or `GLOB` that it is about (repeatable)")
	a.formatFlag(verb)
	return verb
}

func printNoted(p page, noted session.Noted) {
	if p.field("Wrote", noted.File); noted.Section == "" && len(noted.Paths) == 0 {
		p.say("It has no section and no --path, so only `coldstart search` will bring it up.")
	}
}
