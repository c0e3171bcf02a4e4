package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/setup"
)

func (a *app) initVerb() *cobra.Command {
	var options setup.InitOptions
	var typed []string
	verb := &cobra.Command{
		Use: "init", Args: arguments(0, 0),
		Short: "Give this project a record, and wire its agent hosts",
		Long: "Makes .coldstart/ here, unless a folder above has one, and gives each host the core, capabilities\n" +
			"and hooks. Without --hosts it wires the hosts whose folders or instruction files the project has.\n" +
			"Run again, it restores what is missing and overwrites nothing authored; --hosts then replaces the\n" +
			"list of hosts.",
		Example: "  coldstart init\n  coldstart init --hosts claude,codex\n  coldstart init --hosts none --dry-run",
		RunE: func(verb *cobra.Command, _ []string) (err error) {
			if typed != nil {
				if options.Hosts, err = hosts.Select(strings.Split(strings.Join(typed, ","), ",")); err != nil {
					return fmt.Errorf("--hosts: %w", err)
				}
			}
			root, err := a.openRoot()
			if errors.Is(err, store.ErrNoRoot) {
				root, err = store.Open(cmp.Or(a.rootDir, "."))
			}
			if err != nil {
				return err
			}
			defer root.Close() //nolint:errcheck // a folder's handle
			root.Notify = a.notify
			result, err := session.Init(verb.Context(), root, options)
			slices.Sort(result.Written)
			return showRewired(a, result, result.Rewired, err, printInitialized)
		},
	}
	verb.Flags().StringArrayVar(&typed, "hosts", nil,
		"wire these `HOSTS`, with commas between them: "+strings.Join(hosts.Names(), ", ")+", or none")
	choices := append(hosts.Names(), "none")
	completeFlag(verb, "hosts", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	verb.Flags().BoolVar(&options.Upgrade, "upgrade", false,
		"move to the present format, and refresh the skills and rules that you have not edited")
	verb.Flags().BoolVar(&options.DryRun, "dry-run", false, "name the files, and write none")
	a.formatFlag(verb)
	return verb
}

// showRewired names the files that changed even when others could not, and adds
// the verb's closing words only if all went well.
func showRewired[T any](a *app, result T, files setup.Rewired, err error, closing func(page, T)) error {
	if err != nil {
		printRewired(a.page(a.out), files)
		a.exit = failAfter(a, result, err)
		return nil
	}
	return show(a, result, func(p page, result T) {
		printRewired(p, files)
		closing(p, result)
	})
}

func printRewired(p page, files setup.Rewired) {
	if files.DryRun {
		for _, name := range files.Written {
			p.field("would write ", name)
		}
		for _, name := range files.Removed {
			p.field("would remove", name)
		}
	} else {
		printChanges(p, setup.Regenerated{Written: files.Written, Removed: files.Removed})
	}
	// It may have come with a clone, and OpenCode asks nothing before it runs a plugin.
	if files.Command != "" {
		p.field("The hooks run this command from "+layout.ConfigFile+":", files.Command)
	}
}

func printInitialized(p page, result setup.Initialized) {
	for _, name := range result.Undocked {
		p.say("The capability ", name, " is not docked, because the project has its own skill or command of that name.")
	}
	switch {
	case len(result.Written)+len(result.Removed)+len(result.Untracked) == 0:
		p.say("Coldstart is already set up in ", result.Root, ".")
	case result.DryRun:
		p.say("Nothing was written in ", result.Root, ".")
		return
	default:
		p.say()
		p.say("Coldstart is set up in ", result.Root, ". Nothing was committed.")
	}
	if len(result.Hosts) == 0 {
		p.say("No agent host is wired. To wire one, run `coldstart init --hosts claude`.")
	} else {
		p.say("Wired: ", phrase.List(result.Hosts, len(result.Hosts)), ".")
	}
	for _, host := range hosts.All() {
		if host.Trust != "" && slices.Contains(result.Written, host.HookFile) {
			p.say("  For the hooks to run in ", host.Name, ", ", host.Trust, ".")
		}
	}
	if len(result.Untracked) > 0 {
		p.say("Git no longer tracks ", phrase.List(result.Untracked, len(result.Untracked)), ".")
	}
	if result.Upgraded {
		p.say("The record is upgraded. Commit it with `git add -A`.")
	} else if result.Outdated {
		p.say("The record has an earlier format, in which branches conflict. Run `coldstart init --upgrade`.")
	}
	if result.Created {
		p.say("Next, plan some work: `coldstart plan \"Title\"`.")
	}
}
