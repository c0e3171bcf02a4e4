package classes

import (
	"context"
	"path"
	"strings"

	"github.com/coldstart/coldstart/checks"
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

func libraryShape() checks.Class {
	capability, rule := libraryCapabilities+"/a/SKILL.md", libraryRules+"/a.md"
	return checks.Class{
		Name:    "library-shape",
		Summary: "The shipped capabilities and rules are sound",
		Doc: "The sources under `library/` are held to what `dock-shape` and `rules-fire` will ask of them in a " +
			"user's record. A file beside a capability is a finding too, because only `SKILL.md` is shipped.",
		HarnessOnly: true,
		Run:         runLibraryShape,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{
				layout.ConfigFile: harnessConfig, capability: skillText("a", "Does it."), rule: ruleText("^rm"),
			},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{capability: skillText("A", "Does it.")}, Subject: capability, Says: "reject"},
				{Plant: hermetic.Files{rule: ruleText("^rmdir")}, Subject: rule, Says: "does not fire"},
			},
		},
	}
}

func runLibraryShape(_ context.Context, p *checks.Pass) error {
	entries := 0
	for _, file := range p.Tree.Files {
		folder, base := path.Dir(file.Path), path.Base(file.Path)
		isCapability := path.Dir(folder) == libraryCapabilities && base == "SKILL.md"
		isRule := folder == libraryRules && path.Ext(base) == ".md"
		if !isCapability && !isRule {
			if glob.AnyCovers([]string{libraryCapabilities, libraryRules}, file.Path) {
				p.Report(problem.Problem{
					Path: file.Path, Message: "the library does not ship this file",
					Fix: "name it NAME/SKILL.md or SLUG.md, or delete it",
				})
			}
			continue
		}
		entries++
		text, err := p.Tree.Root.ReadText(file.Path)
		switch {
		case err != nil:
			if err := p.ReportOrReturn(err); err != nil {
				return err
			}
		case isCapability:
			p.Report(SkillFaults(record.ParseSkill(file.Path, path.Base(folder), text))...)
		default:
			p.Report(guard.Faults(p.Tree.Root, record.ParseRule(file.Path, strings.TrimSuffix(base, ".md"), text))...)
		}
	}
	if entries == 0 {
		p.Notef("this root has no library")
		return nil
	}
	p.NoteChecked(entries, "library entry")
	return nil
}
