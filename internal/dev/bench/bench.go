// Package bench times the release binary beside its peers, on generated records
// in git, and reports each speed target as met or missed.
//
// hyperfine takes the times, and a command that fails stops the run. A missed
// target is a result and not an error. It needs a Unix shell.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coldstart/coldstart/internal/dev/release"
	"github.com/coldstart/coldstart/record/phrase"
)

// Options choose what is timed.
type Options struct {
	Sizes    []int    // the documents in each record
	Files    int      // the files in the large repository; 0 leaves it out
	Only     []string // the beginnings of the names of the work to time; none means all
	Keep     string   // a folder in which records are left, and found again; empty for a temporary one
	Progress io.Writer
}

// A bench is one run, from the folder that holds Coldstart's code.
type bench struct {
	Options
	source release.Source
	dir    string // holds the records, and bin/
	env    []string
}

// Run measures, and writes the report to out as Markdown.
func Run(ctx context.Context, out io.Writer, options Options) (err error) {
	b := &bench{Options: options, dir: options.Keep}
	if err := errors.Join(checkSelection(options), findPeers()); err != nil {
		return err
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "coldstart-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir) //nolint:errcheck // a temporary folder
	}
	if err := b.build(ctx); err != nil {
		return err
	}
	setting, err := b.describe(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s.\n", setting)
	for _, s := range suites(options, b.source.Dir) {
		if s.works = selected(s.works, b.Only); len(s.works) == 0 {
			continue
		}
		columns := make([]results, len(s.projects))
		for i, p := range s.projects {
			if columns[i], err = b.timeAll(ctx, p, s.works); err != nil {
				return err
			}
		}
		report(out, s, columns)
	}
	return nil
}

func findPeers() error {
	var missing []string
	for _, peer := range []string{"hyperfine", "lychee"} {
		if _, err := exec.LookPath(peer); err != nil {
			missing = append(missing, peer)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("the benchmark needs %s on PATH; run `brew install %[2]s`, "+
		"`conda install -c conda-forge %[2]s` or `cargo install %[2]s`",
		phrase.List(missing, len(missing)), strings.Join(missing, " "))
}

// build compiles the binary and the empty program alike, and puts them on PATH.
func (b *bench) build(ctx context.Context) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if b.source, err = release.Open(ctx, here); err != nil {
		return err
	}
	goCache, err := b.shell(ctx, here, "go env GOCACHE")
	if err != nil {
		return err
	}
	// The proof's copies go away with the records, and Mage keeps its warm builds.
	b.env = append(os.Environ(), "PATH="+b.bin("")+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"XDG_CACHE_HOME="+filepath.Join(b.dir, "cache"), "GOCACHE="+strings.TrimSpace(goCache),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	fmt.Fprintln(b.Progress, "building", b.bin("coldstart"))
	return errors.Join(
		b.source.Build(ctx, release.Program, release.Host(), b.bin("coldstart")),
		b.source.Build(ctx, "./internal/dev/bench/empty", release.Host(), b.bin("empty")),
	)
}

func (b *bench) bin(name string) string { return filepath.Join(b.dir, "bin", name) }

// describe names the programs, and the processor where the system tells of it.
func (b *bench) describe(ctx context.Context) (string, error) {
	lines, err := b.shell(ctx, b.dir, `coldstart --version; go version; git --version
		lychee --version; hyperfine --version
		echo "$(getconf _NPROCESSORS_ONLN) cores"
		exec 2>/dev/null
		sysctl -n machdep.cpu.brand_string || sed -n '/^model name/{s/.*: //p;q;}' /proc/cpuinfo || true`)
	return strings.ReplaceAll(strings.TrimSpace(lines), "\n", "; "), err
}

// shell runs a script in dir, which stops at its first failure.
func (b *bench) shell(ctx context.Context, dir, script string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "sh", append([]string{"-ec", script, "sh"}, args...)...)
	command.Dir, command.Env = dir, b.env
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("in %s, `%s`: %w\n%s", dir, script, err, output[max(0, len(output)-2000):])
	}
	return string(output), nil
}
