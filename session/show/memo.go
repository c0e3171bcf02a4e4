package show

import (
	"cmp"
	"slices"

	"github.com/coldstart/coldstart/record"
)

// tellMemos gives each decision and note to its section, or else to the report. The newest come first.
func (r *reader) tellMemos(memory *record.Tree) {
	report := &r.report
	report.Decisions, report.Notes = []Memo{}, []Memo{}
	sections := make(map[string]*Section, len(report.Sections))
	for i := range report.Sections {
		sections[report.Sections[i].Slug] = &report.Sections[i]
	}
	wanted := func(name, section string) bool {
		return !r.old[name] && (r.query.Section == "" || section == r.query.Section)
	}
	for _, d := range memory.Decisions {
		if len(d.Problems) > 0 || !wanted(d.Path, d.Section) {
			continue
		}
		memo := Memo{
			Slug: d.Slug, Title: d.Title, Path: d.Path, Date: d.Date, Paths: d.Paths,
			Status: string(d.Status), SupersededBy: d.SupersededBy,
		}
		if len(d.SupersededBy) > 0 {
			memo.Status = string(record.Superseded)
		}
		if section := sections[d.Section]; section != nil {
			section.Decisions = append(section.Decisions, memo)
		} else {
			report.Decisions = append(report.Decisions, memo)
		}
	}
	for _, n := range memory.Notes {
		if len(n.Problems) > 0 || !wanted(n.Path, n.Section) {
			continue
		}
		memo := Memo{Slug: n.Slug, Title: cmp.Or(n.Title, n.Slug), Path: n.Path, Date: n.Date, Paths: n.Paths}
		if section := sections[n.Section]; section != nil {
			section.Notes = append(section.Notes, memo)
		} else {
			report.Notes = append(report.Notes, memo)
		}
	}
	for _, memos := range report.memoLists() {
		slices.SortStableFunc(*memos, func(a, b Memo) int { return b.Date.Compare(a.Date) })
		if r.query == (Query{}) {
			*memos = (*memos)[:min(len(*memos), latest)]
		}
	}
}

func (r *Report) memoLists() []*[]Memo {
	lists := []*[]Memo{&r.Decisions, &r.Notes}
	for i := range r.Sections {
		lists = append(lists, &r.Sections[i].Decisions, &r.Sections[i].Notes)
	}
	return lists
}
