package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

type classList struct {
	Classes []classEntry `json:"classes"`
}

type classEntry struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Scope   string `json:"scope"` // "both" or "harness"
	Doc     string `json:"doc"`
}

func (a *app) classesVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "classes [NAME]",
		Short: "List the classes of verification, or explain one",
		Long: "Lists the roster in order, with the project's own classes if there is a root here. " +
			"It runs none of them.",
		Example:           "  coldstart classes\n  coldstart classes map-drift",
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeClasses,
		RunE: func(_ *cobra.Command, args []string) error {
			classes, err := a.classes()
			if err != nil {
				return err
			}
			var list classList
			var names []string
			for _, class := range classes {
				if names = append(names, class.Name); len(args) == 0 || args[0] == class.Name {
					list.Classes = append(list.Classes, newClassEntry(class))
				}
			}
			switch {
			case len(args) == 0:
				return show(a, list, listClasses)
			case slices.Contains(names, args[0]):
				return show(a, list, explainClass)
			}
			return checks.UnknownClass(args[0], names)
		},
	}
	a.formatFlag(verb)
	return verb
}

// classes returns the project's roster or, away from any project, the built-in one.
func (a *app) classes() ([]projections.Class, error) {
	root, err := a.openRoot()
	if errors.Is(err, store.ErrNoRoot) && a.rootDir == "" {
		return checks.Describe(classes.Roster(a.config)), nil
	} else if err != nil {
		return nil, err
	}
	return checks.Describe(classes.Roster(a.config)), root.Close()
}

func newClassEntry(class projections.Class) classEntry {
	entry := classEntry{Name: class.Name, Summary: class.Summary, Scope: "both", Doc: class.Doc}
	if class.HarnessOnly {
		entry.Scope = "harness"
	}
	return entry
}

func (c classEntry) headline(p page) string {
	if c.Scope == "harness" {
		return term.Clean(c.Summary) + p.Dim(" (harness root only)")
	}
	return term.Clean(c.Summary)
}

func listClasses(p page, list classList) {
	width := 0
	for _, class := range list.Classes {
		width = max(width, term.Width(term.Clean(class.Name)))
	}
	for _, class := range list.Classes {
		fmt.Fprintf(p, "%s  %s\n", p.Bold(term.Pad(term.Clean(class.Name), width)), class.headline(p))
	}
}

func explainClass(p page, list classList) {
	class := list.Classes[0]
	fmt.Fprintf(p, "%s: %s\n\n", p.Bold(term.Clean(class.Name)), class.headline(p))
	p.PrintBlock(p, "", class.Doc)
	fmt.Fprintln(p)
	p.say("To run it alone: `coldstart verify --only ", phrase.ShellWord(class.Name), "`")
}

// completeClasses completes a class's name, also after a comma.
func (a *app) completeClasses(
	_ *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	classes, _ := a.classes() // a shell has nowhere to show an error
	listed := typed[:strings.LastIndexByte(typed, ',')+1]
	var names []cobra.Completion
	for _, class := range classes {
		if len(args) == 0 && strings.HasPrefix(listed+class.Name, typed) && safeToOffer(class.Name) {
			name := listed + class.Name
			if listed == "" { // bash cannot complete a list that comes with descriptions
				name = cobra.CompletionWithDesc(name, term.Clean(class.Summary))
			}
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
