package projections_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

func TestMount_LoadsWithoutProblems(t *testing.T) {
	for _, hosts := range [][]string{nil, {"claude", "codex"}} {
		tree := loadTree(t, asFiles(projections.Mount(hosts)))
		problems := slices.Concat(tree.Registry.Problems, tree.Pointer.Problems)
		for _, rule := range tree.Rules {
			problems = append(problems, rule.Problems...)
		}
		for _, skill := range tree.Dock {
			problems = append(problems, skill.Problems...)
		}
		if len(problems) > 0 || !slices.Equal(tree.Config.Hosts, hosts) {
			t.Errorf("hosts %v, want %v; problems: %v", tree.Config.Hosts, hosts, problems)
		}
		if len(tree.Rules) != len(library.Rules()) || len(tree.Dock) != len(library.DefaultDock()) ||
			len(tree.Core) == 0 {
			t.Errorf("%d rules, %d capabilities and %d bytes of core", len(tree.Rules), len(tree.Dock), len(tree.Core))
		}
	}
}

func TestMount_ClassifiesTheLayoutAndNothingElse(t *testing.T) {
	registry := loadTree(t, asFiles(projections.Mount(nil))).Registry
	for name, want := range map[string]string{
		"config.yaml": "config", "registry.tsv": "registry", "PROGRESS.md": "pointer", "CORE.md": "core",
		"MAP.md": "map", "sections/MAP.md": "map", "decisions/MAP.md": "map",
		"sections/a/PLAN.md": "card", "sections/a/closes/1.json": "close",
		"sections/a/spec.md": "note", "sections/a/specs/x/spec.md": "note", "sections/a/flow.png": "asset",
		"sections/a/x/.keep": "asset",
		"decisions/a.md":     "decision", "rules/a.md": "rule",
		"dock/a/SKILL.md": "capability", "dock/a/references/api.md": "note", "dock/a/scripts/run.sh": "asset",
		"imported/adr/index.md": "imported", "imported/adr/logo.png": "asset",
		"stray.md": "", "sections/stray.md": "", "decisions/a.txt": "", "dock/stray.md": "",
	} {
		got := ""
		if row := registry.Classify(layout.Dir + "/" + name); row != nil {
			got = row.Kind
		}
		if got != want {
			t.Errorf("%s is of the kind %q, want %q", name, got, want)
		}
	}
}

func TestMount_ConfigExamplesWorkUncommented(t *testing.T) {
	commented := asFiles(projections.Mount(nil))[layout.ConfigFile]
	text := regexp.MustCompile(`(?m)^# ([a-z ])`).ReplaceAllString(commented, "$1")
	config, err := record.ReadConfig(openRoot(t, hermetic.Files{layout.ConfigFile: text}))
	if err != nil || len(config.Classes) != 1 || len(config.Projections) != 1 ||
		config.Command == record.DefaultConfig().Command {
		t.Errorf("config %+v, error %v", config, err)
	}
}
