package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) planVerb() *cobra.Command {
	var options session.PlanOptions
	verb := &cobra.Command{
		Use: "plan [TITLE]", Args: arguments(0, 1),
		Short: "Begin planning, with a new card if given a title",
		Long: "Declares a planning session. With TITLE it writes a new card: complete if the flags give a goal, a\n" +
			"step and a check, and otherwise a stub that shows what to fill in. The card becomes active if no\n" +
			"section is. One that is jotted down during a build leaves the build running. The title or slug of\n" +
			"a follow-up that has no session fills in that card.",
		Example: "  coldstart plan \"Rate limiting\"\n" +
			"  coldstart plan \"Drop the old cache\" --later --about \"Nothing reads it\"\n" +
			"  coldstart plan \"Fix login\" --goal \"Expired tokens get a 401\" --step \"Check the expiry\" \\\n" +
			"    --change 'auth/**' --check 'go test ./auth'",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			options.Title = argument(args)
			planned, err := session.Plan(ctx, root, options)
			if err != nil {
				return err
			}
			return show(a, planned, printPlanned)
		}),
	}
	flags := verb.Flags()
	textFlag(verb, &options.Goal, "goal", "one sentence of `TEXT` that is true when the session ends")
	textFlag(verb, &options.OneJob, "one-job", "`WHY` a goal with \"and\" is one job all the same")
	flags.StringArrayVar(&options.Read, "read", nil, "a `PATH` to read first (repeatable)")
	flags.StringArrayVar(&options.Steps, "step", nil, "the `TEXT` of a step (repeatable)")
	flags.StringArrayVar(&options.Changes, "change", nil, "a path or `GLOB` that the session may change (repeatable)")
	flags.StringArrayVar(&options.Commands, "check", nil, "a `COMMAND` that must pass at the close (repeatable)")
	flags.StringArrayVar(&options.Manual, "manual", nil, "the `TEXT` of a check that a person confirms (repeatable)")
	flags.StringSliceVar(&options.Needs, "needs", nil, "a `SECTION` that comes first (repeatable)")
	textFlag(verb, &options.NoProof, "no-proof", "`WHY` no check can fail without the work, as for a refactor")
	textFlag(verb, &options.ChangesTests, "changes-tests", "`WHY` the work changes what earlier tests expect")
	flags.BoolVar(&options.Later, "later", false,
		"only jot down a follow-up: the mode and the pointer stay as they are")
	textFlag(verb, &options.About, "about", "a few lines of `TEXT` for the top of the card")
	completeFlag(verb, "needs", a.completeSlugs(layout.SectionsDir))
	a.formatFlag(verb)
	return verb
}

func printPlanned(p page, planned session.Planned) {
	start := "`coldstart start`"
	if !planned.Active {
		start = "`coldstart start " + phrase.ShellWord(planned.Section) + "`"
	}
	switch {
	case planned.Created:
		p.field("Wrote", planned.Card)
	case planned.Card != "":
		p.field("Planning", planned.Card)
	default:
		p.say("Planning, with no active section. Write a card with `coldstart plan \"Title\"`.")
		return
	}
	if planned.TwoJobs {
		p.say("Its goal has \"and\", so it is probably two sessions: split it, or add a line \"One job: why\".")
	}
	switch {
	case planned.Later:
		p.say("It waits on the board; nothing else changed.")
	case planned.Mode == record.Build:
		p.say("The build goes on. Take this card up later with ", start, ".")
	case len(planned.Lacks) > 0:
		lacks := phrase.List(planned.Lacks, 3)
		p.say("It is a stub: edit the card to give it ", lacks, ", then end the planning with `coldstart close`.")
	case planned.Created:
		p.say("Build it with ", start, ", or end the planning with `coldstart close`.")
	default:
		p.say("End the planning with `coldstart close`.")
	}
}
