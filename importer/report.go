package importer

import (
	"cmp"
	"slices"

	"github.com/coldstart/coldstart/record/problem"
)

// A Report says what a run did or, in a dry run, would do. Paths in the source
// are relative to the project where the source lies in it.
type Report struct {
	Kind   string `json:"kind"`
	Tool   string `json:"tool"`
	Source string `json:"source"`
	DryRun bool   `json:"dry-run"`

	Counts    Counts   `json:"counts"`
	Imported  []Import `json:"imported"`
	Maps      []string `json:"maps"`  // those that were regenerated
	Ready     string   `json:"ready"` // a new section that can be started now, if there is one
	LeftOut   []Remark `json:"left-out"`
	DeadLinks []Remark `json:"dead-links"`
	Notes     []Remark `json:"notes"` // what could not be carried over as it was

	// Commands holds each command that a close will run, with its place in the record.
	Commands []Remark `json:"commands"`

	// Malformed holds the files that were left out and can be repaired. They are the tree's fault.
	Malformed problem.List `json:"-"`
}

// Counts are of what this run brought in, apart from Earlier.
type Counts struct {
	Sections int `json:"sections"`
	Open     int `json:"open"`
	Blocked  int `json:"blocked"` // of Open, those that the source holds back for another reason than their needs
	Done     int `json:"done"`
	Dropped  int `json:"dropped"`
	Sessions int `json:"sessions"`
	Needs    int `json:"needs"`

	Steps      int `json:"steps"` // the source's checkboxes that became steps
	Ticked     int `json:"ticked"`
	Unticked   int `json:"unticked-in-done"` // of Steps, those left open in work that the source calls finished
	AddedSteps int `json:"added-steps"`      // one for each open work that had no checkbox

	Decisions int `json:"decisions"`
	Files     int `json:"files"`   // documents and assets
	Earlier   int `json:"earlier"` // sections, decisions and files that an earlier run imported
}

// An Import is one new file of the record, and where it came from.
type Import struct {
	Kind string `json:"kind"` // section, decision or file
	ID   string `json:"id"`
	From string `json:"from"`
	Path string `json:"path"`
}

// A Remark is a fact about a place in the source.
type Remark struct {
	Path    string `json:"subject"`
	Line    int    `json:"line"` // 0 for the whole file
	Message string `json:"message"`
}

func newReport(tool *tool, dryRun bool) *Report {
	return &Report{
		Kind: tool.kind, Tool: tool.name, DryRun: dryRun,
		Imported: []Import{}, Maps: []string{}, LeftOut: []Remark{}, DeadLinks: []Remark{}, Notes: []Remark{},
		Commands: []Remark{},
	}
}

func (r *Report) sort() {
	for _, remarks := range [][]Remark{r.LeftOut, r.DeadLinks, r.Notes} {
		slices.SortStableFunc(remarks, func(a, b Remark) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
		})
	}
	slices.SortStableFunc(r.Malformed, func(a, b problem.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
}
