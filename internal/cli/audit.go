package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/receipt"
	"github.com/coldstart/coldstart/session/audit"
)

func (a *app) auditVerb() *cobra.Command {
	var options audit.Options
	verb := &cobra.Command{
		Use: "audit", ValidArgsFunction: cobra.NoFileCompletions,
		Short: "Test that finished work is done, and still holds",
		Long: "Runs the command checks of all done sessions, each distinct command once, and names those that\n" +
			"no longer hold. With --since, it trusts no record: each session that became done on this branch is\n" +
			"proved again, on the terms that the base holds. It never writes to the tree.",
		Example: "  coldstart audit\n  coldstart audit --since origin/main --format markdown",
	}
	textFlag(verb, &options.Since, "since", "audit what this branch has done since it left `REF`")
	verb.Flags().BoolVar(&options.Strict, "strict", false,
		"make errors of exceptions, and of files that no session covers")
	a.formatFlag(verb, receipt.AuditFormats()...)
	refuse := a.receiptOnError(verb, func(err error) error { return a.printAudit(audit.Refuse(err, options)) })
	verb.RunE = func(verb *cobra.Command, args []string) error {
		if len(args) > 0 {
			return refuse(errors.New("audit takes no argument; name a branch with --since, or a folder with --root"))
		}
		ctx, stop := a.prepare(verb.Context())
		defer stop()
		options.Progress = progress{a}
		return a.printAudit(audit.Run(ctx, a.rootDir, options))
	}
	return verb
}

// printAudit is printReceipt for an audit.
func (a *app) printAudit(r audit.Report) error {
	r.Receipt = a.respell(r.Receipt)
	defer a.finishReceipt(r.Receipt)
	return receipt.WriteAudit(a.out, cmp.Or(a.format, "text"), r)
}
