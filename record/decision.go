package record

import (
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
)

// A DecisionStatus is what a decision says of itself.
type DecisionStatus string

// The statuses of a decision. Only an accepted one can stand.
const (
	Accepted   DecisionStatus = "accepted"
	Proposed   DecisionStatus = "proposed"
	Rejected   DecisionStatus = "rejected"
	Deprecated DecisionStatus = "deprecated"
	Superseded DecisionStatus = "superseded"
)

// A Decision is one file of decisions/.
type Decision struct {
	problem.Source
	Slug           string
	Title          string
	Date           Date
	Status         DecisionStatus
	Supersedes     []string // slugs
	SupersedesLine int
	Section        string   // in which it was made; may be empty
	Paths          []string // globs, cleaned

	// SupersededBy holds the slugs of the decisions that took effect in its place.
	SupersededBy []string
}

// Standing reports whether the decision binds today.
func (d *Decision) Standing() bool {
	return len(d.Problems) == 0 && d.Status == Accepted && len(d.SupersededBy) == 0
}

func (d *Decision) parse(document frontmatter.Document, facts markdown.Facts) {
	if !document.RequireHeader("start the file with three lines: `---`, `date: YYYY-MM-DD`, `---`") {
		return
	}
	document.Require("date")
	d.Date, d.Section, d.Paths = dateIn(document), sectionIn(document), pathsIn(document)
	d.Status = frontmatter.Choice(document.Fields, "status", Accepted, Proposed, Rejected, Deprecated, Superseded)
	for _, slug := range frontmatter.SplitCommas(document.List("supersedes")) {
		if slug = document.Slug("supersedes", strings.TrimSuffix(slug, ".md")); slug != "" {
			d.Supersedes = append(d.Supersedes, slug)
		}
	}
	d.SupersedesLine = document.Line("supersedes")
	if d.Title = facts.Title; d.Title == "" {
		d.Add(document.HeaderEnd+1, "the decision has no title", "put `# Title` below the front matter")
	}
}

// A DecisionDraft is a decision yet to be written.
type DecisionDraft struct {
	Title      string
	Date       Date
	Status     DecisionStatus // empty: no status, which reads as accepted
	Supersedes []string
	Section    string
	Paths      []string
	Extra      []frontmatter.Field
	Prose      frontmatter.Markdown
}

// Bytes returns the decision's file.
func (d DecisionDraft) Bytes() []byte {
	var decision frontmatter.Builder
	decision.Add("# " + markdown.EscapeHeading(d.Title))
	decision.Add(string(d.Prose))
	return decision.Bytes([]frontmatter.Field{
		{Key: "date", Value: string(d.Date)},
		{Key: "status", Value: string(d.Status)},
		{Key: "supersedes", Value: frontmatter.YAMLList(d.Supersedes)},
		{Key: "section", Value: frontmatter.YAMLText(d.Section)},
		{Key: "paths", Value: frontmatter.YAMLList(d.Paths)},
	}, d.Extra)
}
