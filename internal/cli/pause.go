package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) pauseVerb() *cobra.Command {
	var options session.PauseOptions
	verb := &cobra.Command{
		Use: "pause [SECTION]", Args: arguments(0, 1), ValidArgsFunction: a.completeSlugs(layout.SectionsDir),
		Short: "Save progress without marking the session done",
		Long: "Saves where the work stands for the next session, in any checkout, and sets the mode to idle. " +
			"It runs no checks.",
		Example: "  coldstart pause --next \"Return Retry-After with the 429\" --read server/limit.go\n" +
			"  coldstart pause --blocker \"Staging is down\"",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			options.Section = argument(args)
			paused, err := session.Pause(ctx, root, options)
			if err != nil {
				return err
			}
			return show(a, paused, printPaused)
		}),
	}
	textFlag(verb, &options.Next, "next", "the next action, as `TEXT` for someone with no memory of today")
	verb.Flags().StringArrayVar(&options.Blockers, "blocker", nil,
		"add the `TEXT` of something that blocks the work (repeatable)")
	verb.Flags().StringArrayVar(&options.Reading, "read", nil,
		"a `PATH` to read first; these replace the list (repeatable)")
	verb.Flags().BoolVar(&options.Unblock, "unblock", false, "clear the blockers")
	a.formatFlag(verb)
	return verb
}

func printPaused(p page, paused session.Paused) {
	if paused.Section == "" {
		p.say("Paused, with no active section.")
	} else {
		number := max(paused.Session, 1)
		p.field("Paused", fmt.Sprintf("session %d of %s; nothing was marked done.", number, paused.Section))
	}
	for _, line := range [][2]string{
		{"Next:", paused.Next},
		{"Read:", strings.Join(paused.Reading, ", ")},
		{"Blocked:", strings.Join(paused.Blockers, "; ")},
	} {
		if line[1] != "" {
			p.field(line[0], line[1])
		}
	}
	if paused.NotStarted {
		p.say("It was never started, so no work was handed over. If some is done, run `coldstart start ",
			phrase.ShellWord(paused.Section), " --from REF`, with the commit before it, and pause again.")
	}
}
