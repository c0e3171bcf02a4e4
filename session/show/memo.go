package show

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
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

// An opening is the text between a file's title and its first session, which a loaded tree does not keep.
type opening struct {
	file   *record.File
	before int     // the line of that session, or 0
	text   *string // where it goes
}

// Of a list of decisions or notes, only so many of the newest are read again for their text.
const mostOpenings = 500

// readOpenings fills in the text of each memo and, for a report that has room for it, of each card.
func (r *reader) readOpenings(ctx context.Context, memory *record.Tree) error {
	var openings []opening
	for _, memos := range r.report.memoLists() {
		for i, memo := range (*memos)[:min(len(*memos), mostOpenings)] {
			openings = append(openings, opening{file: memory.File(memo.Path), text: &(*memos)[i].Text})
		}
	}
	for i, section := range r.report.Sections {
		if plan := r.tree.Card(section.Slug); len(plan.Problems) == 0 && (r.query.All || r.query.Section != "") {
			o := opening{file: r.tree.File(plan.Path), text: &r.report.Sections[i].About}
			if len(plan.Sessions) > 0 {
				o.before = plan.Sessions[0].Line
			}
			openings = append(openings, o)
		}
	}
	return store.InParallel(ctx, len(openings), func(i int, buffer *[]byte) error {
		return openings[i].read(r.tree.Root, buffer)
	})
}

func (o opening) read(root *store.Root, buffer *[]byte) (err error) {
	if *buffer, err = root.ReadEntry(&o.file.Entry, *buffer); err != nil {
		return err
	}
	text, err := textfile.Decode(o.file.Path, *buffer)
	if err != nil {
		return err
	}
	if o.file.TitleLine == 0 { // which only a note may lack
		text = frontmatter.SplitLoosely(text).Body
	}
	start, end, number := 0, 0, 0
	for line := range bytes.Lines(text) {
		if number++; number == o.before {
			break
		} else if number == o.file.TitleLine {
			start = end
		}
		end += len(line)
	}
	const mostBytes = 1500
	if end-start > mostBytes {
		*o.text = plainText(bytes.ToValidUTF8(text[start:start+mostBytes], nil)) + "…"
	} else {
		*o.text = plainText(text[start:end])
	}
	return nil
}

// plainText gives Markdown, less its title, the form of Memo.Text.
func plainText(body []byte) string {
	var lines []string
	for block := range markdown.Parse(body, 1).Blocks() {
		switch block.Kind {
		case markdown.Heading:
			if block.Level > 1 {
				lines = append(lines, "# "+block.Spans().Text())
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
	return strings.Join(lines, "\n")
}
