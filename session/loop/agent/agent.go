// Package agent calls a coding agent with nobody watching, and holds it to limits:
// on its time, its silence and its cost. It waits out rate limits.
//
// It knows nothing of sessions, and trusts nothing that the agent says of its work.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/shell"
)

// Options choose the agent, and its limits.
type Options struct {
	Host string   // one of hosts.HeadlessNames
	Args []string // more arguments for the host
	Line string   // a command, in place of a host

	Time     time.Duration // for one call
	Silence  time.Duration // with no output, and no file changed
	RateWait time.Duration // for rate limits to end, over one attempt
	Dollars  float64       // for all calls together; zero means no limit
}

// An Agent can be called by several goroutines at once.
type Agent struct {
	Options
	host   *hosts.Headless // nil for a command
	budget *budget
}

// New checks the options. At most jobs attempts will be made at once.
func New(options Options, jobs int) (*Agent, error) {
	a := &Agent{Options: options, budget: &budget{limit: options.Dollars, idle: jobs}}
	switch {
	case (a.Host == "") == (a.Line == ""):
		return nil, errors.New("give either --agent HOST or --agent-command CMD; the hosts are " +
			strings.Join(hosts.HeadlessNames(), ", "))
	case a.Line != "" && len(a.Args) > 0:
		return nil, errors.New("--agent-arg goes with --agent; put the argument in --agent-command itself")
	case a.Host != "":
		host, err := hosts.LookupHeadless(a.Host)
		if err != nil {
			return nil, fmt.Errorf("%w; for another, use --agent-command", err)
		}
		a.host = &host
	}
	if a.Dollars > 0 && (a.host == nil || !a.host.ReportsCost) {
		return nil, fmt.Errorf("%s reports no cost, so --max-cost could not be kept; limit the run with --for",
			cmp.Or(a.Host, "a command"))
	}
	return a, nil
}

// Find checks that the agent's program is there. One that is given by a relative
// path will be looked for in a worktree, so committed must say that it is there.
func (a *Agent) Find(committed func(name string) bool) error {
	program := ""
	if a.host != nil {
		program = a.host.Name
	} else if commands, err := shell.Words(a.Line); err != nil {
		return fmt.Errorf("--agent-command %w", err)
	} else if len(commands) > 0 {
		program = commands[0][0]
	}
	switch {
	case program == "" || interp.IsBuiltin(program) || strings.ContainsAny(program, "$~*?`"):
		return nil // only a run can tell
	case !isRelative(program):
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the agent's program %s cannot be run: %w; install it, or correct its name",
				phrase.Quote(program), errors.Unwrap(err))
		}
	case !committed(program):
		return fmt.Errorf("the agent's program %s is not committed, so no worktree has it; give its absolute path",
			phrase.Quote(program))
	}
	return nil
}

// A Task is one attempt.
type Task struct {
	Dir, Prompt string
	Env         []string
	Commands    []string // that the agent may run
	Log         io.Writer
	Waiting     func(time.Duration) // told of each wait for a rate limit
}

// CommandLine returns the command that would be run with a grant of those commands, as a shell takes it.
func (a *Agent) CommandLine(commands []string) string {
	allowance, _ := a.budget.offer() // with none, the command would never be run
	command := a.command(hosts.Grant{Commands: commands, Dollars: allowance})
	var words []string
	for _, variable := range command.Env {
		name, value, _ := strings.Cut(variable, "=")
		words = append(words, name+"="+phrase.ShellWord(value))
	}
	for _, arg := range command.Args {
		words = append(words, phrase.ShellWord(arg))
	}
	return cmp.Or(command.Line, strings.Join(words, " "))
}

func (a *Agent) command(grant hosts.Grant) shell.Command {
	if a.host == nil {
		return shell.Command{Line: a.Line}
	}
	args, env := a.host.Call(grant)
	return shell.Command{Args: slices.Concat([]string{a.host.Name}, args, a.Args), Env: env}
}

// Spent returns what the host has reported so far, in dollars.
func (a *Agent) Spent() float64 { return a.budget.total() }

// CheckBudget returns the [Limit] that an attempt would meet at once, if there is one.
func (a *Agent) CheckBudget() error {
	_, err := a.budget.offer()
	return err
}

// A Limit is the error of an attempt that a limit kept from being made.
type Limit string //nolint:errname // reads as what it is

func (l Limit) Error() string { return string(l) }

// The waits for a rate limit whose end is not known. Each is twice the last.
const (
	firstWait   = 5 * time.Second
	longestWait = 15 * time.Minute
)

// Attempt calls the agent, and again after each rate limit. If the last call
// went wrong, trouble says how, in words that follow "the agent".
func (a *Agent) Attempt(ctx context.Context, task Task) (trouble string, err error) {
	var waited time.Duration
	for backoff := firstWait; ; backoff = min(2*backoff, longestWait) {
		ended, err := a.call(ctx, task)
		if err != nil || !ended.limited {
			return ended.trouble, err
		}
		wait := backoff
		if ended.wait > 0 {
			// A host that is wrong must not be called in a tight loop.
			wait = max(ended.wait, backoff/5)
		}
		if waited += wait; waited > a.RateWait {
			return "", Limit(fmt.Sprintf("a rate limit outlasts --rate-wait %s", a.RateWait))
		}
		task.Waiting(wait)
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}
