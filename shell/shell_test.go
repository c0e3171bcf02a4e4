//go:build unix

package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// TestMain lets a test's command call this binary as `$SELF enter ROOT VERB`,
// which stands for a verb of Coldstart, and as `$SELF wander`, which calls
// itself in a new project for ever. `$SELF run LINE` is a Coldstart to kill.
func TestMain(m *testing.M) {
	grace = 200 * time.Millisecond
	maxUnreadLines = 100_000
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "enter":
		err = Enter(os.Args[2], os.Args[3])
	case "wander":
		root, _ := os.MkdirTemp(".", "")
		if err = Enter(root, "verify"); err == nil {
			_, err = Command{Line: `"$SELF" wander`, Guards: []Guard{{Root: root}}}.Run(context.Background())
		}
	case "run":
		_, err = Command{Line: os.Args[2]}.Run(context.Background())
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

// wantCodes runs each line in a folder of its own, which has a few files.
func wantCodes(t *testing.T, codes map[string]int) {
	t.Helper()
	for line, want := range codes {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for name, content := range map[string]string{
				"words": "one\ntwo\n", "vars": "X=1\n", "bare": `exit "${1:-3}"`, "binary": "\x00\x01",
				"failing": "echo PASS; sleep 0.1; seq 50000; exit 5\n",
			} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o777); err != nil {
					t.Fatal(err)
				}
			}
			var output Tail
			command := Command{Line: line, Dir: dir, Stdout: &output, Stderr: &output, Timeout: time.Minute}
			got, err := command.Run(t.Context())
			if got != want {
				t.Errorf("got %d, %v; want %d\n%s", got, err, want, &output)
			}
		})
	}
}

func TestRun_SpeaksBash(t *testing.T) {
	wantCodes(t, map[string]int{
		"true": 0, "exit 3": 3, "no-such-program-here": 127, "./none": 127, "read line": 1, "cat": 0,
		"./bare": 3, "./bare 4; test $? = 4": 0, "./binary": 126, "chmod -x bare; ./bare": 126,
		"grep -q three words &>/dev/null": 1, "source vars && [[ $X == 1 ]]": 0, "diff <(cat words) words": 0,
		"A=1 sh -c 'exit $A'": 1, "A=1; sh -c 'exit ${A:-0}'": 0, "unset HOME; sh -c 'exit ${HOME+1}'": 0,
		"cd / && sh -c 'test $PWD = /'": 0, "echo a >/dev/tty": 1, "echo a | grep -q a </dev/stdin": 0,
		"trap 'echo bye' EXIT INT TERM && trap '' INT && true": 0,
		"sleep 30 & kill $!": 0,
		"sh -c 'sleep 30 & echo $! >pid'; kill $(cat pid)": 0,
		"echo ./self >self; chmod +x self; ./self":         -1,
	})
}

func TestRun_APipeHidesNoFailureAndMakesNone(t *testing.T) {
	wantCodes(t, map[string]int{
		"false | cat": 1, "cat none | tail -5": 1, "true | false | cat": 1, "echo a | cat | grep -q a": 0,
		"sh failing | grep -q PASS": 5, "./failing | cat | head -1": 5, "sh failing 2>&1 | read line": 5,
		"test $(sh failing | head -1) = PASS": 0, "cat none |& grep -q none": 1, "sh -c 'echo a >&2' |& grep -q a": 0,
		"seq 50000 | head -1": 0, "yes | head -1": 0, "yes | cat | head -1": 0, "yes | read line": 0,
		"{ yes; exit 3; } | head -1": 3, "{ yes; echo end; sh -c 'exit 3'; } | head -1": 3,
		"sh -c 'seq 300000; exit 4' | head -1": 4, "sh -c 'seq 300000; exit 4' | cat | head -1": 4,
		`a=$(seq 500); { for i in $a; do echo "$a"; done; false; } | head -1`: 1,
		"printf '%100000s' a | true":                                          0, "yes | tr y n | grep n | head -1": 0,
		"grep -q two <(tail -f words)": 0, "{ cat none || true; } 2>&1 | grep -q none": 0,
		"echo a >file | cat; grep -q a file": 0, "set +o pipefail; false | cat": 0,
	})
}

