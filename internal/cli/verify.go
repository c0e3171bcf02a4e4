package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/internal/receipt"
	"github.com/coldstart/coldstart/internal/term"
)

func (a *app) verifyVerb() *cobra.Command {
	var options checks.Options
	verify := a.withVerification(&options, &cobra.Command{
		Use:   "verify",
		Short: "Judge the record, and print a receipt",
		Long: "Runs each class that applies to this root, the project's own included, and ends with the one sentence " +
			"that the run supports. It never writes to the tree.",
		Example: "  coldstart verify\n  coldstart verify --only links,anchors\n" +
			"  coldstart verify --strict --format sarif",
	})
	verify.Flags().BoolVar(&options.Strict, "strict", false,
		"make ratchets errors, and prove that every class can fail")
	return verify
}

func (a *app) verifyStrictVerb() *cobra.Command {
	return a.withVerification(&checks.Options{Strict: true}, &cobra.Command{
		Use:   "verifystrict",
		Short: "Verify with ratchets as errors, and prove that every class can fail",
		Long: "This is `coldstart verify --strict`, which a close must pass. It adds the falsifiability matrix: " +
			"each class must catch a planted defect.",
		Example: "  coldstart verifystrict --format github",
	})
}

// withVerification gives a verb the flags and the body of verification.
func (a *app) withVerification(opts *checks.Options, verb *cobra.Command) *cobra.Command {
	verb.Flags().StringArrayVar(&opts.Only, "only", nil,
		"run only this `CLASS`; repeat it, or list several with commas")
	completeFlag(verb, "only", a.completeClasses)
	a.formatFlag(verb, receipt.Formats()...)
	verb.ValidArgsFunction = cobra.NoFileCompletions

	refuse := a.receiptOnError(verb, func(err error) error {
		return a.printReceipt(checks.Refuse(err, classes.Roster, *opts))
	})
	verb.RunE = func(verb *cobra.Command, args []string) error {
		if len(args) > 0 {
			const fix = "name a class with --only, or a folder with --root"
			return refuse(errors.New(verb.Name() + " takes no argument; " + fix))
		}
		ctx, stop := a.prepare(verb.Context())
		defer stop()
		catalogue := a.catalogue()
		opts.Verbs, opts.Flags, opts.Progress = catalogue.Verbs, catalogue.Flags, progress{a}
		return a.printReceipt(checks.Verify(ctx, a.rootDir, classes.Roster, *opts))
	}
	return verb
}

// receiptOnError gives a program that asked for a receipt one, even for a mistyped command. It does
// so for a bad flag, and returns the function that does it for any other error.
func (a *app) receiptOnError(verb *cobra.Command, printRefusal func(error) error) func(error) error {
	refuse := func(err error) error {
		if a.asksForJSON() {
			a.format = "json"
		}
		if a.format == "" || a.format == "text" {
			return err
		}
		return printRefusal(err)
	}
	verb.SetFlagErrorFunc(func(verb *cobra.Command, err error) error {
		return refuse(verb.Root().FlagErrorFunc()(verb, err))
	})
	return refuse
}

// progress passes lines to stderr with control codes escaped.
type progress struct{ *app }

func (p progress) Write(line []byte) (int, error) {
	_, err := fmt.Fprintln(p.Stderr, term.For(p.Stderr).Dim(term.Clean(strings.TrimSuffix(string(line), "\n"))))
	return len(line), err
}

// printReceipt prints a receipt, and takes its exit code for the invocation's.
func (a *app) printReceipt(r checks.Receipt) error {
	r = a.respell(r)
	defer a.finishReceipt(r)
	return receipt.Write(a.out, cmp.Or(a.format, "text"), r)
}

// finishReceipt makes a written receipt safe for a terminal, and sets the exit code.
func (a *app) finishReceipt(r checks.Receipt) {
	if a.format == "json" || a.format == "sarif" {
		escaped := escapeControls(a.out.String())
		a.out.Reset()
		a.out.WriteString(escaped)
	}
	// Where the receipt goes to a file or a program, a person must still learn why.
	if !term.IsTerminal(a.out) {
		for _, line := range term.Lines(r.Error) {
			fmt.Fprintln(a.Stderr, "coldstart:", line)
		}
	}
	a.exit = r.Exit
}

// respell gives the receipt's remedies as this user would type them.
func (a *app) respell(r checks.Receipt) checks.Receipt {
	if r.Exit == exitOK && r.Count(checks.Warning) == 0 {
		return r
	}
	// For the config's command. Any fault in getting it is in the receipt already.
	if root, err := a.openRoot(); err == nil {
		_ = root.Close() // a folder's handle
	}
	r.Error = a.spell(r.Error)
	for i := range r.Classes {
		class := &r.Classes[i]
		for j := range class.Findings {
			class.Findings[j].Fix = a.spell(class.Findings[j].Fix)
		}
	}
	return r
}
