package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// A run is one execution of a Command. The parts of a pipeline and background
// jobs are goroutines that share it.
type run struct {
	piped       io.Writer
	negations   negations
	processes   processes
	jobs        sync.WaitGroup // the interpreters whose background jobs still run
	signalExits sync.Map       // from an exit code such as 137 to how a program died to give it
}

// A body is what a run executes, given a folder, variables and streams.
type body func(context.Context, interp.HandlerContext) error

func (r *run) prepare(line string, args []string) (body, error) {
	if len(args) > 0 {
		return func(ctx context.Context, in interp.HandlerContext) error { return r.program(ctx, in, args) }, nil
	}
	file, err := parse(line)
	if err != nil {
		return nil, err
	}
	relayPipes(file)
	r.negations.watch(file)
	return func(ctx context.Context, in interp.HandlerContext) error {
		return r.interpret(ctx, in, file, "-o", "pipefail")
	}, nil
}

// supervise executes body, and returns once all that it started has ended.
func (r *run) supervise(ctx context.Context, execute body, in interp.HandlerContext) error {
	ctx, stopJobs := context.WithCancel(ctx)
	defer stopJobs()
	result, jobsEnded := make(chan error, 1), make(chan struct{})
	go func() {
		result <- execute(ctx, in)
		r.jobs.Wait()
		close(jobsEnded)
	}()
	// Neither wait is endless: the interpreter cannot be stopped while it opens a named pipe.
	var err error
	select {
	case err = <-result:
	case <-ctx.Done():
		err = ctx.Err()
		awaitBriefly(jobsEnded)
	}
	r.processes.killAll()
	stopJobs()
	awaitBriefly(jobsEnded)
	return err
}

func awaitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(grace):
	}
}

// verdict turns what the interpreter returned into what [Command.Run] does.
func (r *run) verdict(err error, stderr io.Writer) (int, error) {
	status, exited := errors.AsType[interp.ExitStatus](err)
	if err != nil && !exited {
		return -1, err
	}
	if fault := r.negations.fault.Load(); fault != nil {
		fmt.Fprintln(stderr, fault.message)
		status = fault.status
	}
	if death, died := r.signalExits.Load(status); died {
		return -1, fmt.Errorf("ended by %s", death)
	}
	return int(status), nil
}

func (r *run) interpret(ctx context.Context, in interp.HandlerContext, file *syntax.File, params ...string) error {
	runner, err := interp.New(
		interp.Dir(in.Dir), interp.Env(in.Env), interp.StdIO(in.Stdin, in.Stdout, in.Stderr), interp.Params(params...),
		interp.CallHandler(adjustCall), interp.OpenHandler(r.open),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return r.exec }),
	)
	if err != nil {
		return fmt.Errorf("could not start: %w", err)
	}
	r.jobs.Add(1)
	defer func() {
		go func() {
			defer r.jobs.Done()
			runner.WaitBackground()
		}()
	}()
	return runner.Run(ctx, file)
}

func (r *run) exec(ctx context.Context, args []string) error {
	in := interp.HandlerCtx(ctx)
	if args[0] == judgeCommand {
		return r.judgeNegated(args[1:], interp.ExitStatus(in.LastExitStatus)) //nolint:gosec // it was a uint8
	}
	return r.program(ctx, in, args)
}

// adjustCall makes up for the interpreter being no process of its own.
func adjustCall(_ context.Context, args []string) ([]string, error) {
	isProcess := func(arg string) bool { return strings.Trim(arg, "0123456789") == "" }
	// $$ is Coldstart, and $PPID is whoever called it.
	isCaller := func(arg string) bool { return arg == strconv.Itoa(os.Getpid()) || arg == strconv.Itoa(os.Getppid()) }
	switch {
	case args[0] == "kill" && slices.ContainsFunc(args, isCaller):
		return nil, errors.New("ended by a signal to itself")
	case args[0] == "kill" && isProcess(args[len(args)-1]): // the builtin knows only its own jobs
		return append([]string{"sh", "-c", `kill "$@"`}, args...), nil
	case args[0] == "trap" && len(args) > 2: // no signal reaches it, and to name one would be an error
		events := slices.DeleteFunc(slices.Clone(args[2:]), func(name string) bool {
			return slices.Contains([]string{"HUP", "INT", "QUIT", "TERM"}, strings.TrimPrefix(name, "SIG"))
		})
		if len(events) == 0 {
			return []string{":"}, nil
		}
		return slices.Concat(args[:2], events), nil
	}
	return args, nil
}

// open opens the file of a redirection. The names of the standard streams mean
// the command's, and never Coldstart's own.
func (r *run) open(ctx context.Context, path string, flag int, mode os.FileMode) (io.ReadWriteCloser, error) {
	in := interp.HandlerCtx(ctx)
	switch path {
	case firstRelay:
		return &relay{next: in.Stdout, copy: r.piped}, nil
	case laterRelay:
		return &relay{next: in.Stdout}, nil
	case "/dev/stdout", "/dev/fd/1":
		return &keptOpen{to: in.Stdout}, nil
	case "/dev/stderr", "/dev/fd/2":
		return &keptOpen{to: in.Stderr}, nil
	case "/dev/stdin", "/dev/fd/0":
		return &keptOpen{from: in.Stdin}, nil
	case "/dev/tty":
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("the command has no terminal")}
	}
	file, err := interp.DefaultOpenHandler()(ctx, path, flag, mode)
	if err != nil {
		r.negations.openFailed.Store(true)
	}
	return file, err
}

// A keptOpen is a stream that stays open when its redirection ends.
type keptOpen struct {
	from io.Reader // nil is empty
	to   io.Writer // nil discards
}

func (b *keptOpen) Read(p []byte) (int, error) {
	if b.from == nil {
		return 0, io.EOF
	}
	return b.from.Read(p)
}

func (b *keptOpen) Write(p []byte) (int, error) {
	if b.to == nil {
		return len(p), nil
	}
	return b.to.Write(p)
}

func (*keptOpen) Close() error { return nil }
