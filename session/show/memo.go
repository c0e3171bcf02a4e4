package show

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/store"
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
		memo := Memo{Slug: n.Slug, Title: n.Title, Path: n.Path, Date: n.Date, Paths: n.Paths}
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

// readTexts fills in the prose, which a loaded tree does not keep.
func (r *Report) readTexts(ctx context.Context, root *store.Root, query Query) error {
	type wanted struct {
		path string
		text *string
	}
	var files []wanted
	for _, memos := range r.memoLists() {
		for i := range *memos {
			files = append(files, wanted{(*memos)[i].Path, &(*memos)[i].Text})
		}
	}
	for i := range r.Sections {
		if query.All || query.Section != "" {
			files = append(files, wanted{r.Sections[i].Path, &r.Sections[i].About})
		}
	}
	return store.InParallel(ctx, len(files), func(i int, _ *[]byte) error {
		text, _ := root.ReadText(files[i].path) // one that cannot be read is among the faults
		*files[i].text = opening(text)
		return nil
	})
}

// opening returns what stands between a file's title and its first session, as Memo.Text has it.
func opening(text []byte) string {
	const mostBytes = 2000
	body, cut := frontmatter.SplitLoosely(text).Body, false
	if len(body) > mostBytes {
		body, cut = bytes.ToValidUTF8(body[:mostBytes], nil), true
	}
	var lines []string
	for block := range markdown.Parse(body, 1).Blocks() {
		switch block.Kind {
		case markdown.Heading:
			heading := block.Spans().Text()
			if block.Level == 2 && strings.HasPrefix(strings.ToLower(heading), "session ") {
				return strings.Join(lines, "\n")
			} else if block.Level > 1 {
				lines = append(lines, "# "+heading)
			}
		case markdown.Paragraph:
			lines = append(lines, block.Spans().Text())
		case markdown.Item:
			lines = append(lines, "- "+block.Spans().Text())
		case markdown.CodeBlock:
			lines = append(lines, "\t"+strings.ReplaceAll(block.Source(), "\n", "\n\t"))
		case markdown.HTMLBlock:
		}
	}
	if cut {
		return strings.Join(lines, "\n") + "…"
	}
	return strings.Join(lines, "\n")
}