func TestRun_NegationInvertsAnswersAndNoErrors(t *testing.T) {
	wantCodes(t, map[string]int{
		"! true": 1, "! false": 0, "! grep one words": 1, "! grep three words": 0, "! ./bare 2": 0, "! ./bare 255": 0,
		"! grep three words | grep -v x | head": 0, "! cat words | grep one": 1, "! test -e none": 0,
		"! { ./bare || true; } | grep x": 0, "! (grep x none || false)": 0, "set -e; ! false; ! { false; }; true": 0,
		"if ! grep -q x none; then true; fi": 0, "until ! grep -q x none; do :; done": 0, "! ./bare >log": 0,

		"! no-such-program-here": 127, "! ./binary": 126, "! grep x none": 2, "! 'grep' x none 2>/dev/null": 2,
		"true && ! grep x none && true": 2, "(! grep x none)": 2, "! (cd none && grep x words)": 2, "! grep x <none": 2,
		"! { grep x; } <none": 2, "! [ 1 -eq ]": 2, "! cat none | grep x": 2, "! grep x none | grep x": 2,
		"! sh failing | grep -q PASS": 5, "f() { ! grep x none; }; f": 2, "! sh -c 'kill -9 $$'": -1,
	})
}

func TestRun_GivesArgsAndInputAsTheyAre(t *testing.T) {
	var stdout strings.Builder
	exit, err := Command{
		Args:  []string{"sh", "-c", `cat; echo "$0"; exit 4`, "$HOME; *"},
		Stdin: strings.NewReader("given "), Stdout: &stdout,
	}.Run(t.Context())
	if exit != 4 || err != nil || stdout.String() != "given $HOME; *\n" {
		t.Errorf("got %d, %v, %q", exit, err, &stdout)
	}
}

func TestRun_CopiesWhatEntersAPipeline(t *testing.T) {
	var piped, stdout Tail
	_, err := Command{Line: "seq 3 | cat | tail -1; echo end", Piped: &piped, Stdout: &stdout}.Run(t.Context())
	if err != nil || piped.String() != "1\n2\n3" || stdout.String() != "3\nend" {
		t.Errorf("got %q, %q, %v", &piped, &stdout, err)
	}
}

