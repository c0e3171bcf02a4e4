//go:build mage

package main

import (
	"context"
	"os"

	"github.com/coldstart/coldstart/internal/dev/windows"
)

// Windows takes the Windows build through a session and the hooks, under Wine.
// -only=guard narrows it to scenarios. -git=DIR adds those that need git, with the git.exe in that folder.
func (Dev) Windows(ctx context.Context, only, git *string) error {
	var options windows.Options
	if only != nil {
		options.Only = *only
	}
	if git != nil {
		options.GitDir = *git
	}
	return windows.Run(ctx, os.Stdout, options)
}
