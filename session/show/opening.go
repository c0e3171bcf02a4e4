package show

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// An opening is the text between a file's title and its first session. A loaded tree does not keep it.

// loadSections also takes the opening of each card that the report has room for.
func (r *reader) loadSections(ctx context.Context, root *store.Root) (err error) {
	var lock sync.Mutex
	r.openings = make(map[string]string)
	r.tree, err = record.LoadSectionsVisiting(ctx, root, func(file *record.File, text []byte) {
		if role, slug := layout.RoleOf(file.Path); role == layout.CardRole && (r.query.All || slug == r.query.Section) {
			opening := openingOf(file, text)
			lock.Lock()
			defer lock.Unlock()
			r.openings[slug] = opening
		}
	})
	return err
}

// Of a list of decisions or notes, only so many of the newest are read again for their text.
const mostOpenings = 500

// readMemoTexts fills in the text of each memo.
func (r *reader) readMemoTexts(ctx context.Context, memory *record.Tree) error {
	var memos []*Memo
	for _, list := range r.report.memoLists() {
		for i := range min(len(*list), mostOpenings) {
			memos = append(memos, &(*list)[i])
		}
	}
	return store.InParallel(ctx, len(memos), func(i int, buffer *[]byte) (err error) {
		file := memory.File(memos[i].Path)
		if *buffer, err = memory.Root.ReadEntry(&file.Entry, *buffer); err != nil {
			return err
		}
		text, err := textfile.Decode(file.Path, *buffer)
		memos[i].Text = openingOf(file, text)
		return err
	})
}

func openingOf(file *record.File, text []byte) string {
	if file.TitleLine == 0 {
		_, text, _ = frontmatter.SplitLoosely(text).CutPastedTitle()
	}
	const mostBytes = 1500
	start, end, number := 0, 0, 0
	for line := range bytes.Lines(text) {
		if number++; number == file.SessionLine {
			break
		} else if number == file.TitleLine {
			start = end
		}
		if end += len(line); number >= file.TitleLine && end-start > mostBytes {
			return plainText(bytes.ToValidUTF8(text[start:start+mostBytes], nil)) + "…"
		}
	}
	return plainText(text[start:end])
}

// plainText gives Markdown, less its title, the form of Memo.Text.
func plainText(body []byte) string {
	var lines []string
	for block := range markdown.Parse(body, 1).Drain() {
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
