//go:build mage

// Coldstart's own Magefile: the product's targets, and the dev: tasks that build it.
package main

import (
	"github.com/magefile/mage/mg"

	// mage:import
	"github.com/coldstart/coldstart/magefiles/targets"
)

// Aliases are declared here because Mage ignores those of an imported package.
var Aliases = map[string]any{"go": targets.Start}

// Dev holds the tasks for working on Coldstart itself.
type Dev mg.Namespace
