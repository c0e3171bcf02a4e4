package cli

import "github.com/spf13/cobra"

func (a *app) hostVerbs() []*cobra.Command { return nil }
