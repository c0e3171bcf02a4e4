package formatters_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
)

func TestWiring_IsClean(t *testing.T) {
	needTools(t)
	files := recordtest.Files{}
	for _, rule := range library.Rules() {
		files[layout.RuleFile(rule.Name)] = string(rule.Content)
	}
	for folder, theirs := range map[string]recordtest.Files{
		"new/": {},
		"theirs/": {
			"AGENTS.md": "# Ours\n\n- Use tabs.\n", ".gemini/settings.json": "{}\n",
			".claude/settings.json": "{\n  \"model\": \"x\",\n  \"hooks\": {}\n}\n",
			".cursor/hooks.json":    "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": []\n  }\n}\n",
		},
	} {
		theirs[layout.CoreFile] = string(library.Core())
		theirs[layout.SkillFile("mine")] = "---\nname: mine\ndescription: Mine.\n---\n\n# Mine\n\n1. Do it.\n"
		tree, err := record.Load(t.Context(), recordtest.Project(t, theirs))
		recordtest.Must(t, err)
		tree.Config.Hosts = hosts.Names()
		if folder != "new/" {
			tree.Config.Command = `"` + strings.Repeat("long/", 20) + `cs"`
		}
		wired, err := projections.Hosts(tree)
		recordtest.Must(t, err)
		for _, file := range wired {
			files[folder+file.Path] = string(file.Content)
		}
	}
	wantClean(t, files)
}
