package cli

import "github.com/spf13/cobra"

func (a *app) verifyVerbs() []*cobra.Command { return nil }
