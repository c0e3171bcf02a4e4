// Package testbin builds the real binary for tests, once for each test process,
// and gives it an environment that owes nothing to the machine's.
package testbin

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
)

var dir string

// Main runs a package's tests, and serves the matrix for those that verify in process.
func Main(m *testing.M) int {
	checks.ServeChild(classes.Roster)
	var err error
	if dir, err = os.MkdirTemp("", "coldstart-bin-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	return m.Run()
}

var build = sync.OnceValue(func() error {
	const module = "github.com/coldstart/coldstart"
	args := []string{"build", "-o", dir + string(filepath.Separator)}
	if testing.CoverMode() != "" {
		args = append(args, "-covermode="+testing.CoverMode(), "-coverpkg="+module+"/...")
	}
	command := exec.Command("go", append(args, module+"/cmd/coldstart")...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build the binary: %w\n%s", err, output)
	}
	return nil
})

// Path returns the binary, which the first call builds.
func Path(tb testing.TB) string {
	tb.Helper()
	if err := build(); err != nil {
		tb.Fatal(err)
	}
	return filepath.Join(dir, "coldstart")
}

// Env returns variables that put the binary on PATH, and give git an author and no settings.
func Env(tb testing.TB, home string) []string {
	tb.Helper()
	path := filepath.Dir(Path(tb)) + string(filepath.ListSeparator) + os.Getenv("PATH")
	env := append(GitEnv(), "HOME="+home, "PATH="+path)
	if testing.CoverMode() != "" { // what the binary runs counts too
		env = append(env, "GOCOVERDIR="+flag.Lookup("test.gocoverdir").Value.String())
	}
	return env
}

// GitEnv is the part of Env that is for git.
func GitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=init.defaultBranch", "GIT_CONFIG_VALUE_0=main",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}
