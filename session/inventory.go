package session

import (
	"context"
	"slices"
	"time"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/setup"
)

// An Inventory is what a record holds and what it gives to an agent.
type Inventory struct {
	Work   *Announcement      `json:"work"` // nil if the pointer or its card is broken
	Core   projections.Loaded `json:"core"`
	Dock   []setup.Capability `json:"dock"`
	Rules  []RuleSummary      `json:"rules"`
	Hosts  []HostSummary      `json:"hosts"`
	Record RecordSummary      `json:"record"`

	// Faults say why Work is missing, and what Core could not count.
	Faults problem.List `json:"faults"`
}

// A RuleSummary is one rule, and whether its examples hold.
type RuleSummary struct {
	Name     string `json:"name"`
	When     string `json:"when"`
	Effect   string `json:"effect"`
	Examples int    `json:"examples"`
	Faulty   bool   `json:"faulty"`
}

// A HostSummary is one wired host. Hosts skip hooks that they do not trust
// silently, so the last firing is the only sign that rules are in force.
type HostSummary struct {
	Name      string     `json:"name"`
	Hooks     bool       `json:"hooks"`
	LastFired *time.Time `json:"last_fired"` // in this checkout
	Trust     string     `json:"trust"`      // what it needs before it runs hooks
}

// A RecordSummary counts the record.
type RecordSummary struct {
	Shape      record.Shape `json:"shape"`
	Files      int          `json:"files"`
	Sections   int          `json:"sections"`
	Finished   int          `json:"finished"`
	Stubs      int          `json:"stubs"`
	Decisions  int          `json:"decisions"`
	Standing   int          `json:"standing"`
	Notes      int          `json:"notes"`
	Closes     int          `json:"closes"`
	Malformed  int          `json:"malformed"` // of the cards, decisions and close records
	Registered int          `json:"registered"`
	Applicable int          `json:"applicable"`
}

// TakeInventory writes nothing. Faults in the record are part of its result, not an error.
func TakeInventory(ctx context.Context, root *store.Root) (Inventory, error) {
	tree, err := record.Load(ctx, root)
	if err != nil {
		return Inventory{}, err
	}
	inventory := Inventory{Rules: []RuleSummary{}, Hosts: []HostSummary{}, Record: summarize(tree)}
	work, err := Look(ctx, root)
	if inventory.Faults = problem.From(err); err == nil {
		inventory.Work = &work
	} else if inventory.Faults == nil {
		return Inventory{}, err
	}
	inventory.Core, err = projections.AlwaysLoaded(tree)
	inventory.Faults = lists.OrEmpty(append(inventory.Faults, problem.From(err)...))
	inventory.Dock = slices.DeleteFunc(setup.Capabilities(tree), func(c setup.Capability) bool { return !c.Docked })
	for _, rule := range tree.Rules {
		faulty := len(guard.Faults(root, rule)) > 0
		inventory.Rules = append(inventory.Rules, RuleSummary{
			rule.Slug, rule.When, string(rule.Effect), len(rule.Fires) + len(rule.Passes), faulty,
		})
	}
	for _, host := range hosts.All() {
		fired := root.Marked(layout.FiredMark(host.Name))
		if !slices.Contains(tree.Config.Hosts, host.Name) {
			continue
		}
		summary := HostSummary{Name: host.Name, Hooks: host.HookFile != "", Trust: host.Trust}
		if !fired.IsZero() {
			summary.LastFired = new(fired.UTC().Truncate(time.Second))
		}
		inventory.Hosts = append(inventory.Hosts, summary)
	}
	return inventory, nil
}

func summarize(tree *record.Tree) RecordSummary {
	roster := checks.Describe(classes.Roster(tree.Config))
	return RecordSummary{
		Shape: tree.Config.Shape, Files: len(tree.Files),
		Sections:  len(tree.Cards),
		Finished:  countOf(tree.Cards, func(c *card.Card) bool { return history.In(tree, c.Slug).Finished() }),
		Stubs:     countOf(tree.Cards, func(c *card.Card) bool { return len(c.Problems) == 0 && len(c.Lacks()) > 0 }),
		Decisions: len(tree.Decisions),
		Standing:  countOf(tree.Decisions, (*record.Decision).Standing),
		Notes:     len(tree.Notes),
		Closes:    len(tree.Closes),
		Malformed: countOf(tree.Cards, func(c *card.Card) bool { return len(c.Problems) > 0 }) +
			countOf(tree.Decisions, func(d *record.Decision) bool { return len(d.Problems) > 0 }) +
			countOf(tree.Closes, func(c *record.Close) bool { return len(c.Problems) > 0 }),
		Registered: len(roster),
		Applicable: countOf(roster, func(c projections.Class) bool {
			return !c.HarnessOnly || tree.Config.Shape == record.Harness
		}),
	}
}

func countOf[T any](items []T, counts func(T) bool) int {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
