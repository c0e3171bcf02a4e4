package checks

import (
	"context"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// ruleText is a rule whose examples hold only if match is as strict as ^rm.
func ruleText(match string) string {
	return "---\nwhen: shell\nmatch: ['" + match + "']\neffect: deny\nfires: [cd a && rm b]\npasses: [echo rm]\n---\nUse the bin.\n"
}

func rulesFire() class {
	rule := layout.RuleFile("a")
	return class{
		name:    "rules-fire",
		summary: "Each rule's examples behave in the real guard",
		doc: "Every example under `fires` must set its rule off, and none under `passes` may, when the guard that the hooks use " +
			"judges it. Nothing is run. This shows that the rule is right, not that a host calls the hooks: `coldstart inventory` shows that.",
		scope: bothShapes,
		run:   runRulesFire,
		selfTest: selfTest{
			clean: hermetic.Files{rule: ruleText("^rm")},
			defects: []defect{
				{plant: hermetic.Files{rule: ruleText("^rmdir")}, subject: rule, says: "does not fire"},
				{plant: hermetic.Files{rule: ruleText("rm")}, subject: rule, says: "should pass"},
			},
		},
	}
}

func runRulesFire(_ context.Context, p *pass) error {
	examples := 0
	for _, rule := range p.tree.Rules {
		p.report(guard.Faults(p.tree.Root, rule)...)
		examples += len(rule.Fires) + len(rule.Passes)
	}
	p.notef("%s checked, with %s", phrase.Count(len(p.tree.Rules), "rule"), phrase.Count(examples, "example"))
	return nil
}