func TestWords(t *testing.T) {
	got, err := Words(`A=1 go test -run 'Test'"A\$" a\ b/*.go >log && ! ./x.sh "$B/c" $(ls) | head`)
	want := [][]string{{"go", "test", "-run", "TestA$", "a b/*.go"}, {"./x.sh", "$B/c", "$(ls)"}, {"ls"}, {"head"}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestRun_SetsFolderEnvironmentAndStreams(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("GIT_DIR", "gone")
	dir := t.TempDir()
	var stdout, stderr strings.Builder
	_, err := Command{
		Line: `echo "$KEPT ${GIT_DIR-unset} $ADDED $PWD"; echo oops >/dev/stderr`, Dir: dir,
		Env: []string{"ADDED=added"}, Stdout: &stdout, Stderr: &stderr,
	}.Run(t.Context())
	if want := "kept unset added " + dir + "\n"; err != nil || stdout.String() != want || stderr.String() != "oops\n" {
		t.Errorf("got %q, %q, %v; want %q", &stdout, &stderr, err, want)
	}
}

func TestRun_ErrsWhenThereIsNoCodeToTrust(t *testing.T) {
	for want, c := range map[string]Command{
		"the command is empty":  {Line: " "},
		"could not start":       {Line: "true", Dir: filepath.Join(t.TempDir(), "gone")},
		"signal: killed":        {Line: "sh -c 'kill -9 $$'"},
		"a no-break space":      {Line: "! grep -r TODO\u00a0src"},
		"a signal to itself":    {Line: "kill -0 $$"},
		"does not parse: 1:6":   {Line: "echo 'a"},
		"timed out after 60ms":  {Line: "while :; do :; done", Timeout: 60 * time.Millisecond},
		"timed out after 70ms":  {Line: "mkfifo p; read x <p", Dir: t.TempDir(), Timeout: 70 * time.Millisecond},
		"timed out after 50ms":  {Line: "sleep 30", Timeout: 50 * time.Millisecond},
		"timed out after 100ms": {Line: `sh -c "trap 'exit 0' TERM; sleep 30 & wait"`, Timeout: 100 * time.Millisecond},
	} {
		exit, err := c.Run(t.Context())
		if exit != -1 || err == nil || !strings.Contains(err.Error(), want) ||
			errors.Is(err, ErrTimeout) != (c.Timeout > 0) {
			t.Errorf("%q: got %d, %v; want an error with %q", c.Line, exit, err, want)
		}
	}
}

// A pipe reads to its end only once every process that held it is dead.
func TestRun_LeavesNoProcessBehind(t *testing.T) {
	const stubborn = `sh -c "trap '' TERM; exec 3>pipe; sleep 600 & touch up"`
	const hang = `sh -c "trap '' TERM; exec 3>pipe; echo >&3; sleep 600"`
	starts := map[string]string{"child": stubborn, "job": stubborn + " &", "no variables": "env -i " + stubborn}
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		starts["daemon"] = "setsid -f " + stubborn
	}
	for name, start := range starts {
		start += "\nuntil test -e up; do sleep 0.01; done\n"
		run := func(ctx context.Context, dir, line string) error {
			_, err := Command{Line: line, Dir: dir, Stdout: new(Tail)}.Run(ctx)
			return err
		}
		for ending, end := range map[string]func(ctx context.Context, dir string) error{
			"exit": func(ctx context.Context, dir string) error {
				return run(context.WithoutCancel(ctx), dir, start+"echo >pipe")
			},
			"cancel": func(ctx context.Context, dir string) error { return run(ctx, dir, start+hang) },
			"kill": func(ctx context.Context, dir string) error {
				self, _ := os.Executable()
				coldstart := exec.CommandContext(ctx, self, "run", start+hang)
				coldstart.Dir = dir
				return coldstart.Run()
			},
		} {
			t.Run(name+" "+ending, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
					t.Fatal(err)
				}
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				result := make(chan error)
				go func() { result <- end(ctx, dir) }()
				pipe, err := os.Open(filepath.Join(dir, "pipe"))
				if err != nil {
					t.Fatal(err)
				}
				defer pipe.Close() //nolint:errcheck // only read
				if _, err := pipe.Read(make([]byte, 1)); err != nil {
					t.Fatal(err)
				}
				cancel()
				if err := <-result; (err == nil) != (ending == "exit") {
					t.Errorf("got %v", err)
				}
				_ = pipe.SetDeadline(time.Now().Add(time.Minute)) // not every system can
				if _, err := io.ReadAll(pipe); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestGuard(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	err = errors.Join(os.Mkdir(filepath.Join(root, "other"), 0o755), os.Symlink(".", filepath.Join(root, "alias")))
	if err != nil {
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
		exit, err := Command{
			Line: test.line, Dir: root, Env: []string{"SELF=" + self}, Guards: []Guard{{root, test.verb}},
		}.Run(t.Context())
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
		if cut != (len(all) > tail.Limit) || len(kept) > tail.Limit ||
			!strings.HasSuffix(strings.TrimRight(all, "\n"), kept) {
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

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if exit, err := (Command{Line: "env true"}).Run(b.Context()); exit != 0 || err != nil {
			b.Fatal(exit, err)
		}
	}
}
