package cli

import "github.com/spf13/cobra"

func (a *app) viewVerbs() []*cobra.Command { return nil }
