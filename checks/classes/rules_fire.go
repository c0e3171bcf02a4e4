package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// ruleText is a rule whose examples hold only if match is as strict as ^rm.
func ruleText(match string) string {
	return "---\nwhen: shell\nmatch: ['" + match + "']\neffect: deny\n" +
		"fires: [cd a && rm b]\npasses: [echo rm]\n---\nUse the bin.\n"
}

func rulesFire() checks.Class {
	rule := layout.RuleFile("a")
	return checks.Class{
		Name:    "rules-fire",
		Summary: "Each rule's examples behave in the real guard",
		Doc: "Every example under `fires` must set its rule off, and none under `passes` may, when the guard " +
			"that the hooks use judges it. Nothing is run. This shows that the rule is right, not that a host calls " +
			"the hooks: `coldstart inventory` shows that.",
		Run: runRulesFire,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{rule: ruleText("^rm")},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{rule: ruleText("^rmdir")}, Subject: rule, Says: "does not fire"},
				{Plant: hermetic.Files{rule: ruleText("rm")}, Subject: rule, Says: "should pass"},
			},
		},
	}
}

func runRulesFire(_ context.Context, p *checks.Pass) error {
	examples := 0
	for _, rule := range p.Tree.Rules {
		p.Report(guard.Faults(p.Tree.Root, rule)...)
		examples += len(rule.Fires) + len(rule.Passes)
	}
	p.Notef("%s checked, with %s", phrase.Count(len(p.Tree.Rules), "rule"), phrase.Count(examples, "example"))
	return nil
}
