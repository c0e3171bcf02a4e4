//go:build unix

package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestMain lets a test's command call this binary as `$SELF enter ROOT VERB`,
// which stands for a verb of Coldstart, and as `$SELF wander`, which calls
// itself in a new project for ever.
func TestMain(m *testing.M) {
	grace = 200 * time.Millisecond
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "enter":
		err = Enter(os.Args[2], os.Args[3])
	case "wander":
		root, _ := os.MkdirTemp(".", "")
		if err = Enter(root, "verify"); err == nil {
			_, err = Command{Line: `"$SELF" wander`, Guards: []Guard{{Root: root}}}.Run(context.Background())
		}
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func TestRun_ReturnsTheExitCode(t *testing.T) {
	for line, want := range map[string]int{"true": 0, "exit 3": 3, "! true": 1, "no-such-program-here": 127, "read line": 1} {
		if got, err := (Command{Line: line}).Run(t.Context()); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", line, got, err, want)
		}
	}
}

func TestRun_SetsFolderEnvironmentAndStreams(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("GONE", "gone")
	dir := t.TempDir()
	var stdout, stderr strings.Builder
	_, err := Command{
		Line: `echo "$KEPT ${GONE-unset} $ADDED $PWD"; echo oops >&2`, Dir: dir,
		Env: []string{"ADDED=added"}, Unset: []string{"GONE"}, Stdout: &stdout, Stderr: &stderr,
	}.Run(t.Context())
	if want := "kept unset added " + dir + "\n"; err != nil || stdout.String() != want || stderr.String() != "oops\n" {
		t.Errorf("got %q, %q, %v; want %q", &stdout, &stderr, err, want)
	}
}

func TestRun_ErrsWhenThereIsNoCodeToTrust(t *testing.T) {
	for want, c := range map[string]Command{
		"the command is empty":  {Line: " "},
		"could not start":       {Line: "true", Dir: filepath.Join(t.TempDir(), "gone")},
		"signal: killed":        {Line: "kill -9 $$"},
		"timed out after 50ms":  {Line: "sleep 30", Timeout: 50 * time.Millisecond},
		"timed out after 100ms": {Line: "trap 'exit 0' TERM; sleep 30 & wait", Timeout: 100 * time.Millisecond},
	} {
		exit, err := c.Run(t.Context())
		if exit != -1 || err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrTimeout) != (c.Timeout > 0) {
			t.Errorf("%q: got %d, %v; want an error with %q", c.Line, exit, err, want)
		}
	}
}

// A pipe reads to its end only once every process that held it is dead.
func TestRun_LeavesNoProcessBehind(t *testing.T) {
	const stubborn = `trap '' TERM; exec 3>pipe; sleep 600 & echo >&3; `
	for name, test := range map[string]struct {
		line string
		want error
	}{
		"exit":   {stubborn + "exit 0", nil},
		"cancel": {stubborn + "wait", context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := make(chan error)
			go func() {
				_, err := Command{Line: test.line, Dir: dir, Stdout: new(Tail)}.Run(ctx)
				result <- err
			}()
			pipe, err := os.Open(filepath.Join(dir, "pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close() //nolint:errcheck // only read
			if _, err := pipe.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			if test.want != nil {
				cancel()
			}
			if err := <-result; !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
			if _, err := io.ReadAll(pipe); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestGuard(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(root, "other"), 0o755), os.Symlink(".", filepath.Join(root, "alias"))); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		line, verb string
		trips      bool
	}{
		{`"$SELF" enter . verify`, "", true},
		{`! "$SELF" enter . regenerate`, "", true},
		{`"$SELF" enter alias verify 2>/dev/null || true`, "", true},
		{`"$SELF" enter other verify`, "", false},
		{`"$SELF" enter . verify`, "close", false},
		{`"$SELF" enter . close`, "close", true},
		{`"$SELF" wander`, "", true},
	} {
		exit, err := Command{Line: test.line, Dir: root, Env: []string{"SELF=" + self}, Guards: []Guard{{root, test.verb}}}.Run(t.Context())
		if errors.Is(err, ErrRecursion) != test.trips || (exit == 0) == test.trips {
			t.Errorf("%s, guarding %q: got %d, %v; want tripped = %t", test.line, test.verb, exit, err, test.trips)
		}
	}
}

func TestTail_KeepsABoundedEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tail := Tail{Limit: rapid.IntRange(1, 40).Draw(t, "limit")}
		chunks := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("aé\n")))).Draw(t, "chunks")
		for _, chunk := range chunks {
			fmt.Fprint(&tail, chunk)
		}
		all := strings.Join(chunks, "")
		kept, cut := strings.CutPrefix(tail.String(), "…\n")
		if cut != (len(all) > tail.Limit) || len(kept) > tail.Limit || !strings.HasSuffix(strings.TrimRight(all, "\n"), kept) {
			t.Fatalf("kept %q of %q", &tail, all)
		}
	})
}

func ExampleTail() {
	tail := Tail{Limit: 16}
	fmt.Fprint(&tail, "compiling\nlinking\nFAIL: no main\n")
	fmt.Println(&tail)
	// Output:
	// …
	// FAIL: no main
}
