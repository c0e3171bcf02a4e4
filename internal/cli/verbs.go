package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/phrase"
)

func init() { cobra.EnableCommandSorting = false }

// A declaration makes a verb when it is needed.
type declaration struct {
	group, name string
	make        func() *cobra.Command
}

// verbs are in the order of the help.
func (a *app) verbs() []declaration {
	return []declaration{
		{"Work", "plan", a.planVerb},
		{"Work", "start", a.startVerb},
		{"Work", "note", a.noteVerb},
		{"Work", "decide", a.decideVerb},
		{"Work", "pause", a.pauseVerb},
		{"Work", "close", a.closeVerb},
		{"Work", "run", a.runVerb},
		{"See", "look", a.lookVerb},
		{"See", "board", a.boardVerb},
		{"See", "show", a.showVerb},
		{"See", "search", a.searchVerb},
		{"See", "inventory", a.inventoryVerb},
		{"Verify", "verify", a.verifyVerb},
		{"Verify", "verifystrict", a.verifyStrictVerb},
		{"Verify", "audit", a.auditVerb},
		{"Verify", "classes", a.classesVerb},
		{"Verify", "regenerate", a.regenerateVerb},
		{"Set up", "init", a.initVerb},
		{"Set up", "dock", a.dockVerb},
		{"Set up", "import", a.importVerb},
		{"Set up", "hook", a.hookVerb},
		{"Set up", "uninstall", a.uninstallVerb},
	}
}

// addVerbs declares the verb that the arguments begin with or, if they begin with none, all.
// To declare the others would add a fifteenth to the time of every hook.
func (a *app) addVerbs(top *cobra.Command) {
	verbs := a.verbs()
	if i := slices.IndexFunc(verbs, func(verb declaration) bool { return verb.name == argument(a.Args) }); i >= 0 {
		top.AddCommand(verbs[i].make())
		return
	}
	for _, declared := range verbs {
		if !top.ContainsGroup(declared.group) {
			top.AddGroup(&cobra.Group{ID: declared.group, Title: declared.group + ":"})
		}
		verb := declared.make()
		verb.GroupID = declared.group
		top.AddCommand(verb)
	}
	top.SetHelpCommandGroupID("Set up")
	top.SetCompletionCommandGroupID("Set up")
}

// everyVerb returns the whole command line, to be described and never run.
func (a *app) everyVerb() *cobra.Command {
	if a.described == nil {
		a.described = new(app).topCommand()
		a.described.InitDefaultCompletionCmd()
	}
	return a.described
}

// mageTargets are the verbs that magefiles/targets wraps, each under its own name.
var mageTargets = []string{
	"init", "start", "look", "inventory", "show", "plan", "note", "pause", "close", "run",
	"verify", "verifystrict", "audit", "regenerate",
}

// helpOrUnknown is the body of a command that only holds others.
func helpOrUnknown(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return parent.Help()
	}
	var names []string
	for _, verb := range parent.Commands() {
		names = append(names, verb.Name())
	}
	if closest := phrase.Closest(args[0], names); closest != "" {
		return fmt.Errorf("there is no verb %s; did you mean `%s %s`?",
			phrase.Quote(args[0]), parent.CommandPath(), closest)
	}
	return fmt.Errorf("there is no verb %s; see `%s --help`", phrase.Quote(args[0]), parent.CommandPath())
}

// arguments accepts from least to most arguments, and otherwise shows the usage.
func arguments(least, most int) cobra.PositionalArgs {
	return func(verb *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; the usage is `%s`", verb.UseLine())
		case len(args) > most:
			return fmt.Errorf("%s is one argument too many (quote text that has spaces); the usage is `%s`",
				phrase.Quote(args[most]), verb.UseLine())
		case slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }):
			return fmt.Errorf("an argument is blank; the usage is `%s`", verb.UseLine())
		}
		return nil
	}
}

// argument returns the optional first argument.
func argument(args []string) string { return strings.Join(args[:min(len(args), 1)], "") }

// catalogue declares the verbs to the floors below.
func (a *app) catalogue() projections.Catalogue {
	top := a.everyVerb()
	return projections.Catalogue{Verbs: describeVerbs(top), Flags: describeFlags(top.PersistentFlags())}
}

func describeVerbs(parent *cobra.Command) []projections.Verb {
	var verbs []projections.Verb
	for _, command := range parent.Commands() {
		if command.Hidden || command.Name() == "help" {
			continue
		}
		verb := projections.Verb{
			Name: command.Name(), Aliases: command.Aliases, Usage: parent.CommandPath() + " " + command.Use,
			Summary: command.Short, Description: command.Long,
			Example: strings.ReplaceAll(strings.TrimSpace(command.Example), "\n  ", "\n"),
			Flags:   describeFlags(command.LocalFlags()), Subcommands: describeVerbs(command),
		}
		if parent.Name() == "completion" {
			verb.Description = "" // cobra's own, which is not Markdown
		}
		if !parent.HasParent() && slices.Contains(mageTargets, verb.Name) {
			verb.Mage = verb.Name
		}
		verbs = append(verbs, verb)
	}
	return verbs
}

func describeFlags(flags *pflag.FlagSet) []projections.Flag {
	var described []projections.Flag
	flags.VisitAll(func(flag *pflag.Flag) {
		if value, usage := pflag.UnquoteUsage(flag); flag.Name != "help" && !flag.Hidden {
			described = append(described, projections.Flag{
				Name: flag.Name, Shorthand: flag.Shorthand, Value: value, Usage: usage,
			})
		}
	})
	return described
}
