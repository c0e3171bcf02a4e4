package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/loop"
)

func (a *app) runVerb() *cobra.Command {
	var options loop.Options
	verb := &cobra.Command{
		Use: "run [SECTION]...", Args: arguments(0, math.MaxInt),
		ValidArgsFunction: a.completeSlugs(layout.SectionsDir),
		Short:             "Have an agent work through the plan, and judge it",
		Long: "Hands each ready session of the committed plan to an agent, in a worktree of its own, and closes it\n" +
			"where the agent has no say. Done work is merged into a new branch. Your checkout is left alone, and\n" +
			"nothing is pushed. After an interrupt, the same command carries on. Exit 0 means that all the work\n" +
			"it took is done.",
		Example: "  coldstart run --agent claude --jobs 3 --max-cost 20\n" +
			"  coldstart run rate-limit --agent-command \"my-agent --stdin\"",
		PreRunE: func(verb *cobra.Command, _ []string) error { return checkLimits(verb, options) },
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			display := newJobDisplay(a.page(a.Stderr), a.Stderr)
			options.Sections, options.Catalogue = args, a.catalogue()
			options.Report, options.Programs = display.report, ownFolder()
			result, err := loop.Run(ctx, root, options)
			display.close()
			return a.showRun(result, options.DryRun, err)
		}),
	}
	flags := verb.Flags()
	textFlag(verb, &options.Agent.Host, "agent", "call the agent `HOST`: "+strings.Join(hosts.HeadlessNames(), ", "))
	completeFlag(verb, "agent", cobra.FixedCompletions(hosts.HeadlessNames(), cobra.ShellCompDirectiveNoFileComp))
	flags.StringArrayVar(&options.Agent.Args, "agent-arg", nil,
		"pass `ARG` to the host, to grant more or to pick a model; repeat it for more")
	textFlag(verb, &options.Agent.Line, "agent-command",
		"run `CMD` as the agent, with the prompt on its standard input")
	flags.IntVar(&options.Jobs, "jobs", 1, "work on up to `N` sections at once")
	flags.IntVar(&options.Attempts, "attempts", 3, "give each session up to `N` attempts")
	flags.DurationVar(&options.For, "for", 0, "stop the whole run after `DURATION`, such as 8h")
	flags.Float64Var(&options.Agent.Dollars, "max-cost", 0, "stop once the host has reported `USD` dollars")
	flags.DurationVar(&options.Agent.Time, "attempt-time", time.Hour, "stop an attempt after `DURATION`")
	flags.DurationVar(&options.Agent.Silence, "silence", 15*time.Minute,
		"stop an agent that prints nothing and changes no file for `DURATION`")
	flags.DurationVar(&options.Agent.RateWait, "rate-wait", 6*time.Hour,
		"wait up to `DURATION` for a rate limit to end")
	flags.BoolVar(&options.DryRun, "dry-run", false, "print the order of work and the agent's command, and run nothing")
	a.formatFlag(verb)
	return verb
}

// checkLimits refuses a limit that would read as none, or allow nothing.
func checkLimits(verb *cobra.Command, o loop.Options) error {
	var faults []error
	for _, limit := range []struct {
		flag     string
		positive bool
	}{
		{"jobs", o.Jobs > 0},
		{"attempts", o.Attempts > 0},
		{"for", o.For > 0},
		{"attempt-time", o.Agent.Time > 0},
		{"silence", o.Agent.Silence > 0},
		{"rate-wait", o.Agent.RateWait > 0},
		{"max-cost", o.Agent.Dollars > 0 && !math.IsInf(o.Agent.Dollars, 0)},
	} {
		if flag := verb.Flag(limit.flag); flag.Changed && !limit.positive {
			faults = append(faults, fmt.Errorf("--%s must be more than 0, not %s", limit.flag, flag.Value))
		}
	}
	return errors.Join(faults...)
}

// ownFolder lets an agent call this program by name, although the user called it by its path.
func ownFolder() string {
	self, err := os.Executable()
	if err != nil || strings.TrimSuffix(filepath.Base(self), ".exe") != "coldstart" {
		return ""
	}
	return filepath.Dir(self)
}

