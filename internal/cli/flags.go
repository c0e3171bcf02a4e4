package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

// once is a flag that takes one value. Given twice it is an error, where a plain
// flag would silently drop the first; so is a blank, which would read as absent.
type once struct {
	value   *string
	allowed []string // nil allows any
	set     bool
}

func (o *once) Type() string   { return "string" }
func (o *once) String() string { return *o.value }

func (o *once) Set(value string) error {
	if o.allowed != nil {
		value = strings.ToLower(value)
	}
	switch {
	case o.set && value != *o.value:
		return errors.New("it takes one value, and was given two")
	case strings.TrimSpace(value) == "":
		return errors.New("it is blank")
	case o.allowed != nil && !slices.Contains(o.allowed, value):
		return errors.New("use one of " + strings.Join(o.allowed, ", "))
	}
	*o.value, o.set = value, true
	return nil
}

// textFlag declares a flag that takes one value. A word in backticks in usage names the value.
func textFlag(verb *cobra.Command, value *string, name, usage string) {
	verb.Flags().Var(&once{value: value}, name, usage)
}

// formatFlag gives a verb --format: text and json, or the formats named.
func (a *app) formatFlag(verb *cobra.Command, formats ...string) {
	if formats == nil {
		formats = []string{"text", "json"}
	}
	usage := "print the result as `FORMAT`: " + strings.Join(formats, ", ")
	verb.Flags().Var(&once{value: &a.format, allowed: formats}, "format", usage)
	completeFlag(verb, "format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

func completeFlag(verb *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = verb.RegisterFlagCompletionFunc(name, complete) // fails only for a flag that is not there
}

// safeToOffer reports whether a name needs no quoting. Some shells expand the completions that they are offered.
func safeToOffer(name string) bool { return phrase.ShellWord(name) == term.Clean(name) }

// completeSlugs completes the names in one of the record's folders.
func (a *app) completeSlugs(folder string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		root, err := store.Locate(a.rootDir)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer root.Close() //nolint:errcheck // a folder's handle
		entries, _ := root.List(folder)
		var slugs []cobra.Completion
		for _, entry := range entries {
			slug := strings.TrimSuffix(entry.Name(), ".md")
			if strings.HasPrefix(slug, typed) && !layout.IsMap(folder+"/"+entry.Name()) && safeToOffer(slug) {
				slugs = append(slugs, slug)
			}
		}
		return slugs, cobra.ShellCompDirectiveNoFileComp
	}
}
