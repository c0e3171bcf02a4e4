package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) startVerb() *cobra.Command {
	var options session.StartOptions
	verb := &cobra.Command{
		Use: "start [SECTION]", Aliases: []string{"go"}, Args: arguments(0, 1),
		Short: "Take up the planned work, and say what it is",
		Long: "Declares a build, then announces the goal, the next step and what to read. A session's first start\n" +
			"saves the baseline against which its close is judged. With SECTION it first pauses the active work,\n" +
			"and takes up that section's last handoff.",
		Example:           "  coldstart start\n  coldstart start rate-limit\n  coldstart start --ready",
		ValidArgsFunction: a.completeSlugs(layout.SectionsDir),
		RunE: a.onOptionalRoot(func(ctx context.Context, root *store.Root, slug string) (session.Announcement, error) {
			options.Section = slug
			return session.Start(ctx, root, options)
		}),
	}
	verb.Flags().BoolVar(&options.Ready, "ready", false,
		"claim the first section that is ready, and that no other worktree has")
	textFlag(verb, &options.From, "from", "the work is under way: count all that changed since the branch left `REF`")
	a.formatFlag(verb)
	return verb
}

func (a *app) lookVerb() *cobra.Command {
	verb := &cobra.Command{
		Use: "look", Args: arguments(0, 0),
		Short:   "Say where work stands, and change nothing",
		Long:    "Makes the same announcement as start, and writes nothing at all.",
		Example: "  coldstart look\n  coldstart look --format json",
		RunE: a.onOptionalRoot(func(ctx context.Context, root *store.Root, _ string) (session.Announcement, error) {
			return session.Look(ctx, root)
		}),
	}
	a.formatFlag(verb)
	return verb
}

// onOptionalRoot is onRoot for the two verbs that have something to say without a
// root. They run no commands, so they skip the cost of catching signals.
func (a *app) onOptionalRoot(
	announce func(context.Context, *store.Root, string) (session.Announcement, error),
) func(*cobra.Command, []string) error {
	return func(verb *cobra.Command, args []string) error {
		root, err := a.openRoot()
		if errors.Is(err, store.ErrNoRoot) && len(args) == 0 {
			return show(a, session.Nowhere(), printAnnouncement)
		} else if err != nil {
			return err
		}
		defer root.Close() //nolint:errcheck // a folder's handle
		announcement, err := announce(verb.Context(), root, argument(args))
		if err != nil {
			return err
		}
		if announcement.Paused != "" {
			a.page(a.Stderr).field("Saved the earlier handoff in", announcement.Paused)
		}
		return show(a, announcement, printAnnouncement)
	}
}

func printAnnouncement(p page, announcement session.Announcement) {
	for i, line := range announcement.Lines(p.spell) {
		label, text, _ := strings.Cut(term.Clean(line), " ")
		switch {
		case announcement.State != session.Resumable:
		case i < 3:
			label = p.Cyan(label)
		default:
			label = p.Yellow(label)
		}
		fmt.Fprintln(p, label, text)
	}
}
