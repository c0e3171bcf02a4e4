// Package shell runs a project's own command lines: a card's checks, and the
// classes and generators of config.yaml.
//
// A command gets no standard input and no terminal, so it cannot prompt, and
// its process group ends with it. The package is not a sandbox: a command can
// do whatever its user can. Nor does it say what an exit code means.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// ErrTimeout is wrapped by the error of a command that outran its Timeout.
var ErrTimeout = errors.New("timed out")

// grace is how long a command has to obey a request to stop, and how long a
// process it left in the background may hold its output open.
var grace = 2 * time.Second

// A Command is one line for sh. Windows uses cmd.exe if PATH has no sh.
type Command struct {
	Line    string
	Dir     string
	Timeout time.Duration // zero means none

	Stdout, Stderr io.Writer // nil discards; one writer may serve both

	Env   []string // NAME=value, added to this process's environment
	Unset []string // names taken out of it

	// Guards are the calls back into Coldstart that would run this command again.
	Guards []Guard
}

// Run runs the command and returns its exit code, whatever that is.
//
// An error means that there is no code to trust, and the code is then -1: the
// command could not start, timed out ([ErrTimeout]), died of a signal, was
// cancelled, or tripped a guard ([ErrRecursion]). The error does not repeat
// the line.
func (c Command) Run(ctx context.Context) (exit int, err error) {
	if strings.TrimSpace(c.Line) == "" {
		return -1, errors.New("could not start: the command is empty")
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%w after %s", ErrTimeout, c.Timeout))
		defer cancel()
	}

	cmd := command(ctx, c.Line)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Stdout, c.Stderr, grace
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), c.unsets), c.Env...)
	if len(c.Guards) == 0 {
		return wait(ctx, cmd)
	}
	return guarded(cmd, c.Guards, func() (int, error) { return wait(ctx, cmd) })
}

func (c Command) unsets(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains(c.Unset, name)
}

func wait(ctx context.Context, cmd *exec.Cmd) (exit int, err error) {
	killGroup, err := startGroup(cmd)
	if err == nil {
		err = cmd.Wait()
		killGroup()
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	// These two hold even after exit 0: a command may trap the request to stop.
	case errors.Is(context.Cause(ctx), ErrTimeout):
		return -1, context.Cause(ctx)
	case ctx.Err() != nil:
		return -1, fmt.Errorf("was stopped: %w", context.Cause(ctx))
	case cmd.ProcessState == nil:
		return -1, fmt.Errorf("could not start: %w", err)
	case !cmd.ProcessState.Exited():
		return -1, fmt.Errorf("ended by %s", cmd.ProcessState)
	case err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay):
		return -1, fmt.Errorf("lost its output: %w", err)
	}
	return cmd.ProcessState.ExitCode(), nil
}
