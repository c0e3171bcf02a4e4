package record

import (
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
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
	Source
	Slug           string
	Title          string
	Date           Date
	Status         DecisionStatus
	Supersedes     []string // slugs
	SupersedesLine int
	Paths          []string // globs, cleaned by CleanPath

	// SupersededBy holds the slugs of the decisions that took effect in its place.
	SupersededBy []string
}

// Standing reports whether the decision binds today.
func (d *Decision) Standing() bool {
	return len(d.Problems) == 0 && d.Status == Accepted && len(d.SupersededBy) == 0
}

func (d *Decision) parse(document Document, facts markdown.Facts) {
	if !document.requireHeader("start the file with three lines: `---`, `date: YYYY-MM-DD`, `---`") {
		return
	}
	document.require("date")
	if text := document.Text("date"); text != "" {
		var err error
		if d.Date, err = ParseDate(text); err != nil {
			document.complain("date", "the date "+Quote(text)+" "+err.Error(), "write it as YYYY-MM-DD")
		}
	}
	d.Status = choice(document.Fields, "status", Accepted, Proposed, Rejected, Deprecated, Superseded)
	for _, slug := range splitCommas(document.List("supersedes")) {
		if slug = document.slug("supersedes", strings.TrimSuffix(slug, ".md")); slug != "" {
			d.Supersedes = append(d.Supersedes, slug)
		}
	}
	d.SupersedesLine = document.Line("supersedes")
	for _, pattern := range document.List("paths") {
		pattern = CleanPath(pattern)
		if message, fix := GlobFault(pattern); message != "" {
			document.complain("paths", message, fix)
		}
		d.Paths = append(d.Paths, pattern)
	}
	if d.Title = facts.Title; d.Title == "" {
		d.complain(document.HeaderEnd+1, "the decision has no title", "put `# Title` below the front matter")
	}
}
