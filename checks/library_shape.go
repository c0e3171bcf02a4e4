package checks

import (
	"context"
	"path"
	"strings"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

// Where a harness root keeps the sources of what it ships.
const (
	libraryCapabilities = "library/capabilities"
	libraryRules        = "library/rules"
)

func libraryShape() class {
	capability, rule := libraryCapabilities+"/a/SKILL.md", libraryRules+"/a.md"
	return class{
		name:    "library-shape",
		summary: "The shipped capabilities and rules are sound",
		doc: "The sources under `library/` are held to what `dock-shape` and `rules-fire` will ask of them in a user's record. " +
			"A file beside a capability is a finding too, because only `SKILL.md` is shipped.",
		scope: harnessOnly,
		run:   runLibraryShape,
		selfTest: selfTest{
			clean: hermetic.Files{layout.ConfigFile: harnessConfig, capability: skillText("a", "Does it."), rule: ruleText("^rm")},
			defects: []defect{
				{plant: hermetic.Files{capability: skillText("A", "Does it.")}, subject: capability, says: "reject"},
				{plant: hermetic.Files{rule: ruleText("^rmdir")}, subject: rule, says: "does not fire"},
			},
		},
	}
}

func runLibraryShape(_ context.Context, p *pass) error {
	entries := 0
	for _, file := range p.tree.Files {
		folder, base := path.Dir(file.Path), path.Base(file.Path)
		isCapability, isRule := path.Dir(folder) == libraryCapabilities && base == "SKILL.md", folder == libraryRules && path.Ext(base) == ".md"
		if !isCapability && !isRule {
			if glob.AnyCovers([]string{libraryCapabilities, libraryRules}, file.Path) {
				p.report(problem.Problem{Path: file.Path, Message: "the library does not ship this file", Fix: "name it NAME/SKILL.md or SLUG.md, or delete it"})
			}
			continue
		}
		entries++
		text, err := p.tree.Root.ReadText(file.Path)
		switch {
		case err != nil:
			if err := p.reportOrReturn(err); err != nil {
				return err
			}
		case isCapability:
			p.report(SkillFaults(record.ParseSkill(file.Path, path.Base(folder), text))...)
		default:
			p.report(guard.Faults(p.tree.Root, record.ParseRule(file.Path, strings.TrimSuffix(base, ".md"), text))...)
		}
	}
	if entries == 0 {
		p.notef("this root has no library, so no entry is owed")
		return nil
	}
	p.judged(entries, "library entry")
	return nil
}
