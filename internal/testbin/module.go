package testbin

import (
	"os/exec"
	"strings"
	"testing"
)

// Go runs the go command in dir, and returns what it printed.
func Go(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(tb.Context(), "go", args...)
	command.Dir, command.Stderr = dir, &stderr
	stdout, err := command.Output()
	if err != nil {
		tb.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// GoEnv returns variables that give the go command its caches under another HOME,
// and keep it off the network. SOURCE is the folder with Coldstart's code.
func GoEnv(tb testing.TB) []string {
	tb.Helper()
	return []string{
		"GOCACHE=" + Go(tb, ".", "env", "GOCACHE"), "GOMODCACHE=" + Go(tb, ".", "env", "GOMODCACHE"),
		"GOFLAGS=-buildvcs=false", "GOPROXY=off", "SOURCE=" + Go(tb, ".", "list", "-m", "-f", "{{.Dir}}"),
	}
}
