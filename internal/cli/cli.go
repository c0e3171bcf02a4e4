// Package cli is the command line, which the binary and the Mage targets share.
// It turns arguments into calls of the floors below, their results into text or
// JSON, and their errors into exit codes.
//
// It decides nothing about a record. Each verb is declared once, and the help,
// the completions and the reference page all come from that declaration.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
)

// The exit codes.
const (
	exitOK     = 0
	exitFault  = 1 // the tree is at fault
	exitBroken = 2 // Coldstart or its invocation broke
)

// An Invocation is one call of the command line.
type Invocation struct {
	Args           []string // without the program's name
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Mage is how the caller's targets are invoked, up to their name, such as
	// "mage " or "mage cs:". It is empty for the binary.
	Mage string

	Process Process // nil leaves the process as it is
}

// A Process owns the settings that outlast an invocation, such as those of signals and the collector.
type Process interface {
	// Prepare comes before a verb that may take a while. Hooks and look have no time for it.
	Prepare(ctx context.Context) (context.Context, context.CancelFunc)
	// SurviveClosedPipe comes before a hook's reply, since the host may have stopped listening.
	SurviveClosedPipe()
}

// Run carries out an invocation and returns its exit code. It never panics.
func Run(ctx context.Context, invocation Invocation) (exit int) {
	a := &app{Invocation: invocation, out: &output{to: invocation.Stdout}, config: record.DefaultConfig()}
	defer func() {
		if cause := recover(); cause != nil {
			exit = a.fail(fmt.Errorf("internal error: %v", cause))
		}
		// A result that never arrived is no result.
		if err := a.out.flush(); err != nil && !a.neverFails {
			fmt.Fprintln(a.Stderr, "coldstart: write the result:", err)
			exit = exitBroken
		}
	}()
	top := a.topCommand()
	top.SetArgs(append([]string{}, invocation.Args...)) // nil would mean os.Args
	if err := top.ExecuteContext(ctx); err != nil {
		return a.fail(err)
	}
	return a.exit
}

// An app is the state of one invocation.
type app struct {
	Invocation
	out       *output
	described *cobra.Command // see everyVerb

	rootDir string // --root
	format  string // --format
	config  record.Config

	exit       int  // for a verb whose printed result carries its own code
	neverFails bool // set by the hook, whose host must always see exit 0
}

func (a *app) topCommand() *cobra.Command {
	top := &cobra.Command{
		Use:   "coldstart",
		Short: "A session harness for coding agents",
		Long: "Coldstart lets a coding agent begin each session from the project's saved state, " +
			"and end it only on evidence.\n\n" +
			"Exit 0: it did its job. Exit 1: the tree is at fault. Exit 2: Coldstart or its invocation broke.",
		Example:       "  coldstart init\n  coldstart plan \"Rate limiting\"\n  coldstart start\n  coldstart close",
		SilenceErrors: true, SilenceUsage: true,
		Args: cobra.ArbitraryArgs,
		RunE: func(top *cobra.Command, args []string) error {
			if version, _ := top.Flags().GetBool("version"); version {
				fmt.Fprintln(a.out, "coldstart", checks.Revision())
				return nil
			}
			return helpOrUnknown(top, args)
		},
	}
	top.Flags().Bool("version", false, "print the revision")
	top.PersistentFlags().Var(&once{value: &a.rootDir}, "root",
		"use the record in `DIR`, instead of looking upwards for one")
	_ = top.MarkPersistentFlagDirname("root") // fails only for a flag that is not there
	top.SetIn(a.Stdin)
	top.SetOut(a.out)
	top.SetErr(a.Stderr)
	top.SetFlagErrorFunc(func(verb *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, verb.CommandPath())
	})
	a.addVerbs(top)
	return top
}

// openRoot opens the root and reads its config. A missing config is left to the
// verbs that need one; one from a newer Coldstart stops them all.
func (a *app) openRoot() (*store.Root, error) {
	root, err := store.Locate(a.rootDir)
	if err != nil {
		return nil, err
	}
	if a.config, err = record.ReadConfig(root); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, root.Close())
	}
	root.Notify = a.notify
	return root, nil
}

// An action is the body of a verb that works on a root.
type action func(ctx context.Context, root *store.Root, args []string) error

// onRoot runs an action on the root.
func (a *app) onRoot(do action) func(*cobra.Command, []string) error {
	return func(verb *cobra.Command, args []string) error {
		root, err := a.openRoot()
		if err != nil {
			return err
		}
		defer root.Close() //nolint:errcheck // a folder's handle
		ctx, stop := a.prepare(verb.Context())
		defer stop()
		return do(ctx, root, args)
	}
}

func (a *app) prepare(ctx context.Context) (context.Context, context.CancelFunc) {
	if a.Process == nil {
		return context.WithCancel(ctx)
	}
	return a.Process.Prepare(ctx)
}
