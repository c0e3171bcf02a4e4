package record

import (
	"bytes"

	"github.com/coldstart/coldstart/record/markdown"
)

// A Document is a Markdown file's text, split at the end of its front matter.
type Document struct {
	Fields
	HeaderEnd int    // the line of the closing `---`; 0 without front matter
	Body      []byte // what follows that line
}

// SplitDocument parses the front matter of decoded text. Faults are added to source.
func SplitDocument(source *Source, text []byte) Document {
	document := Document{Fields: Fields{source: source}, Body: text}
	isFence := func(line []byte) bool { return string(bytes.TrimRight(line, " \t\n")) == "---" }
	start, offset, number, above := -1, 0, 0, 0
	for line := range bytes.Lines(text) {
		offset, number = offset+len(line), number+1
		switch {
		case start < 0 && isFence(line):
			start, above = offset, number
		case start < 0 && len(bytes.TrimSpace(line)) > 0:
			return document
		case start >= 0 && offset-len(line)-start > MaxFrontMatterBytes:
			source.complain(above, "the front matter is larger than the limit of "+byteSize(MaxFrontMatterBytes),
				"end it with a `---` line, and move long text below that")
			return document
		case start >= 0 && isFence(line) && number == above+1 && opensWithKey(text[offset:]):
			source.complain(number, "the front matter opens with two `---` lines, so its keys would not be read", "delete one of them")
			return document
		case start >= 0 && isFence(line):
			return Document{ParseFields(source, text[start:offset-len(line)], above), number, text[offset:]}
		}
	}
	if start >= 0 {
		source.complain(above, "the front matter never ends", "end it with a `---` line")
	}
	return document
}

// opensWithKey reports whether text looks like front matter that has lost its first line.
func opensWithKey(text []byte) bool {
	word := text[:max(bytes.IndexAny(text, " \n"), 0)]
	return bytes.HasSuffix(word, []byte(":")) && lineStarting(text, "---") > 0
}

// Page parses the document's body.
func (d Document) Page() *markdown.Page { return markdown.Parse(d.Body, d.HeaderEnd+1) }

func (d Document) facts() markdown.Facts { return markdown.Skim(d.Body, d.HeaderEnd+1) }

// requireHeader reports whether there is well-formed front matter to read fields from.
func (d Document) requireHeader(fix string) bool {
	if d.HeaderEnd == 0 && len(d.source.Problems) == 0 {
		d.source.complain(1, "the file has no front matter", fix)
	}
	return len(d.source.Problems) == 0
}

// splitAuthored is SplitDocument for the record's own files, of which an
// unfinished merge leaves no one true reading.
func splitAuthored(source *Source, text []byte) Document {
	if line := ConflictLine(text); line > 0 {
		source.Problems = append(source.Problems, ConflictProblem(source.Path, line))
	}
	if len(source.Problems) > 0 {
		return Document{Fields: Fields{source: source}, Body: text}
	}
	return SplitDocument(source, text)
}

// ConflictProblem describes an unfinished merge in a file.
func ConflictProblem(name string, line int) Problem {
	fix := "keep the lines that you want and delete the markers"
	if name == PointerFile || IsMap(name) {
		fix = "run `coldstart regenerate`"
	}
	return Problem{Path: name, Line: line, Message: "the file holds an unfinished merge", Fix: fix}
}
