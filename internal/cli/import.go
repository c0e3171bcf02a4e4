package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/importer"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

func (a *app) importVerb() *cobra.Command {
	var options importer.Options
	verb := &cobra.Command{
		Use: "import KIND [PATH]", Args: arguments(1, 2),
		Short: "Bring in plans from a Markdown file or another tool",
		Long: "Turns another tool's features, plans and tasks into sections, " +
			"and its decision records into decisions. " +
			"KIND is one of " + strings.Join(importer.Kinds(), ", ") + ". " +
			"PATH is the plan's file, the tool's folder or a project that holds it; " +
			"without it, the usual place in this project is read.\n\n" +
			"The source is never changed, and what git ignores is not copied unless PATH names it. " +
			"Run again, it adds what is new in the source and overwrites nothing. " +
			"A malformed file is named and gives exit 1, and the rest are still imported.",
		Example: "  coldstart import speckit --dry-run\n  coldstart import markdown TODO.md\n" +
			"  coldstart import adr docs/architecture/decisions",
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return importer.Kinds(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			if options.Kind, options.Now = args[0], time.Now(); len(args) > 1 {
				options.Dir = args[1]
			}
			report, err := importer.Run(ctx, root, options)
			if err != nil {
				return err
			}
			if err := show(a, report, printImport); err != nil || len(report.Malformed) == 0 {
				return err
			}
			a.exit = failAfter(a, report, report.Malformed)
			return nil
		}),
	}
	verb.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would be imported, and write nothing")
	a.formatFlag(verb)
	return verb
}

// printImport ends with the counts, since the lists above them can be long.
func printImport(p page, report *importer.Report) {
	var malformed []importer.Remark
	for _, fault := range report.Malformed {
		malformed = append(malformed, importer.Remark{Path: fault.Path, Line: fault.Line, Message: fault.Message})
	}
	printRemarks(p, "Dead links, kept as text", report.DeadLinks)
	printRemarks(p, "Notes", report.Notes)
	printRemarks(p, "Left out", report.LeftOut)
	printRemarks(p, "Left out until repaired", malformed)
	printRemarks(p, "Commands that a close will run; read them first", report.Commands)

	counts := report.Counts
	from := " from " + report.Source + " (" + report.Tool + ")"
	switch {
	case len(report.Imported) == 0:
		p.say("Nothing new to import", from, ".")
	case report.DryRun:
		p.say("Would import", from, ":")
	default:
		p.say("Imported", from, ":")
	}
	count := func(n int, noun, detail string) {
		if n > 0 {
			p.say("  ", phrase.Count(n, noun), detail)
		}
	}
	count(counts.Sections, "section", fmt.Sprintf(": %s open, %s done there (not verified), %s dropped",
		phrase.Number(counts.Open), phrase.Number(counts.Done), phrase.Number(counts.Dropped)))
	count(counts.Blocked, "open section", " blocked, as in the source")
	count(counts.Sessions, "session", "")
	count(counts.Steps, "step", " from checkboxes, "+phrase.Number(counts.Ticked)+" ticked")
	count(counts.Unticked, "step", " left unticked in finished work")
	count(counts.AddedSteps, "step", " added: the title of open work that had no checkbox")
	count(counts.Needs, "need", " between sections")
	count(counts.Decisions, "decision", "")
	count(counts.Files, "other file", "")
	count(counts.Earlier, "item", " imported earlier, and left alone")
	if report.Ready != "" && !report.DryRun {
		p.say("To resume one, run `coldstart start ", phrase.ShellWord(report.Ready), "`.")
	}
}

func printRemarks(p page, title string, remarks []importer.Remark) {
	if len(remarks) == 0 {
		return
	}
	fmt.Fprintln(p, p.Bold(title+" ("+phrase.Number(len(remarks))+"):"))
	for _, remark := range remarks {
		p.PrintProblem(p, "  ", problem.Problem{Path: remark.Path, Line: remark.Line, Message: remark.Message})
	}
	fmt.Fprintln(p)
}
