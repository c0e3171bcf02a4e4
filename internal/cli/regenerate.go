package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/setup"
)

func (a *app) regenerateVerb() *cobra.Command {
	verb := &cobra.Command{
		Use: "regenerate", Args: arguments(0, 0),
		Short: "Bring the generated files up to date",
		Long: "Rewrites the maps, host files and projections that differ, removes those whose source is gone, and\n" +
			"names each. After a git merge, it also resolves conflicts in the maps and the pointer, where those\n" +
			"are committed. If text that you typed into one is replaced, it says where a copy is kept.",
		Example: "  coldstart regenerate",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, _ []string) error {
			regenerated, err := setup.Regenerate(ctx, root, a.catalogue())
			if err == nil {
				return show(a, regenerated, printRegenerated)
			}
			printChanges(a.page(a.out), regenerated)
			a.exit = failAfter(a, regenerated, err)
			return nil
		}),
	}
	a.formatFlag(verb)
	return verb
}

func printRegenerated(p page, regenerated setup.Regenerated) {
	if printChanges(p, regenerated); len(regenerated.Written)+len(regenerated.Removed) == 0 {
		p.say("Every generated file is up to date.")
	}
}

func printChanges(p page, regenerated setup.Regenerated) {
	for _, name := range regenerated.Written {
		p.field("wrote  ", name)
	}
	for _, name := range regenerated.Removed {
		p.field("removed", name)
	}
	if regenerated.Merged {
		p.say("The pointer's conflict is resolved: the records say where work stands, and both sides' text is kept. ",
			"Stage it with git add.")
	}
}

// notify writes to standard error, so that it is seen whatever the verb and the format.
func (a *app) notify(message string) { fmt.Fprintln(a.Stderr, "coldstart:", term.Clean(message)) }
