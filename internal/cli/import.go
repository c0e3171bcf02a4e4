package cli

import "github.com/spf13/cobra"

func (a *app) importVerbs() []*cobra.Command { return nil }