// showRun prints the result, which a run has even if it was interrupted.
func (a *app) showRun(result loop.Result, dryRun bool, err error) error {
	if result.Sections == nil {
		return err
	} else if result.Incomplete {
		a.exit = exitFault
	}
	switch {
	case a.format == "json" && err == nil:
		return writeJSON(a, result, verdict{Schema: schema, Exit: a.exit})
	case dryRun:
		printOrder(a.page(a.out), result)
	default:
		printRun(a.page(a.out), result)
	}
	if err != nil {
		a.exit = failAfter(a, result, err)
	}
	return nil
}

func printOrder(p page, result loop.Result) {
	p.say("A dry run: nothing was run or made.")
	for _, turn := range result.Order {
		p.field(fmt.Sprintf("%d.", turn.Round), fmt.Sprintf("%s, session %d", turn.Slug, turn.Session))
		fmt.Fprintln(p, "  ", term.Clean(turn.Command))
	}
	if len(result.Order) == 0 {
		p.say("Nothing is ready.")
	}
	for _, section := range result.Sections {
		if !slices.ContainsFunc(result.Order, func(turn loop.Turn) bool { return turn.Slug == section.Slug }) {
			p.field("Would leave", section.Slug+": "+cmp.Or(section.Reason, string(section.Outcome)))
		}
	}
}

func printRun(p page, result loop.Result) {
	done, notStarted := 0, 0
	for _, section := range result.Sections {
		printSection(p, section)
		switch section.Outcome {
		case loop.Done:
			done++
		case loop.NotStarted:
			notStarted++
		default:
		}
	}
	if result.Branch == "" {
		p.say("Nothing is ready, so no agent was called. `coldstart board` shows the plan.")
		return
	}
	fmt.Fprintln(p)
	taken := phrase.Count(len(result.Sections)-notStarted, "section")
	summary := fmt.Sprintf("%d of %s done.", done, taken)
	if result.Merged > 0 {
		summary = fmt.Sprintf("%d of %s done, on %s.", done, taken, result.Branch)
	}
	if notStarted > 0 {
		summary += " " + phrase.Count(notStarted, "other section") + " not started."
	}
	p.say(summary)
	if result.Dollars > 0 {
		p.field("Cost:", fmt.Sprintf("$%.2f", result.Dollars))
	}
	if result.Stopped != "" {
		p.field("Stopped:", result.Stopped+". The same command carries on.")
	}
	if len(result.FollowUps) > 0 {
		p.field("Follow-ups, not run:", strings.Join(result.FollowUps, ", "))
	}
	if result.Merged > 0 {
		since := "--since " + result.Since[:12]
		p.say("Review: `git switch ", result.Branch, "`,",
			" then `coldstart show ", since, "` and `coldstart audit ", since, "`")
		p.say("Merge: switch back, then `git merge ", result.Branch, "`")
	}
}

func printSection(p page, section loop.Section) {
	const widest = len(loop.NeedsPerson)
	label, text := term.Pad(string(section.Outcome), widest), section.Slug
	switch section.Outcome {
	case loop.Done:
		label = p.Green(label)
	case loop.NeedsPerson:
		label = p.Yellow(label)
	case loop.Failed:
		label = p.Red(label)
	case loop.NotStarted:
		label = p.Dim(label)
	}
	if section.Attempts > 0 {
		text += " (" + phrase.Count(section.Attempts, "attempt") + ")"
	}
	if section.Reason != "" {
		text += ": " + section.Reason
	}
	fmt.Fprintln(p, label, term.Clean(text))
	indent := strings.Repeat(" ", widest+1)
	if section.Branch != "" {
		p.say(indent, "take it up: `git switch ", phrase.ShellWord(section.Branch), "`,",
			" then `coldstart start ", phrase.ShellWord(section.Slug), "`")
	}
	if section.Log != "" && section.Outcome != loop.Done {
		fmt.Fprintln(p, indent+"log:", term.Clean(section.Log))
	}
}
