//go:build mage

package main

import (
	"context"
	"os"
	"strings"

	"github.com/coldstart/coldstart/internal/dev/hostcheck"
)

// Hosts installs the real agent clients from npm, and checks the wiring in each against a scripted model.
// -only=claude,codex/plan narrows it to hosts, or to their scenarios.
func (Dev) Hosts(ctx context.Context, only *string) error {
	var names []string
	if only != nil {
		names = strings.Split(*only, ",")
	}
	return hostcheck.Run(ctx, os.Stdout, names)
}
