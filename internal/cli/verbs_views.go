package cli

import "github.com/spf13/cobra"

func (a *app) viewVerbs() []*cobra.Command { return []*cobra.Command{a.boardVerb(), a.searchVerb()} }
