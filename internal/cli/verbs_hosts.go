package cli

import "github.com/spf13/cobra"

func (a *app) hostVerbs() []*cobra.Command {
	return []*cobra.Command{a.initVerb(), a.inventoryVerb(), a.dockVerb(), a.hookVerb(), a.uninstallVerb()}
}
