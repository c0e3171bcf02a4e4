// Package picture takes the README's picture of the board, from a project that the real binary has worked on.
package picture

import (
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/coldstart/coldstart/internal/dev/browser"
)

//go:embed demo.sh
var demo string

// Take writes the picture to a PNG file. It must be called from inside this module.
func Take(ctx context.Context, file string) (err error) {
	dir, err := os.MkdirTemp("", "coldstart-picture-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	chromium, err := browser.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chromium.Close()) }()

	script := exec.CommandContext(ctx, "sh", "-ec", `
		go build -o "$1/bin/" github.com/coldstart/coldstart/cmd/coldstart
		# The proof's copies go with the rest, and Go keeps its warm cache.
		GOCACHE=$(go env GOCACHE)
		export GOCACHE XDG_CACHE_HOME="$1/cache" PATH="$1/bin:$PATH"
		mkdir "$1/project" && cd "$1/project"
		sh -c "$2"
		coldstart board --format html >../board.html`, "sh", dir, demo)
	script.Env = append(os.Environ(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := script.CombinedOutput(); err != nil {
		return fmt.Errorf("make the demonstration project: %w\n%s", err, output)
	}
	screen := browser.Screen{Width: 1200, Height: 640}
	if err := chromium.Open("file://"+filepath.Join(dir, "board.html"), screen); err != nil {
		return err
	}
	shot, err := chromium.Screenshot()
	if err != nil {
		return err
	}
	return os.WriteFile(file, shot, 0o666)
}
