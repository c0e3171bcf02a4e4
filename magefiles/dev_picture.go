//go:build mage

package main

import (
	"context"

	"github.com/coldstart/coldstart/internal/dev/picture"
)

// Picture takes the README's picture of the board in headless Chromium, as docs/board.png.
func (Dev) Picture(ctx context.Context) error {
	return picture.Take(ctx, "docs/board.png")
}
