package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) closeVerb() *cobra.Command {
	var options session.CloseOptions
	verb := &cobra.Command{
		Use: "close [SECTION]", Args: arguments(0, 1), ValidArgsFunction: a.completeSlugs(layout.SectionsDir),
		Short: "End the session, on evidence",
		Long: "Marks the session done if every step is ticked, every check passes, one fails without the work, " +
			"the earlier\n" +
			"tests still pass, the terms are as agreed, no file outside Changes was touched, " +
			"and strict verification passes.\n" +
			"Otherwise it lists every reason and changes nothing. After planning, it verifies and marks nothing done.",
		Example: "  coldstart close rate-limit\n" +
			"  coldstart close rate-limit --outside \"The lock file changed with the new library\"",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			options.Section, options.Catalogue, options.Progress = argument(args), a.catalogue(), progress{a}
			closed, err := session.Close(ctx, root, options)
			if problems := problem.From(err); problems != nil {
				p := a.page(a.Stderr)
				fmt.Fprintln(p, p.Red("Not closed,"), "and nothing was changed:")
			}
			if err != nil {
				return err
			}
			if closed.DryRun != nil {
				for i, problem := range closed.DryRun.Refusals {
					closed.DryRun.Refusals[i].Fix = a.spell(problem.Fix)
				}
				return show(a, closed, printDryRun)
			}
			return show(a, closed, printClosed)
		}),
	}
	textFlag(verb, &options.Next, "next", "the next session's first action, as `TEXT`")
	verb.Flags().BoolVar(&options.Confirm, "confirm", false, "confirm that the manual checks were made")
	textFlag(verb, &options.Outside, "outside", "`WHY` files outside Changes were touched")
	textFlag(verb, &options.Amend, "amend",
		"`WHY` the goal, a step, a check or a later session was removed or reworded")
	textFlag(verb, &options.NoProof, "no-proof", "`WHY` no check fails without the work")
	textFlag(verb, &options.ChangesTests, "changes-tests", "`WHY` the work changes what earlier tests expect")
	textFlag(verb, &options.Drop, "drop", "give the session up, with no checks, and say `WHY`")
	verb.Flags().BoolVar(&options.DryRun, "dry-run", false, "list what would run, and run none of it")
	a.formatFlag(verb)
	return verb
}

func printClosed(p page, closed session.Closed) {
	subject := term.Clean(fmt.Sprintf("Session %d of %s", closed.Session, closed.Section))
	switch closed.Outcome {
	case record.Done:
		fmt.Fprintln(p, subject, "is", p.Green("done")+qualifiers(p, closed.Evidence)+".")
	case record.Dropped:
		fmt.Fprintln(p, subject, "is", p.Yellow("dropped")+"; no check ran.")
	case record.Planned:
		p.say("The planning is closed; nothing was marked done.")
	default:
		fmt.Fprintln(p, subject, "was closed already; only the pointer moved.")
	}
	for _, why := range closed.Rework {
		p.field("Mend now, or the work will stop at", why)
	}
	printEvidence(p, closed.Evidence)
	if closed.Record != "" {
		row(p, "record", closed.Record)
	}
	fmt.Fprintln(p)
	printAnnouncement(p, closed.Now)
}

// qualifiers is what must be said in the same breath as "done".
func qualifiers(p page, evidence record.Evidence) string {
	if caveats := evidence.Caveats(); caveats != "" {
		return ", " + p.Yellow(caveats)
	}
	return ""
}

func row(p page, label, text string) { p.field("  "+term.Pad(label, len("exception")), text) }

func printEvidence(p page, evidence record.Evidence) {
	const most = 10
	for _, command := range evidence.Commands {
		took := (time.Duration(command.Millis) * time.Millisecond).String()
		row(p, "passed", command.Run+" ("+strings.Join(lists.Trimmed([]string{command.Tests(), took}), ", ")+")")
		if command.FailsWithout {
			row(p, "proved", "it fails without the work")
		}
	}
	if evidence.ProofDetail != "" {
		row(p, "proof", string(evidence.Proof)+": "+p.spell(evidence.ProofDetail))
	}
	if len(evidence.ChangedTests) > 0 {
		row(p, "tests", "changed: "+phrase.List(evidence.ChangedTests, most))
	}
	for _, check := range evidence.NotRun {
		row(p, "not run", check+" (manual)")
	}
	if evidence.Scope != "" {
		row(p, "scope", evidence.Scope)
	}
	for _, exception := range evidence.Exceptions {
		text := exception.String()
		if exception.Kind == record.ConfirmWaiver || exception.Kind == record.ScopeUnchecked { // the detail is above
			text = string(exception.Kind)
		}
		row(p, "exception", text)
	}
	if receipt := evidence.Receipt; receipt != nil {
		row(p, "verified", fmt.Sprintf("strictly, by all %d classes that apply", receipt.Applicable))
	}
}

func printDryRun(p page, closed session.Closed) {
	dryRun := closed.DryRun
	p.say("A dry run: nothing was run or written.")
	for _, command := range dryRun.Commands {
		p.field("Would run:", command)
	}
	if dryRun.Verifies {
		p.say("Would verify the record strictly.")
	} else {
		p.say("Would run no command.")
	}
	printEvidence(p, closed.Evidence)
	if len(dryRun.Refusals) > 0 {
		p.say("Would refuse already:")
		printProblems(p, dryRun.Refusals)
	}
}
