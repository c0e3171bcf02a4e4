package projections

import (
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

// Maps returns the maps of the record, its sections and its decisions.
//
// They show nothing that changes within a session: no tick, pointer or pause.
// Nor do they give totals. Two branches that each add a decision would both
// turn 5 into 6, and git would merge that cleanly into a wrong map.
func Maps(tree *record.Tree) []File {
	return []File{rootMap(tree), sectionsMap(tree), decisionsMap(tree)}
}

func rootMap(tree *record.Tree) File {
	p := newPage("Map of the record", "The plans, decisions and rules of this project, and where work on it stands.")
	add := p.table("", "File", "What it holds")
	for _, part := range [][2]string{
		{layout.PointerFile, "The pointer: the active section, the next action and any blockers"},
		{layout.SectionsMap, "Every plan, with its sessions' goals and what it waits for"},
		{layout.DecisionsMap, "Every decision, and whether it still stands"},
		{layout.CoreFile, "What an agent loads at the start of every session"},
		{layout.ConfigFile, "The settings, with the project's own checks and generated files"},
		{layout.RegistryFile, "What each file is for"},
	} {
		name := below(layout.Dir, part[0])
		add(link(name, name), part[1])
	}

	var broken []problem.Source
	add = p.table("## Rules that must fire", "Rule", "Effect", "On", "Matching")
	for _, rule := range tree.Rules {
		if len(rule.Problems) > 0 {
			broken = append(broken, rule.Source)
			continue
		}
		name := link(rule.Slug, below(layout.Dir, rule.Path))
		add(name, cell(string(rule.Effect)), cell(rule.When), list(rule.Match, code))
	}
	add = p.table("## Dock", "Capability", "What it does")
	for _, skill := range tree.Dock {
		if len(skill.Problems) > 0 {
			broken = append(broken, skill.Source)
			continue
		}
		add(link(skill.Folder, below(layout.Dir, skill.Path)), cell(skill.Summary))
	}
	listMalformed(p, tree, layout.Dir, broken)
	return p.file(layout.RootMap)
}

// listMalformed ends the map of a folder with its files that have problems. It
// leaves out the messages and lines, which may move with every edit.
func listMalformed(p *page, tree *record.Tree, folder string, sources []problem.Source) {
	add := p.table("## Malformed files\n\n`coldstart verify` says what is wrong with each.", "File", "Status")
	for _, source := range sources {
		if name := below(folder, source.Path); tree.File(source.Path) == nil {
			add(cell(name), "is missing")
		} else {
			add(link(name, name), "does not parse")
		}
	}
}

// below returns a path as the map in folder links to it.
func below(folder, path string) string { return strings.TrimPrefix(path, folder+"/") }
