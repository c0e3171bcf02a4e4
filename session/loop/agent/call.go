package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/shell"
)

// An ending is how one process of the agent ended.
type ending struct {
	trouble string
	limited bool          // by a rate limit
	wait    time.Duration // until that ends, if it is known
}

// A stoppedError says why the agent was stopped, in words that follow "the agent".
type stoppedError string

func (h stoppedError) Error() string { return string(h) }

// exitTryLater is EX_TEMPFAIL, with which any command can say that it met a rate limit.
const exitTryLater = 75

// call runs the agent once. Its error is not the agent's fault.
func (a *Agent) call(ctx context.Context, task Task) (ending, error) {
	allowance, err := a.budget.reserve()
	if err != nil {
		return ending{}, err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	overtime := time.AfterFunc(a.Time, func() { stop(stoppedError(fmt.Sprint("was stopped after ", a.Time))) })
	defer overtime.Stop()
	out := &output{log: task.Log, host: a.host, allowance: allowance, stop: stop, lastOutput: time.Now()}
	go a.watchSilence(running, out, task.Dir)

	command := a.command(hosts.Grant{Commands: task.Commands, Dollars: allowance})
	command.Dir, command.Stdin, command.Env = task.Dir, strings.NewReader(task.Prompt), append(command.Env, task.Env...)
	stdout, stderr := &stream{output: out}, &stream{output: out}
	command.Stdout, command.Stderr = stdout, stderr
	command.Guards = []shell.Guard{{Root: task.Dir, Verb: "run"}}
	exit, failure := command.Run(running)
	stdout.finish()
	stderr.finish()

	ended := out.ending(exit, failure, context.Cause(running))
	a.budget.settle(allowance, out.dollars, out.answered, exit < 0)
	if ctx.Err() != nil {
		return ending{}, context.Cause(ctx)
	}
	return ended, out.logErr
}

// ending reads how the process ended. The cause is nil unless it was stopped.
func (o *output) ending(exit int, failure, cause error) ending {
	const longest = 300
	var ended ending
	why := o.failure
	if why == "" && exit != 0 {
		why = strings.Join(o.last, " ")
	}
	halted, wasHalted := errors.AsType[stoppedError](cause)
	switch {
	case wasHalted:
		ended.trouble = string(halted)
	case failure != nil:
		ended.trouble = failure.Error()
	case exit != 0:
		ended.trouble = fmt.Sprint("exited ", exit)
	case why != "":
		ended.trouble = "gave up"
	}
	if why != "" {
		ended.trouble += ": " + phrase.Clip(why, longest)
	}
	limitExit := exitTryLater
	if o.host != nil {
		limitExit = o.host.LimitExit
	}
	if ended.limited = exit != 0 && exit == limitExit || isRateLimit(why); !o.resets.IsZero() {
		ended.wait = time.Until(o.resets).Round(time.Second)
	} else {
		ended.wait = waitIn(why)
	}
	return ended
}

// watchSilence stops an agent that neither prints nor changes a file. Some print only at their end.
func (a *Agent) watchSilence(ctx context.Context, out *output, dir string) {
	for active := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(a.Silence - time.Since(active)):
		}
		if active = out.lastOutputTime(); time.Since(active) < a.Silence {
			continue
		}
		if active = lastChange(dir); time.Since(active) >= a.Silence {
			out.stop(stoppedError(fmt.Sprint("was stopped after ", a.Silence, " of silence")))
			return
		}
	}
}

// lastChange returns when a file or folder in dir last changed.
func lastChange(dir string) (last time.Time) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // the agent is at work there
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) && info.ModTime().Before(time.Now()) {
			last = info.ModTime()
		}
		return nil
	})
	return last
}

// isRelative reports whether a program is found from the working folder, and not on the PATH.
func isRelative(program string) bool {
	return !filepath.IsAbs(program) && filepath.Base(program) != program
}
