package projections

import (
	"cmp"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func decisionsMap(tree *record.Tree) File {
	var standing, others []*record.Decision
	var broken []problem.Source
	for _, decision := range tree.Decisions {
		switch {
		case len(decision.Problems) > 0:
			broken = append(broken, decision.Source)
		case decision.Standing():
			standing = append(standing, decision)
		default:
			others = append(others, decision)
		}
	}

	p := newPage("Decisions", "What was decided, newest first. `coldstart search --path FILE` finds the "+
		"decisions about one file.")
	if len(tree.Decisions) == 0 {
		p.block("There are none yet. `coldstart decide TITLE` files one.")
	}
	linkTo := func(slug string) string { return decisionLink(tree, slug) }
	add := p.table("## Standing", "Date", "Decision", "Applies to", "Supersedes")
	for _, decision := range newestFirst(standing) {
		add(string(decision.Date), decisionTitle(decision), list(decision.Paths, code),
			list(decision.Supersedes, linkTo))
	}
	add = p.table("## Not in force", "Date", "Decision", "Status")
	for _, decision := range newestFirst(others) {
		status := string(decision.Status)
		if len(decision.SupersededBy) > 0 {
			status = "superseded by " + list(decision.SupersededBy, linkTo)
		}
		add(string(decision.Date), decisionTitle(decision), status)
	}
	listMalformed(p, tree, layout.DecisionsDir, broken)
	return p.file(layout.DecisionsMap)
}

// newestFirst sorts decisions in place: by date, the undated last, then by slug.
func newestFirst(decisions []*record.Decision) []*record.Decision {
	slices.SortFunc(decisions, func(a, b *record.Decision) int {
		return cmp.Or(b.Date.Compare(a.Date), cmp.Compare(a.Slug, b.Slug))
	})
	return decisions
}

func decisionTitle(decision *record.Decision) string {
	return link(decision.Title, below(layout.DecisionsDir, decision.Path))
}

func decisionLink(tree *record.Tree, slug string) string {
	decision := tree.Decision(slug)
	if decision == nil {
		return cell(slug) + " (unknown)"
	}
	return link(slug, below(layout.DecisionsDir, decision.Path))
}
