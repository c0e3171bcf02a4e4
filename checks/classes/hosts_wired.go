package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

func hostsWired() checks.Class {
	const settings = ".claude/settings.json"
	return checks.Class{
		Name:    "hosts-wired",
		Summary: "Each host has its instructions, capabilities and hooks",
		Doc: "For each host in `config.yaml`, the core block, the docked capabilities and the hooks must be " +
			"there and unaltered; no other host may keep any. What else a user keeps in those files is not judged. " +
			"A file that git ignores may be absent. For Codex, the block must end within the first 32 KiB, and be " +
			"in `AGENTS.override.md` too if there is one. " +
			"A host can still skip hooks that it does not trust: `coldstart inventory` shows when each last fired.",
		Run: runHostsWired,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{layout.ConfigFile: "format: 1\nhosts: [claude]\n"},
			Generated: func(tree *record.Tree) []projections.File {
				files, _ := projections.Hosts(tree) // the clean run would report the error
				return files
			},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{settings: "{}\n"}, Subject: settings, Says: "differs"},
				{Plant: hermetic.Files{layout.CoreFile: "# Changed\n"}, Subject: "CLAUDE.md", Says: "differs"},
			},
		},
	}
}

func runHostsWired(_ context.Context, p *checks.Pass) error {
	wanted, err := projections.HostsToVerify(p.Tree)
	if err := p.ReportOrReturn(err); err != nil {
		return err
	}
	if len(wanted) == 0 && len(p.Tree.Config.Hosts) == 0 {
		p.Notef("no host is wired")
		return nil
	}
	return compareGenerated(p, wanted)
}
