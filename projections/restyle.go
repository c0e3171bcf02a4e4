package projections

import (
	"bytes"
	"slices"

	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/textfile"
)

// readsTheSame reports whether two versions of one of our pages differ only in
// style: in padding, escapes or blank lines, as a formatter or an earlier release leaves them.
func readsTheSame(present, wanted []byte) bool {
	return bytes.HasPrefix(wanted, []byte(generatedHeader)) &&
		slices.EqualFunc(contentLines(present), contentLines(wanted), sameLine)
}

// contentLines leaves out blank lines, the rules of tables and the comments for Prettier.
func contentLines(page []byte) [][]byte {
	var lines [][]byte
	for line := range bytes.Lines(textfile.Normalize(page)) {
		if len(bytes.Trim(line, "|- \n")) > 0 && string(line) != pageStart && string(line) != pageEnd[1:] {
			lines = append(lines, line)
		}
	}
	return lines
}

func sameLine(a, b []byte) bool {
	// Only a table's rows hold users' text.
	if same := bytes.Equal(a, b); same || a[0] != '|' {
		return same
	}
	spansA, spansB := markdown.Inline(string(a)), markdown.Inline(string(b))
	return spansA.Text() == spansB.Text() && slices.Equal(linksOf(spansA), linksOf(spansB))
}

func linksOf(spans markdown.Spans) []string {
	links := make([]string, len(spans))
	for i, span := range spans {
		links[i] = span.Link
	}
	return slices.Compact(links)
}
