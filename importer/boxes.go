package importer

import (
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
)

// looseBox splits a line that is meant as a checkbox into what leads it, the box and its text.
var looseBox = pattern(`^([ \t]*(?:> ?)*[ \t]*)(?:#+ +|\| *)?` +
	`((?:[-*+–—•]|\d[\d.]*[.)]?) *)?(\[[ xX]\])[ |]*([^(\[:].*)$`)

// repairBoxes makes list items of the checkboxes that Markdown would not show as such: `-[ ] a`,
// one with no bullet, one indented too far, and one in a heading, a table or HTML.
func repairBoxes(body string) string {
	lines := strings.Split(body, "\n")
	for block := range markdown.Parse([]byte(body), 0).Blocks() {
		source := block.Source()
		if block.Kind == markdown.CodeBlock || block.Kind == markdown.HTMLBlock && !strings.HasPrefix(source, "<") ||
			strings.HasPrefix(source, "<!--") || strings.HasPrefix(source, "<pre") {
			continue
		}
		first := lines[block.Line]
		lead := first[:len(first)-len(strings.TrimLeft(first, " \t>"))]
		for i := block.Line; i <= min(block.Line+strings.Count(source, "\n"), len(lines)-1); i++ {
			box := looseBox().FindStringSubmatch(lines[i])
			if box == nil || i == block.Line && block.Kind == markdown.Item {
				continue
			}
			number := strings.TrimLeft(box[2], "-*+–—• ")
			lines[i] = lead + "- " + box[3] + " " + number + strings.TrimRight(box[4], " |")
			if block.Kind == markdown.Item && len(box[1]) > len(lead) {
				lines[i] = lead + "  " + lines[i][len(lead):]
			} else if block.Kind == markdown.HTMLBlock {
				lines[i] = "\n" + lines[i]
			}
		}
	}
	return strings.Join(lines, "\n")
}
