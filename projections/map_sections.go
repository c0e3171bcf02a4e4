package projections

import (
	"strconv"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/history"
)

func sectionsMap(tree *record.Tree) File {
	var open, finished []*history.Section
	var broken []problem.Source
	all := history.All(tree)
	for _, section := range all {
		switch {
		case len(section.Problems) > 0:
			broken = append(broken, section.Source)
		case section.Finished():
			finished = append(finished, section)
		default:
			open = append(open, section)
		}
	}
	for _, entry := range tree.Closes {
		if len(entry.Problems) > 0 {
			broken = append(broken, entry.Source)
		}
	}

	p := newPage("Sections", "A section is one piece of work, planned as sessions that each have one goal. "+
		"`coldstart board` adds what changes within a session: ticked steps and blockers.")
	if len(tree.Cards) == 0 {
		p.block("There are none yet. `coldstart plan TITLE` adds one.")
	}
	listSections(p, tree, all, "## Open", open)
	drawDependencies(p, all, open)
	listSections(p, tree, all, "## Finished", finished)
	listMalformed(p, tree, layout.SectionsDir, broken)
	return p.file(layout.SectionsMap)
}

// listSections gives each session a row, and names the section in its first.
func listSections(p *page, tree *record.Tree, all history.Sections, heading string, sections []*history.Section) {
	add := p.table(heading, "Section", "Session", "Goal", "Status", "Needs")
	for _, state := range sections {
		card := state.Card
		path := below(layout.SectionsDir, card.Path)
		section := link(card.Title, path)
		needs := list(card.Needs, func(slug string) string { return sectionLink(tree, slug) })
		if len(card.Sessions) == 0 {
			add(section, "", "", "stub", needs)
		}
		next := state.FirstOpen()
		for _, session := range card.Sessions {
			name, status := strconv.Itoa(session.Number), sessionStatus(tree, state, session)
			if session.Name != "" {
				name += ": " + session.Name
			}
			if session == next {
				status = readiness(all, state, next)
			}
			add(section, headingLink(name, path, session.Heading), cell(session.Goal), status, needs)
			section, needs = "", ""
		}
	}
}

// sessionStatus gives a done session with its exceptions, and says if it has no proof.
func sessionStatus(tree *record.Tree, section *history.Section, session *card.Session) string {
	switch ending := section.Ending(session); {
	case ending != nil && ending.Outcome == record.Imported:
		return "imported as done"
	case tree.Config.Format == 1: // its map is committed, and must still verify
	case section.IsOpen(session):
		return string(card.StatusOpen)
	case session.Status == card.StatusDone && ending.Caveats() != "":
		return "done, " + ending.Caveats()
	}
	return string(session.Status)
}

// readiness says whether an open card's next session can be started.
func readiness(all history.Sections, section *history.Section, next *card.Session) string {
	switch {
	case len(next.Lacks()) > 0:
		return "stub"
	case len(section.Waits(all.Named)) > 0:
		return "waiting"
	}
	return "ready"
}

func sectionLink(tree *record.Tree, slug string) string {
	path := layout.CardFile(slug)
	if tree.File(path) == nil {
		return cell(slug) + " (unknown)"
	}
	return link(slug, below(layout.SectionsDir, path))
}
