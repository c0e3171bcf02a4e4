package projections

import (
	"bytes"
	"slices"
	"strings"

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
func contentLines(page []byte) []string {
	var lines []string
	for line := range strings.Lines(string(textfile.Normalize(page))) {
		if strings.Trim(line, "|- \n") != "" && line != pageStart && "\n"+line != pageEnd {
			lines = append(lines, line)
		}
	}
	return lines
}

func sameLine(a, b string) bool {
	// Only a table's rows hold users' text.
	if a == b || a[0] != '|' {
		return a == b
	}
	spansA, spansB := markdown.Inline(a), markdown.Inline(b)
	return spansA.Text() == spansB.Text() && slices.Equal(linksOf(spansA), linksOf(spansB))
}

func linksOf(spans markdown.Spans) []string {
	links := make([]string, len(spans))
	for i, span := range spans {
		links[i] = span.Link
	}
	return slices.Compact(links)
}
