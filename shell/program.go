package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// The exit codes that shells give for a program that did not run, or did not exit.
//
//nolint:errname // they are codes first
const (
	cannotExecute interp.ExitStatus = 126
	notFound      interp.ExitStatus = 127
	signalled     interp.ExitStatus = 128 // plus the signal's number
)

// program runs one program. The interpreter's own way to do so would leave it
// the terminal, and leave its children behind.
func (r *run) program(ctx context.Context, in interp.HandlerContext, args []string) error {
	path, err := interp.LookPathDir(in.Dir, in.Env, args[0])
	if err != nil {
		if file, ok := bareScript(in.Dir, args[0]); ok {
			return r.script(ctx, in, file, args)
		}
		if strings.Contains(args[0], "/") && !errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintf(in.Stderr, "%s: %v\n", args[0], err)
			return cannotExecute
		}
		fmt.Fprintf(in.Stderr, "%s: not found\n", args[0])
		return notFound
	}
	var output cutOff
	if relay, ok := in.Stdout.(*relay); ok && isFilter(args[0]) {
		output.relay, in.Stdout = relay, &output
	}
	cmd, err := r.start(ctx, in, path, args)
	switch {
	case errors.Is(err, errNotAProgram):
		return r.script(ctx, in, path, args)
	case err != nil:
		fmt.Fprintln(in.Stderr, err)
		return cannotExecute
	}
	_ = cmd.Wait() // its state says all that counts
	r.processes.exited()

	state, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case cmd.ProcessState.Success(), output.closed.Load():
		return nil
	case state.Signaled():
		status := signalled + interp.ExitStatus(state.Signal()) //nolint:gosec // signals are below 128
		if ctx.Err() == nil {
			r.signalExits.Store(status, cmd.ProcessState)
		}
		return status
	}
	// Windows has codes past 255, and none may wrap around to 0.
	return interp.ExitStatus(min(uint(state.ExitStatus()), 255)) //nolint:gosec // bounded here
}

func (r *run) start(ctx context.Context, in interp.HandlerContext, path string, args []string) (*exec.Cmd, error) {
	for delay := time.Millisecond; ; delay *= 2 {
		cmd := exec.CommandContext(ctx, path)
		cmd.Args, cmd.Dir, cmd.Env, cmd.WaitDelay = args, in.Dir, exported(in.Env), grace
		cmd.Stdin, cmd.Stdout, cmd.Stderr = in.Stdin, in.Stdout, in.Stderr
		// A script that the line just wrote may still be open in a process that is forking.
		if err := r.processes.start(cmd); !errors.Is(err, syscall.ETXTBSY) || delay > time.Second/4 {
			return cmd, err
		}
		time.Sleep(delay)
	}
}

// exported returns the variables that a program inherits.
func exported(env expand.Environ) []string {
	var entries []string
	for name := range env.Each { // an inner scope repeats a name; Get gives the one in force
		if variable := env.Get(name); variable.IsSet() && variable.Exported && variable.Kind == expand.String {
			entries = append(entries, name+"="+variable.String())
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// bareScript finds a script such as ./configure on Windows, where the search for a program wants an extension.
func bareScript(dir, name string) (path string, ok bool) {
	if runtime.GOOS != "windows" || !strings.ContainsAny(name, `/\`) {
		return "", false
	}
	if path = name; !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	info, err := os.Stat(path)
	return path, err == nil && info.Mode().IsRegular()
}

// script interprets a file that the system cannot run: one with no #! line, or any on Windows.
func (r *run) script(ctx context.Context, in interp.HandlerContext, path string, args []string) error {
	text, err := os.ReadFile(path)
	if first, _, _ := bytes.Cut(text, []byte("\n")); err != nil || bytes.Contains(first, []byte{0}) {
		fmt.Fprintf(in.Stderr, "%s: not a program for this system\n", args[0])
		return cannotExecute
	}
	file, err := syntax.NewParser().Parse(bytes.NewReader(text), args[0])
	if err != nil {
		fmt.Fprintln(in.Stderr, err)
		return cannotExecute
	}
	// A script that runs itself would take this process's memory, not its own.
	depth, _ := ctx.Value(scriptDepth{}).(int)
	if depth >= maxScriptDepth {
		return fmt.Errorf("runs scripts more than %d deep", maxScriptDepth)
	}
	in.Env = expand.ListEnviron(exported(in.Env)...)
	return r.interpret(context.WithValue(ctx, scriptDepth{}, depth+1), in, file, append([]string{"--"}, args[1:]...)...)
}

type scriptDepth struct{}

const maxScriptDepth = 100
