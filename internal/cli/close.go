package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) closeVerb() *cobra.Command {
	var options session.CloseOptions
	verb := &cobra.Command{
		Use: "close", Args: arguments(0, 0),
		Short: "End the session, on evidence",
		Long: "Marks the session done if every step is ticked, every command check passes now, manual checks are\n" +
			"confirmed, no step or check was weakened, no file outside Changes was touched, and strict verification\n" +
			"passes. Otherwise it lists every reason and changes nothing. After planning, it verifies and marks nothing done.",
		Example: "  coldstart close\n  coldstart close --confirm --outside \"The lock file changed with the new library\"",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, _ []string) error {
			options.Catalogue, options.Progress = a.catalogue(), a.Stderr
			closed, err := session.Close(ctx, root, options)
			if problems := problem.From(err); problems != nil {
				p := a.page(a.Stderr)
				fmt.Fprintln(p, p.Red("Not closed,"), "and nothing was changed:")
			}
			if err != nil {
				return err
			}
			if closed.Rehearsal != nil {
				for i, problem := range closed.Rehearsal.Refusals {
					closed.Rehearsal.Refusals[i].Fix = a.spell(problem.Fix)
				}
				return show(a, closed, printRehearsal)
			}
			return show(a, closed, printClosed)
		}),
	}
	textFlag(verb, &options.Next, "next", "the next session's first action, as `TEXT`")
	verb.Flags().BoolVar(&options.Confirm, "confirm", false, "confirm that the manual checks were made")
	textFlag(verb, &options.Outside, "outside", "`WHY` files outside Changes were touched")
	textFlag(verb, &options.Amend, "amend", "`WHY` a step or check was removed or reworded")
	textFlag(verb, &options.Drop, "drop", "give the session up, with no checks, and say `WHY`")
	verb.Flags().BoolVar(&options.DryRun, "dry-run", false, "list what would run, and run none of it")
	a.formatFlag(verb)
	return verb
}

func printClosed(p page, closed session.Closed) {
	subject := term.Clean(fmt.Sprintf("Session %d of %s", closed.Session, closed.Section))
	switch closed.Outcome {
	case record.Done:
		fmt.Fprintln(p, subject, "is", p.Green("done")+".")
	case record.Dropped:
		fmt.Fprintln(p, subject, "is", p.Yellow("dropped")+"; no check ran.")
	case record.Planned:
		p.say("The planning is closed; nothing was marked done.")
	default:
		p.say("The session was finished already; only the pointer moved.")
	}
	for _, number := range closed.Rework {
		p.say(fmt.Sprintf(`Session %d has "and" in its goal or an ambiguous check: mend it now, or the work will stop there.`, number))
	}
	if closed.Resumed {
		p.say("This finished a close that was cut short; nothing was run again.")
	}
	printEvidence(p, closed.Evidence)
	if closed.Record != "" {
		row(p, "record", closed.Record)
	}
	fmt.Fprintln(p)
	printAnnouncement(p, closed.Now)
}

func row(p page, label, text string) { p.field("  "+term.Pad(label, len("verified")), text) }

func printEvidence(p page, evidence record.Evidence) {
	const most = 10
	for _, command := range evidence.Commands {
		row(p, "passed", fmt.Sprintf("%s (%s)", command.Run, time.Duration(command.Millis)*time.Millisecond))
	}
	for _, check := range evidence.NotRun {
		row(p, "not run", check+" (manual)")
	}
	if evidence.Scope != "" {
		row(p, "scope", evidence.Scope)
	}
	for _, departure := range []struct {
		label string
		items []string
		why   string
	}{
		{"outside", evidence.Outside, evidence.Reasons.Outside},
		{"widened", evidence.Widened, "added to Changes since the start"},
		{"amended", evidence.Amended, evidence.Reasons.Amend},
	} {
		if len(departure.items) > 0 && departure.why != "" {
			row(p, departure.label, phrase.List(departure.items, most)+" ("+departure.why+")")
		}
	}
	if evidence.Reasons.Drop != "" {
		row(p, "why", evidence.Reasons.Drop)
	}
	if receipt := evidence.Receipt; receipt != nil {
		row(p, "verified", fmt.Sprintf("strictly, by %d of %d classes", receipt.Applicable, receipt.Registered))
	}
}

func printRehearsal(p page, closed session.Closed) {
	rehearsal := closed.Rehearsal
	p.say("A dry run: nothing was run or written.")
	for _, command := range rehearsal.Commands {
		p.field("Would run:", command)
	}
	if rehearsal.Verifies {
		p.say("Would verify the record strictly.")
	} else {
		p.say("Would run no command.")
	}
	printEvidence(p, closed.Evidence)
	if len(rehearsal.Refusals) > 0 {
		p.say("Would refuse already:")
		printProblems(p, rehearsal.Refusals)
	}
}
