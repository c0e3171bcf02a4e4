// Package shell runs a project's own commands: a card's checks, the classes and
// generators of config.yaml, and agents.
//
// A line means the same on every system, because the shell is built in. It has
// bash's syntax, and is stricter than bash where bash hides a failure: see
// pipe.go and negation.go. A command gets no terminal, so it cannot prompt, and
// every process that it starts ends with it.
//
// The package is not a sandbox: a command can do whatever its user can. Nor
// does it say what an exit code means.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"github.com/coldstart/coldstart/record/git"
)

// ErrTimeout is wrapped by the error of a command that outran its Timeout.
var ErrTimeout = errors.New("timed out")

// grace is how long a program has to obey a request to stop, and how long a
// process it left in the background may hold its output open.
var grace = 2 * time.Second

// A Command is a line of shell, or a program and its arguments.
type Command struct {
	Line    string
	Args    []string // if set, run as they are in place of Line
	Dir     string
	Timeout time.Duration // zero means none

	Stdin          io.Reader // nil gives none
	Stdout, Stderr io.Writer // nil discards; one writer may serve both

	// Piped gets a copy of what the first command of each pipeline writes, before
	// the next one filters it. It must be safe for concurrent use.
	Piped io.Writer

	// Env holds NAME=value entries to add to this process's environment. Git's
	// hook variables are not inherited: they name one repository's files.
	Env []string

	// Guards are the calls back into Coldstart that would run this command again.
	Guards []Guard
}

// Run runs the command and returns its exit code, whatever that is. A missing
// program gives 127, and one that cannot be run 126.
//
// An error means that there is no code to trust, and the code is then -1: the
// command does not parse, could not start, timed out ([ErrTimeout]), died of a
// signal, was cancelled, or tripped a guard ([ErrRecursion]). The error does not
// repeat the line.
func (c Command) Run(ctx context.Context) (exit int, err error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%w after %s", ErrTimeout, c.Timeout))
		defer cancel()
	}
	if len(c.Guards) == 0 {
		return c.run(ctx)
	}
	return guarded(c.Guards, func(variable string) (int, error) {
		c.Env = append(slices.Clip(c.Env), variable)
		return c.run(ctx)
	})
}

func (c Command) run(ctx context.Context) (exit int, err error) {
	run := &run{piped: c.Piped}
	body, err := run.prepare(c.Line, c.Args)
	if err != nil {
		return -1, err
	}
	dir, err := folder(c.Dir)
	if err != nil {
		return -1, fmt.Errorf("could not start: %w", err)
	}
	output, err := openOutput(c.Stdout, c.Stderr)
	if err != nil {
		return -1, fmt.Errorf("could not start: %w", err)
	}
	err = run.supervise(ctx, body, interp.HandlerContext{
		Dir: dir, Env: c.environment(ctx, dir), Stdin: c.Stdin, Stdout: output.stdout, Stderr: output.stderr,
	})
	exit, err = run.verdict(err, output.stderr)
	lost := output.close()
	switch {
	// These two hold even after exit 0: a program may trap the request to stop.
	case errors.Is(context.Cause(ctx), ErrTimeout):
		return -1, context.Cause(ctx)
	case ctx.Err() != nil:
		return -1, fmt.Errorf("was stopped: %w", context.Cause(ctx))
	case lost != nil:
		return -1, fmt.Errorf("lost its output: %w", lost)
	}
	return exit, err
}

// folder returns the absolute path of a folder that exists.
func folder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.Stat(dir)
	}
	return dir, err
}

type environKey struct{}

// WithEnv returns a context under which every command inherits more NAME=value
// entries. It is for work in another folder, whatever code then runs the commands.
func WithEnv(ctx context.Context, env []string) context.Context {
	replaced := make(map[string]bool)
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		replaced[name] = true
	}
	kept := slices.DeleteFunc(Environ(ctx), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return replaced[name]
	})
	return context.WithValue(ctx, environKey{}, append(kept, env...))
}

// Environ returns what a command would inherit: this process's environment, as [WithEnv] has changed it.
func Environ(ctx context.Context) []string {
	if env, changed := ctx.Value(environKey{}).([]string); changed {
		return slices.Clone(env)
	}
	return os.Environ()
}

// Getenv returns one variable of [Environ].
func Getenv(ctx context.Context, name string) string {
	return expand.ListEnviron(Environ(ctx)...).Get(name).String()
}

func (c Command) environment(ctx context.Context, dir string) expand.Environ {
	inherited := slices.DeleteFunc(Environ(ctx), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(git.HookVariables(), name)
	})
	return expand.ListEnviron(slices.Concat(inherited, []string{"PWD=" + dir}, c.Env)...)
}
