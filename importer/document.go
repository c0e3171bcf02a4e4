package importer

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// A document is Markdown from the source.
type document struct {
	path string // of the file that holds it
	dir  string // what its links are relative to
	line int    // for a document that is one line of its file; else 0

	head string // front matter, with its fences
	body string

	// Of the body as it was read, since links into the document were written for that.
	title   string
	anchors []string // sorted
	targets []markdown.Target
}

func parseDocument(name string, raw []byte) (*document, error) {
	text, err := textfile.Decode(name, raw)
	if err != nil {
		return nil, err
	}
	if line := textfile.ConflictLine(text); line > 0 {
		return nil, problem.List{frontmatter.ConflictProblem(name, line)}
	}
	head, body := cutHead(text)
	return newDocument(name, head, body)
}

// opensWithKey matches front matter whose first line, comments aside, is a key.
var opensWithKey = pattern(`^\s*---\s*\n(?:\s*#.*\n)*\s*[\w-]+:`)

// cutHead splits off front matter, even if its YAML is broken. Prose between two rules is no front matter.
func cutHead(text []byte) (head, body string) {
	faults := &problem.Source{}
	rest := frontmatter.Split(faults, text).Body
	head = string(text[:len(text)-len(rest)])
	if len(faults.Problems) > 0 && (!opensWithKey().MatchString(head) || strings.Contains(head, "\n- [")) {
		return "", string(text)
	}
	return head, string(rest)
}

func newDocument(name, head, body string) (*document, error) {
	d := &document{path: name, dir: path.Dir(name), head: head, body: body}
	page := d.page()
	facts := page.Facts()
	if facts.TooDeep > 0 {
		return nil, problem.Refuse(name, facts.TooDeep,
			fmt.Sprintf("quotes or lists nest past the limit of %d levels", markdown.MaxDepth), "flatten them")
	}
	d.title, d.anchors, d.targets = facts.Title, slices.Sorted(slices.Values(facts.Anchors)), page.Targets()
	return d, nil
}

func (d *document) page() *markdown.Page {
	return markdown.Parse([]byte(d.body), 1+strings.Count(d.head, "\n"))
}

// struckOut matches text that is struck out, and a choice that is not ticked.
var struckOut = pattern(`(?is)~~[^~]+~~|<(?:del|s|strike)>.*?</(?:del|s|strike)>|(?m:^[ \t]*[-*+] \[ \][^\n]*)`)

// current returns the body without what its author has withdrawn.
func (d *document) current() *markdown.Page {
	return markdown.Parse([]byte(struckOut().ReplaceAllString(d.body, "")), 1)
}

// yaml returns the front matter without its fences.
func (d *document) yaml() string {
	_, inner, _ := strings.Cut(strings.TrimSpace(d.head), "\n")
	return strings.TrimSpace(inner[:max(strings.LastIndexByte(inner, '\n'), 0)])
}

// quoteMentions quotes values such as `assignee: @ann`, which are not YAML but
// which Backlog.md has written and still reads.
func quoteMentions(text []byte) []byte {
	var out []byte
	for line := range bytes.Lines(text) {
		if key, value, ok := bytes.Cut(line, []byte("@")); ok {
			if lead := bytes.TrimRight(key, " ["); bytes.Equal(bytes.TrimSpace(lead), []byte("-")) ||
				bytes.HasSuffix(lead, []byte(":")) && !bytes.ContainsAny(lead, " '\"") {
				line = fmt.Appendf(nil, "%s %q\n", lead, "@"+string(bytes.TrimSpace(value)))
			}
		}
		out = append(out, line...)
	}
	return out
}

// labelled returns the value that the text gives to a label such as "status":
// in a line `Status: value` or a table row above the first section, in a heading
// `## Status: value`, or in the blocks below a heading `## Status`. Each line of
// the value is an element.
func (d *document) labelled(label string) []markdown.Spans {
	var value []markdown.Spans
	inPreamble, inValue := true, false
	for block := range d.current().Blocks() {
		switch {
		case block.Kind == markdown.CodeBlock || block.Kind == markdown.HTMLBlock:
		case block.Kind == markdown.Heading && inValue:
			return value
		case block.Kind == markdown.Heading:
			rest, ok := cutLabel(block.Spans(), label)
			if ok && rest.Text() != "" {
				return []markdown.Spans{rest}
			}
			inValue = ok || strings.EqualFold(block.Spans().Text(), label)
			inPreamble = inPreamble && (block.Level == 1 || hasWord(block.Spans().Text(), "metadata", "meta", "status"))
		case inValue:
			value = slices.AppendSeq(value, block.Spans().Lines())
		case inPreamble:
			for line := range block.Spans().Lines() {
				if rest, ok := cutLabel(line, label); ok && rest.Text() != "" {
					return []markdown.Spans{rest}
				}
			}
		}
	}
	return value
}

// labelledText returns the first line of what labelled returns.
func (d *document) labelledText(label string) string {
	lines := d.labelled(label)
	if len(lines) == 0 {
		return ""
	}
	value := lines[0]
	for _, line := range slices.Backward(lines) { // `## Status` may head a list of fields
		if rest, ok := cutLabel(line, label); ok {
			value = rest
		}
	}
	return strings.Trim(value.Text(), "|*` ")
}

// cutLabel returns what follows `Label:` or, in a table, `| Label |`.
func cutLabel(line markdown.Spans, label string) (markdown.Spans, bool) {
	var name strings.Builder
	for i, span := range line {
		end := strings.IndexAny(span.Text, ":：")
		if strings.HasPrefix(line[0].Text, "|") {
			if i == 0 {
				span.Text = span.Text[1:]
			}
			end = strings.IndexByte(span.Text, '|')
		}
		if end < 0 {
			name.WriteString(span.Text)
			continue
		}
		name.WriteString(span.Text[:end])
		span.Text = strings.TrimLeft(span.Text[end:], ":：|* ")
		matches := strings.EqualFold(strings.Trim(name.String(), "*_ "), label)
		return slices.Concat(markdown.Spans{span}, line[i+1:]), matches
	}
	return nil, false
}

// paragraphBelow returns the first paragraph below a heading, if it stands on its own.
func (d *document) paragraphBelow(heading string) string {
	below := false
	for block := range d.page().Blocks() {
		if text := block.Spans().Text(); below {
			if block.Kind != markdown.Paragraph || strings.HasSuffix(text, ":") {
				return ""
			}
			return text
		} else if block.Kind == markdown.Heading {
			below = strings.EqualFold(text, heading)
		}
	}
	return ""
}
