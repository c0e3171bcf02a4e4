package classes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

const testSkill = layout.DockDir + "/a/SKILL.md"

func skillText(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nDo it.\n", name, description)
}

func dockShape() checks.Class {
	return checks.Class{
		Name:    "dock-shape",
		Summary: "Hosts would accept each docked capability",
		Doc: "A host skips a faulty skill without a word. Each `SKILL.md` must open with front matter, have a `name` " +
			"that is its folder's (at most 64 lower-case letters, digits and single inner hyphens) and a " +
			"`description` of at most 1,024 characters, and give instructions. Other keys are left to the hosts.",
		Run: runDockShape,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{testSkill: skillText("a", "Does it.")},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{testSkill: skillText("b", "Does it.")}, Subject: testSkill, Says: "folder"},
				{Plant: hermetic.Files{testSkill: "Do it.\n"}, Subject: testSkill, Says: "front matter"},
			},
		},
	}
}

func runDockShape(_ context.Context, p *checks.Pass) error {
	for _, skill := range p.Tree.Dock {
		p.Report(SkillFaults(skill)...)
	}
	p.NoteChecked(len(p.Tree.Dock), "capability")
	return nil
}

// SkillFaults returns each reason why a host would reject a capability.
func SkillFaults(skill *record.Skill) problem.List {
	if len(skill.Problems) > 0 {
		return skill.Problems
	}
	var faults problem.List
	fault := func(line int, message, fix string) {
		faults = append(faults, problem.Problem{Path: skill.Path, Line: line, Message: message, Fix: fix})
	}
	if !strings.HasPrefix(string(skill.Content), "---") {
		fault(1, "hosts see front matter only on the first line", "delete the blank lines above it")
	}
	switch line := skill.Header.Line("name"); {
	case !isSkillName(skill.Name):
		fault(line, "hosts reject the name "+phrase.Quote(skill.Name),
			"give it and its folder a name of at most 64 lower-case letters, digits and single inner hyphens")
	case skill.Name != skill.Folder:
		fault(line, fmt.Sprintf("the name is %s, but the folder is %s", phrase.Quote(skill.Name),
			phrase.Quote(skill.Folder)), "rename one of them")
	}
	const longestDescription = 1024
	if n := utf8.RuneCountInString(skill.Summary); n > longestDescription {
		fault(skill.Header.Line("description"),
			fmt.Sprintf("the description has %d characters, and hosts take %d", n, longestDescription),
			"move the detail below the front matter")
	}
	if strings.TrimSpace(skill.Body) == "" {
		fault(0, "the capability has no instructions", "write them below the front matter")
	}
	return faults
}

func isSkillName(name string) bool {
	const longest = 64
	return len(name) <= longest && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" &&
		!slices.Contains(strings.Split(name, "-"), "")
}
