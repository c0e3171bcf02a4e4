package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

func hostsWired() class {
	const settings = ".claude/settings.json"
	return class{
		name:    "hosts-wired",
		summary: "Each host has its instructions, capabilities and hooks",
		doc: "For each host in `config.yaml`, the core block, the docked capabilities and the hooks must be there and unaltered; " +
			"no other host may keep any. What else a user keeps in those files is not judged. " +
			"A host can still skip hooks that it does not trust: `coldstart inventory` shows when each last fired.",
		scope: bothShapes,
		run:   runHostsWired,
		selfTest: selfTest{
			clean: hermetic.Files{layout.ConfigFile: "format: 1\nhosts: [claude]\n"},
			generated: func(tree *record.Tree) []projections.File {
				files, _ := projections.Hosts(tree) // the clean run would report the error
				return files
			},
			defects: []defect{
				{plant: hermetic.Files{settings: "{}\n"}, subject: settings, says: "differs"},
				{plant: hermetic.Files{layout.CoreFile: "# Changed\n"}, subject: "CLAUDE.md", says: "differs"},
			},
		},
	}
}

func runHostsWired(_ context.Context, p *pass) error {
	wanted, err := projections.Hosts(p.tree)
	if err := p.reportOrReturn(err); err != nil {
		return err
	}
	if len(wanted) == 0 && len(p.tree.Config.Hosts) == 0 {
		p.notef("no host is wired, so no host file is owed")
		return nil
	}
	return compareGenerated(p, wanted)
}
