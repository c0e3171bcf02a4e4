package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func (a *app) inventoryVerb() *cobra.Command {
	verb := &cobra.Command{
		Use: "inventory", Args: arguments(0, 0),
		Short: "Show what is loaded, docked, guarded and on record",
		Long: "Prints where you left off, the always-loaded bytes against the budget, the dock, the rules with when\n" +
			"each host's hook last fired here, and the size of the record. It decides nothing and writes nothing.",
		Example: "  coldstart inventory",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, _ []string) error {
			inventory, err := session.TakeInventory(ctx, root)
			if err != nil {
				return err
			}
			return show(a, inventory, printInventory)
		}),
	}
	a.formatFlag(verb)
	return verb
}

const inBlock = "  "

func printInventory(p page, inventory session.Inventory) {
	fmt.Fprintln(p, p.Bold("Where you left off"))
	if inventory.Work == nil {
		fault := inventory.Faults[0]
		fault.Fix, fault.Detail = p.spell(fault.Fix), ""
		p.PrintProblem(p, inBlock, fault)
	} else {
		for _, line := range append(inventory.Work.Lines(p.spell), "Mode: "+string(inventory.Work.Mode)) {
			fmt.Fprintln(p, inBlock+term.Clean(line))
		}
	}

	fmt.Fprintln(p, "\n"+p.Bold("Always-loaded core"))
	core := inventory.Core
	p.say(inBlock, phrase.Count(core.Bytes, "byte"), " of a budget of ", phrase.Number(core.Budget),
		when(core.Bytes > core.Budget, ": over the budget"))
	for _, part := range core.Parts {
		fmt.Fprintf(p, "%s%5s  %s\n", inBlock, phrase.Number(part.Bytes), term.Clean(part.Path))
	}
	for _, fault := range inventory.Faults {
		if fault.Path == layout.CoreFile || glob.Covers(layout.DockDir, fault.Path) {
			p.say(inBlock, "not counted: ", fault.Place(), ": ", fault.Message)
		}
	}

	fmt.Fprintln(p, "\n"+p.Bold("Dock"))
	if printCapabilities(p, inBlock, inventory.Dock); len(inventory.Dock) == 0 {
		p.say(inBlock, "Nothing is docked; see `coldstart dock list`.")
	}

	fmt.Fprintln(p, "\n"+p.Bold("Rules that must fire"))
	printRules(p, inventory.Rules)
	printFirings(p, inventory.Hosts)

	fmt.Fprintln(p, "\n"+p.Bold("Project record"))
	r := inventory.Record
	p.say(inBlock, phrase.Count(r.Sections, "section"), ": ", phrase.Number(r.Finished), " finished, ",
		phrase.Count(r.Stubs, "stub"))
	p.say(inBlock, phrase.Count(r.Decisions, "decision"), ": ", phrase.Number(r.Standing), " standing")
	p.say(inBlock, phrase.Count(r.Notes, "note"))
	p.say(inBlock, phrase.Count(r.Closes, "close record"))
	p.say(inBlock, phrase.Count(r.Files, "file"), " in a ", string(r.Shape), when(r.Shape == record.Harness, " root"),
		when(r.Malformed > 0, ": "+phrase.Number(r.Malformed)+" malformed, see `coldstart verify`"))
	p.say(inBlock, phrase.Number(r.Applicable), " of ", phrase.Count(r.Registered, "class"), " apply")
}

func printRules(p page, rules []session.RuleSummary) {
	var rows [][]string
	for _, rule := range rules {
		examples := phrase.Count(rule.Examples, "example") + " hold"
		if rule.Faulty {
			examples = p.spell("faulty: see `coldstart verify --only rules-fire`")
		}
		rows = append(rows, []string{rule.Name, rule.Effect + " " + rule.When, examples})
	}
	if printColumns(p, inBlock, rows); len(rules) == 0 {
		p.say(inBlock, "There are no rules.")
	}
}

func printFirings(p page, wired []session.HostSummary) {
	var rows [][]string
	for _, host := range wired {
		state := "hooks have never fired here" + when(host.Trust != "", ": "+host.Trust)
		switch {
		case !host.Hooks:
			state = "has no hooks, so no rule binds it"
		case host.LastFired != nil:
			state = "hooks last fired here " + host.LastFired.Local().Format(time.DateTime)
		}
		rows = append(rows, []string{host.Name, state})
	}
	if printColumns(p, inBlock, rows); len(wired) == 0 {
		p.say(inBlock, "No host is wired, so no rule fires.")
	}
}

// when returns the text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
