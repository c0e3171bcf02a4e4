// Package release builds what users download: a static binary for each
// platform, in an archive, with checksums. One commit and one Go version always
// give the same bytes.
//
// It signs nothing, publishes nothing, and runs none of what it builds.
package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bitfield/script"
)

// Program is the package of the binary.
const Program = "./cmd/coldstart"

// stamp is the variable that checks.Revision reads.
const stamp = "github.com/coldstart/coldstart/checks.version"

// A Platform is a GOOS and a GOARCH.
type Platform struct{ OS, Arch string }

// Host returns this machine's platform.
func Host() Platform { return Platform{runtime.GOOS, runtime.GOARCH} }

// Platforms returns those that a release has.
func Platforms() []Platform {
	return []Platform{
		{"darwin", "amd64"},
		{"darwin", "arm64"},
		{"linux", "amd64"},
		{"linux", "arm64"},
		{"windows", "amd64"},
		{"windows", "arm64"},
	}
}

// A Source is a folder with Coldstart's code.
type Source struct {
	Dir      string
	Revision string // a tag or commit, with "+dirty" if the files differ from it; empty where git cannot say
}

// Open finds out which revision dir holds.
func Open(ctx context.Context, dir string) (Source, error) {
	source := Source{Dir: dir}
	// Unpacked inside another repository, the code would be given that one's commit.
	if _, err := os.Stat(filepath.Join(dir, ".git")); errors.Is(err, fs.ErrNotExist) {
		return source, nil
	}
	described, err := git(ctx, dir, "describe", "--tags", "--match=v[0-9]*", "--always", "--abbrev=12")
	if err != nil {
		return source, err
	}
	// describe's own --dirty overlooks new files, which the compiler does not.
	changes, err := git(ctx, dir, "status", "--porcelain", "--untracked-files=normal")
	if source.Revision = described; changes != "" {
		source.Revision += "+dirty"
	}
	return source, err
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	stdout, err := script.NewPipe().WithContext(ctx).WithStderr(&stderr).
		ExecCommand("git", append([]string{"-C", dir}, args...)...).String()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, stderr.String())
	}
	return strings.TrimSpace(stdout), nil
}

// Build compiles a main package of the source to the absolute path out, as a release is compiled.
func (s Source) Build(ctx context.Context, pkg string, platform Platform, out string) error {
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X "+stamp+"="+s.Revision, "-o", out, pkg)
	build.Dir = s.Dir
	// An empty variable would let the builder's `go env -w` settings through.
	build.Env = append(os.Environ(), "GOOS="+platform.OS, "GOARCH="+platform.Arch,
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s for %s/%s: %w\n%s", pkg, platform.OS, platform.Arch, err, output)
	}
	return nil
}

// Release writes each platform's archive to the folder dist, and last of all
// checksums.txt, in the format of sha256sum. It names each file to progress.
func (s Source) Release(ctx context.Context, platforms []Platform, dist string, progress io.Writer) error {
	work, err := os.MkdirTemp("", "coldstart-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // a temporary folder
	if err := os.MkdirAll(dist, 0o777); err != nil {
		return err
	}
	publish := func(name string, content []byte) error {
		fmt.Fprintln(progress, filepath.Join(dist, name))
		return os.WriteFile(filepath.Join(dist, name), content, 0o666)
	}
	var checksums []byte
	for _, platform := range platforms {
		name, archive, err := s.archive(ctx, platform, work)
		if err != nil {
			return err
		}
		if err := publish(name, archive); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return publish("checksums.txt", checksums)
}
