// Package windows takes the Windows build through the scenarios in testdata, under Wine.
//
// The scenarios are this package's tests, which compile only for Windows, where `go test` runs them as they are.
// Wine is not Windows: it has no NTFS, PowerShell or virus scanner, and no agent host runs in it.
package windows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// The packages that are built, from the module's root.
const (
	program   = "./cmd/coldstart"
	scenarios = "./internal/dev/windows"
)

// Options narrow or widen a run.
type Options struct {
	Only   string // a regular expression for the names of scenarios
	GitDir string // a folder with a Windows git.exe; without one, the scenarios that need git are skipped
}

// Run builds the module in the working folder for Windows, and runs the scenarios in a Wine of their own.
func Run(ctx context.Context, out io.Writer, options Options) (err error) {
	work, err := os.MkdirTemp("", "coldstart-windows-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // a temporary folder
	wine, err := newWine(work, options.GitDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, wine.stop(context.WithoutCancel(ctx))) }()

	bin, tests := filepath.Join(work, "bin"), filepath.Join(work, "scenarios.exe")
	preparing, prepareCtx := errgroup.WithContext(ctx)
	preparing.Go(func() error { return wine.boot(prepareCtx) })
	preparing.Go(func() error {
		if err := build(prepareCtx, work, program, "main", "build", "-o", bin+"/"); err != nil {
			return err
		}
		return build(prepareCtx, work, scenarios, "windows_test", "test", "-c", "-vet=off", "-o", tests)
	})
	if err := preparing.Wait(); err != nil {
		return err
	}

	run := wine.command(ctx, "wine", tests, "-bin="+windowsPath(bin), "-test.run=/("+options.Only+")",
		"-test.parallel=8", "-test.timeout=10m") // the scenarios mostly wait
	run.Dir, run.Stdout, run.Stderr = scenarios, out, out
	if err := run.Run(); err != nil {
		return fmt.Errorf("the scenarios under Wine: %w", err)
	}
	return nil
}

// deleteAsOldWindows is the one difference from a released binary. Wine 8 lacks the call with which Go deletes
// a file, and says so in a way that Go does not expect, so this turns on Go's own fallback.
const deleteAsOldWindows = `
import _ "unsafe"

//go:linkname deleteFallback internal/syscall/windows.TestDeleteatFallback
var deleteFallback bool

func init() { deleteFallback = true }
`

// build runs a go command for Windows, as if the package in dir, of that name, also held deleteAsOldWindows.
func build(ctx context.Context, work, dir, name string, args ...string) error {
	added := filepath.Join(dir, "delete.go")
	if args[0] == "test" {
		added = filepath.Join(dir, "delete_test.go")
	}
	source, overlay := filepath.Join(work, name+".go"), filepath.Join(work, name+".json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {added: source}})
	if err := errors.Join(err, os.WriteFile(overlay, replacements, 0o600),
		os.WriteFile(source, []byte("package "+name+"\n"+deleteAsOldWindows), 0o600)); err != nil {
		return err
	}
	// With a release's settings, the two share their compiled packages.
	command := exec.CommandContext(ctx, "go",
		append(args, "-trimpath", "-buildvcs=false", "-ldflags=-s -w -checklinkname=0", "-overlay", overlay, dir)...)
	command.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	return runQuietly(command)
}

// runQuietly shows a command's output only if it fails.
func runQuietly(command *exec.Cmd) error {
	// Wine's services keep the output of the command that started them.
	if output, err := command.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
