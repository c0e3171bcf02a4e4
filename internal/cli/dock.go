package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/setup"
)

func (a *app) dockVerb() *cobra.Command {
	dock := &cobra.Command{
		Use: "dock", Args: cobra.ArbitraryArgs, RunE: helpOrUnknown,
		Short: "Choose the capabilities that agents have here",
		Long: "A capability is a skill that every wired host gets. " +
			"Its description is always loaded; its instructions, only when used.",
		Example: "  coldstart dock list\n  coldstart dock add coldstart-decide",
	}
	dock.AddCommand(a.dockListVerb(), a.dockAddVerb(), a.dockRemoveVerb())
	for _, verb := range dock.Commands() {
		a.formatFlag(verb)
	}
	return dock
}

type dockList struct {
	Capabilities []setup.Capability `json:"capabilities"`
}

func (a *app) dockListVerb() *cobra.Command {
	return &cobra.Command{
		Use: "list", Args: arguments(0, 0),
		Short:   "List what is docked, and what else the library has",
		Example: "  coldstart dock list",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, _ []string) error {
			capabilities, err := setup.DockList(ctx, root)
			if err != nil {
				return err
			}
			return show(a, dockList{capabilities}, func(p page, list dockList) {
				printCapabilities(p, "", list.Capabilities)
			})
		}),
	}
}

func (a *app) dockAddVerb() *cobra.Command {
	return &cobra.Command{
		Use: "add NAME|PATH", Args: arguments(1, 1),
		Short: "Dock a capability of the library, or your own",
		Long: "Copies a library entry, or a folder that holds a SKILL.md, into the dock, " +
			"and gives it to the wired hosts.\n" +
			"Hidden files, and files that git ignores, are not copied.\n" +
			"It refuses one that hosts would reject, or that would go over the budget.",
		Example: "  coldstart dock add coldstart-decide\n  coldstart dock add ../skills/release",
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, entry := range library.Capabilities() {
				names = append(names, entry.Name)
			}
			return names, cobra.ShellCompDirectiveDefault
		},
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			result, err := setup.DockAdd(ctx, root, args[0])
			return showRewired(a, result, result.Rewired, err, func(p page, result setup.Docked) {
				for _, name := range result.Ignored {
					p.say("Left out ", name, ", since git ignores it.")
				}
				p.say(result.Name, " is docked.")
			})
		}),
	}
}

func (a *app) dockRemoveVerb() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Args: arguments(1, 1),
		Short: "Undock a capability",
		Long: "Takes it from the dock and the hosts. " +
			"One that you wrote or edited is moved to .coldstart/undocked/.",
		Example:           "  coldstart dock remove go",
		ValidArgsFunction: a.completeSlugs(layout.DockDir),
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			result, err := setup.DockRemove(ctx, root, args[0])
			return showRewired(a, result, result.Rewired, err, func(p page, result setup.Docked) {
				if p.say(result.Name, " is undocked."); result.Kept != "" {
					p.say("Its files are now in ", result.Kept, "; delete them if you no longer want them.")
				}
			})
		}),
	}
}

func printCapabilities(p page, indent string, capabilities []setup.Capability) {
	var rows [][]string
	for _, c := range capabilities {
		state := "docked"
		switch {
		case !c.Docked:
			state = "available"
		case c.Faulty:
			state = "faulty"
		}
		rows = append(rows, []string{c.Name, state, string(c.Origin), term.Truncate(term.Clean(c.Description), 72)})
	}
	printColumns(p, indent, rows)
}

// printColumns aligns rows of users' text.
func printColumns(p page, indent string, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], term.Width(term.Clean(cell)))
		}
	}
	for _, row := range rows {
		fmt.Fprint(p, indent)
		for i, cell := range row[:len(row)-1] {
			fmt.Fprint(p, term.Pad(term.Clean(cell), widths[i]+2))
		}
		fmt.Fprintln(p, term.Clean(row[len(row)-1]))
	}
}
