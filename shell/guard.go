package shell

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// ErrRecursion is wrapped by both sides of a tripped [Guard]: the error of
// [Enter] in the inner process, and of [Command.Run] in the outer one.
var ErrRecursion = errors.New("that would never end")

// A Guard forbids a command to call Coldstart on the project in Root.
type Guard struct {
	Root string
	Verb string // the one verb forbidden; empty means all that call Enter
}

const (
	// callersVar carries the guarded commands that a process runs inside.
	callersVar = "COLDSTART_CALLERS"
	// maxCallers stops a loop that moves to a fresh copy of the project on
	// every turn, which no Root can name.
	maxCallers = 6
)

// A caller is a guarded command that is waiting for this process.
type caller struct {
	Guards []Guard
	// Alarm is a file in which a forbidden call leaves its verb. An exit code
	// would not do: `! coldstart verify` and `|| true` lose it on the way up.
	Alarm string
}

// Enter is called by each verb that runs a project's commands, before it runs
// any. It fails if one of those very commands made the call.
func Enter(root, verb string) error {
	stack := callers()
	for _, c := range stack {
		forbids := func(g Guard) bool { return (g.Verb == "" || g.Verb == verb) && sameDir(g.Root, root) }
		if len(stack) >= maxCallers || slices.ContainsFunc(c.Guards, forbids) {
			c.raise(verb)
			return fmt.Errorf("%s was called by a command that Coldstart is running for the same project, and %w; "+
				"take the call out of that command", verb, ErrRecursion)
		}
	}
	return nil
}

func callers() []caller {
	var stack []caller
	_ = json.Unmarshal([]byte(os.Getenv(callersVar)), &stack) // unset at the top level
	return stack
}

// raise writes to the alarm file. It is best effort: the inner call fails whether or not its caller hears.
func (c caller) raise(verb string) {
	if f, err := os.OpenFile(c.Alarm, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(f, verb)
		_ = f.Close()
	}
}

func sameDir(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// guarded calls run with the NAME=value entry that carries the guards.
func guarded(guards []Guard, run func(variable string) (int, error)) (exit int, err error) {
	alarm, err := os.CreateTemp("", "coldstart-guard-")
	if err != nil {
		return -1, fmt.Errorf("could not start: %w", err)
	}
	defer os.Remove(alarm.Name()) //nolint:errcheck // an empty temporary file
	stack, err := json.Marshal(append(callers(), caller{guards, alarm.Name()}))
	if err = errors.Join(err, alarm.Close()); err != nil {
		return -1, fmt.Errorf("could not start: %w", err)
	}
	exit, err = run(callersVar + "=" + string(stack))
	if raised, _ := os.ReadFile(alarm.Name()); len(raised) > 0 {
		verb, _, _ := strings.Cut(string(raised), "\n")
		return -1, fmt.Errorf("calls Coldstart's %s on this same project, and %w; "+
			"take that call out of the command", verb, ErrRecursion)
	}
	return exit, err
}
