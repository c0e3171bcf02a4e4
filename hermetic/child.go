package hermetic

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coldstart/coldstart/shell"
)

// A Verdict says how one class's self-test went, with the class intact, and with
// it neutered: replaced by a shim that finds nothing. Each string is why the
// self-test failed, and is empty if it passed.
type Verdict struct {
	Intact    string
	Neutered  string
	ShimCalls int // how often the neutering shim ran in the class's place
}

const (
	// sentinel is a child's only argument. No variable of the environment makes
	// a child, and a child judges no real tree, so nothing can neuter a real run.
	sentinel     = "--coldstart-matrix-child"
	childTimeout = time.Minute
)

type question struct {
	Nonce uint64
	Class string
}

type answer struct {
	question
	Build string
	Verdict
}

// serving records that this program's children will recognise themselves.
var serving atomic.Bool

// Serve returns at once unless [Ask] started this process. If so, it answers
// with try's verdict and exits.
func Serve(try func(ctx context.Context, class string) (Verdict, error)) {
	serving.Store(true)
	if len(os.Args) != 2 || os.Args[1] != sentinel {
		return
	}
	a := answer{Build: Build()}
	err := json.NewDecoder(os.Stdin).Decode(&a.question)
	if err == nil {
		a.Verdict, err = try(context.Background(), a.Class)
	}
	if err == nil {
		fmt.Print(sentinel) // a Magefile's imports may have printed before us
		err = json.NewEncoder(os.Stdout).Encode(a)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

// Ask runs this same program again and returns its verdict on a class. Any end
// but a whole answer to this very question, from this very build, is an error.
func Ask(ctx context.Context, class string) (v Verdict, err error) {
	if !serving.Load() {
		return Verdict{}, errors.New("this program cannot be its own child: it must call checks.ServeChild first")
	}
	self, err := executable()
	if err != nil {
		return Verdict{}, err
	}
	scratch, err := New() // so that a child that crashes leaves nothing behind
	if err != nil {
		return Verdict{}, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()

	q := question{Nonce: rand.Uint64(), Class: class}
	stdin, err := json.Marshal(q)
	if err != nil {
		return Verdict{}, err
	}
	timedOut := fmt.Errorf("child process %w after %s", shell.ErrTimeout, childTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, childTimeout, timedOut)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, sentinel)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(stdin), time.Second
	cmd.Env = append(os.Environ(), "TMPDIR="+scratch.Dir, "TMP="+scratch.Dir, "GIT_CEILING_DIRECTORIES="+scratch.Dir,
		"PATH=", // a self-test may rely on no other program
		// A child lives for milliseconds, beside one sibling on each core.
		"GOMAXPROCS=1", "GOGC=400", "GORACE=atexit_sleep_ms=0")
	stdout, err := cmd.Output()
	if ctx.Err() != nil {
		return Verdict{}, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		why, _, _ := strings.Cut(string(exit.Stderr), "\n") // a stack trace follows
		return Verdict{}, fmt.Errorf("child process crashed (%w): %s", err, why)
	} else if err != nil {
		return Verdict{}, fmt.Errorf("start child process: %w", err)
	}
	return q.verdict(stdout)
}

func (q question) verdict(stdout []byte) (Verdict, error) {
	var a answer
	_, reply, _ := bytes.Cut(stdout, []byte(sentinel))
	switch err := json.Unmarshal(reply, &a); {
	case err != nil || a.question != q:
		return Verdict{}, errors.New("child process exited without an answer")
	case a.Build != Build():
		return Verdict{}, errors.New("the program was replaced by another build during the run; run it again")
	}
	return a.Verdict, nil
}

func executable() (string, error) {
	// Mage shares one cached binary between projects, and another run can
	// replace it. This name goes on meaning the program that is running.
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil && runtime.GOOS == "linux" {
		return running, nil
	}
	return os.Executable()
}

// Build identifies this program's code, even where it has no version. It is
// empty if the program's file cannot be read.
func Build() string { return build() }

var build = sync.OnceValue(func() string {
	self, err := executable()
	if err != nil {
		return ""
	}
	f, err := os.Open(self)
	if err != nil {
		return ""
	}
	defer f.Close() //nolint:errcheck // only read
	// The linker puts a hash of the whole program this near the start.
	sum := fnv.New32a()
	if _, err := io.CopyN(sum, f, 32<<10); err != nil {
		return ""
	}
	return fmt.Sprintf("%08x", sum.Sum32())
})
