package targets

import (
	"context"
	"os"
	"os/exec"
	"time"

	"github.com/magefile/mage/mg"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/internal/cli"
	"github.com/coldstart/coldstart/internal/process"
)

func init() {
	// The matrix runs this same program, whose main belongs to Mage.
	checks.ServeChild(classes.Roster)
	// Left over in an environment, either would make any target exit 0 without running.
	_, _ = os.Unsetenv("MAGEFILE_LIST"), os.Unsetenv("MAGEFILE_HELP")
}

// A command is one call of a target, on its way to becoming the binary's command line.
type command struct {
	verb    string
	toggles []string
	texts   []text
}

// A text is a flag with the value that Mage passed, which is only the last one typed.
type text struct {
	flag, passed string
	positional   bool // the verb takes it as its argument
}

func call(verb string) *command { return &command{verb: verb} }

func (c *command) text(flag string, passed *string) *command {
	if passed != nil {
		c.texts = append(c.texts, text{flag: flag, passed: *passed})
	}
	return c
}

func (c *command) toggle(flag string, on *bool) *command {
	if on != nil && *on {
		c.toggles = append(c.toggles, "--"+flag)
	}
	return c
}

func (c *command) common(root, format *string) *command {
	return c.text("root", root).text("format", format)
}

// argument passes a flag as the verb's argument.
func (c *command) argument(flag string, passed *string) *command {
	if passed != nil {
		c.texts = append(c.texts, text{flag: flag, passed: *passed, positional: true})
	}
	return c
}

// args returns the binary's command line, with every value that was typed for a repeated flag.
func (c *command) args(typed typedTarget) []string {
	flags, positional := append([]string{c.verb}, c.toggles...), []string{"--"}
	for _, t := range c.texts {
		values := typed.values(t.flag)
		if values == nil {
			values = []string{t.passed}
		}
		for _, value := range values {
			if t.positional {
				positional = append(positional, value)
			} else {
				flags = append(flags, "--"+t.flag+"="+value)
			}
		}
	}
	return append(flags, positional...)
}

// run returns the one kind of error whose exit code Mage keeps.
func (c *command) run(ctx context.Context) error {
	// At its -t deadline Mage exits 1 at once. Ending first leaves time to stop child processes, and exits 2.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/4, 2*time.Second)))
		defer cancel()
	}
	typed := takeTyped(c)
	invocation := cli.Invocation{
		Args: c.args(typed), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Process: process.Shared{},
	}
	// A dependency cannot tell under what names the targets were imported, if any.
	// Its remedies are left to the config's command.
	if namespace, ok := typed.names(c.verb); ok {
		invocation.Mage = mageProgram() + " " + namespace
	}
	if exit := cli.Run(ctx, invocation); exit != 0 {
		return mg.Fatalf(exit, "%s exited %d", c.verb, exit)
	}
	return nil
}

func mageProgram() string {
	if _, err := exec.LookPath("mage"); err != nil {
		return "go tool mage"
	}
	return "mage"
}
