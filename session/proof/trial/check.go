package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/proof/counts"
	"github.com/coldstart/coldstart/shell"
)

const allowMoreTime = "make it finish sooner, or raise `timeout:` in " + layout.ConfigFile

// An Outcome is how one run of a check ended.
type Outcome struct {
	Exit   int // -1 if there was none, as after a timeout
	Time   time.Duration
	Counts *counts.Counts // nil unless a runner's summary was recognised
	Output string         // its end, without colour codes

	// Failure is empty if the check passed. Otherwise it finishes the sentence
	// "the check …", and Fix says what to do.
	Failure, Fix string

	timedOut bool
	suites   counts.Suites
}

// Failed reports whether the check failed, which it can although it exited 0.
func (o Outcome) Failed() bool { return o.Failure != "" }

// ran returns how many tests ran to an end.
func (o Outcome) ran() int {
	if o.Counts == nil {
		return 0
	}
	return o.Counts.Passed + o.Counts.Failed
}

// Check runs a command, and takes over its output. Its Env should begin with
// [counts.Env]. The error is that of an interrupt.
func Check(ctx context.Context, command shell.Command) (Outcome, error) {
	var tail shell.Tail
	watcher := &counts.Watcher{Plain: &tail}
	command.Stdout, command.Stderr, command.Piped = watcher, watcher, watcher.Piped()
	began := time.Now()
	exit, err := command.Run(ctx)
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	o := Outcome{Exit: exit, Time: time.Since(began)}
	if tests, recognised := watcher.Counts(); recognised {
		o.Counts = &tests
	}
	o.suites, o.Output = suitesIn(command.Dir, watcher.Suites(command.Line)), tail.String()
	const makeItPass = "change the work until the command passes from the project's root"
	switch {
	case errors.Is(err, shell.ErrTimeout):
		o.timedOut, o.Failure = true, fmt.Sprintf("was stopped after %s", command.Timeout)
		o.Fix = allowMoreTime
	case err != nil:
		o.Failure, o.Fix = fmt.Sprintf("gave no exit code: %v", err), makeItPass
	case exit != 0:
		o.Failure, o.Fix = fmt.Sprintf("exited %d", exit), makeItPass
	case o.Counts == nil:
	case o.Counts.Failed > 0:
		o.Failure = "exited 0, but " + phrase.Count(o.Counts.Failed, "test") + " failed"
		o.Fix = "make them pass; if the failures are only text that a test prints, keep that out of the output"
	case o.Counts.Passed == 0:
		o.Failure = "exited 0, but no test passed"
		o.Fix = "see that the tests it names exist, are not skipped, and run to their end"
	}
	return o, nil
}

// failedATest reports whether a run failed, and not only because there was nothing to run.
func (o Outcome) failedATest() bool { return o.Failed() && !o.foundNoTests() }

func (o Outcome) foundNoTests() bool {
	if o.ran() > 0 {
		return false
	}
	const nothingCollected = 5 // of pytest and unittest
	return o.Exit == 0 || o.Exit == nothingCollected && o.Counts != nil || slices.ContainsFunc(
		[]string{"No tests found", "No test files found", "no packages to test"},
		func(message string) bool { return strings.Contains(o.Output, message) },
	)
}

func (o *Outcome) failForFewerTests(without Outcome) {
	o.Failure = fmt.Sprintf("ran %s, but the same test files ran %d without the work",
		phrase.Count(o.ran(), "test"), without.ran())
	if o.Counts == nil {
		o.Failure = "ended before its tests were summed up, which it did not without the work"
	}
	o.Fix = "see that the code neither exits nor hides tests; " +
		"if fewer is right, say why with `coldstart close --no-proof WHY`"
}
