package targets

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/magefile/mage/mg"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/cli"
)

func init() {
	// The matrix runs this same program, whose main belongs to Mage.
	checks.ServeChild()
	// Left over in an environment, either would make any target exit 0 without running.
	_, _ = os.Unsetenv("MAGEFILE_LIST"), os.Unsetenv("MAGEFILE_HELP")
}

// A command is the binary's command line for one call of a target.
type command struct {
	args      []string
	typed     []string // the target's flags as they were typed
	namespace string   // such as "cs:", if it was typed
}

var (
	claiming sync.Mutex
	claimed  = 1 // os.Args up to here belong to earlier targets
)

// call begins a verb's command line, and claims the flags that were typed after
// its target. Mage passes only the last of a repeated flag; these have them all.
func call(verb string) *command {
	claiming.Lock()
	defer claiming.Unlock()
	c := &command{args: []string{verb}}
	for i := claimed; i < len(os.Args); i++ {
		word := strings.ToLower(os.Args[i])
		namespace := word[:strings.LastIndexByte(word, ':')+1]
		if name := word[len(namespace):]; strings.HasPrefix(word, "-") || name != verb && (name != "go" || verb != "start") {
			continue
		}
		for claimed = i + 1; claimed < len(os.Args) && strings.HasPrefix(os.Args[claimed], "-"); claimed++ {
			c.typed = append(c.typed, os.Args[claimed])
		}
		c.namespace = namespace
		break
	}
	return c
}

// values returns every value given to a flag. If they do not end with the one
// that was passed, the call came from Go code and not from the command line.
func (c *command) values(flag string, passed *string) []string {
	if passed == nil {
		return nil
	}
	var values []string
	for _, word := range c.typed {
		if name, value, _ := strings.Cut(word, "="); strings.EqualFold(name, "-"+strings.ReplaceAll(flag, "-", "")) {
			values = append(values, value)
		}
	}
	if len(values) == 0 || values[len(values)-1] != *passed {
		return []string{*passed}
	}
	return values
}

func (c *command) text(flag string, passed *string) *command {
	for _, value := range c.values(flag, passed) {
		c.args = append(c.args, "--"+flag+"="+value)
	}
	return c
}

func (c *command) toggle(flag string, on *bool) *command {
	if on != nil && *on {
		c.args = append(c.args, "--"+flag)
	}
	return c
}

func (c *command) common(root, format *string) *command {
	return c.text("root", root).text("format", format)
}

// argument passes a flag as the verb's argument, so it must come last.
func (c *command) argument(flag string, passed *string) *command {
	c.args = append(append(c.args, "--"), c.values(flag, passed)...)
	return c
}

// run returns the one kind of error whose exit code Mage keeps.
func (c *command) run(ctx context.Context) error {
	// At its -t deadline Mage exits 1 at once. Ending first leaves time to stop child processes, and exits 2.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/4, 2*time.Second)))
		defer cancel()
	}
	mage := "mage "
	if _, err := exec.LookPath("mage"); err != nil {
		mage = "go tool mage "
	}
	exit := cli.Run(ctx, cli.Invocation{Args: c.args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Mage: mage + c.namespace})
	if exit != 0 {
		return mg.Fatalf(exit, "%s exited %d", c.args[0], exit)
	}
	return nil
}
