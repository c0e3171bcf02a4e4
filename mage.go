//go:build ignore

// This runs Mage with nothing installed: go run mage.go TARGET. Since go run turns
// every failure into exit 1, prefer go tool mage where the code matters.
package main

import (
	"os"

	"github.com/magefile/mage/mage"
)

func main() { os.Exit(mage.Main()) }
