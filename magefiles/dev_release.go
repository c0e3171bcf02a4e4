//go:build mage

package main

import (
	"context"
	"os"

	"github.com/coldstart/coldstart/internal/dev/release"
)

// Release builds static binaries for Linux, macOS and Windows, as archives with checksums in dist/.
func (Dev) Release(ctx context.Context) error {
	source, err := release.Open(ctx, ".")
	if err != nil {
		return err
	}
	return source.Release(ctx, release.Platforms(), "dist", os.Stdout)
}
