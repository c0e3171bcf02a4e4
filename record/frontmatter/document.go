// Package frontmatter reads YAML as people type it, and edits one field at a time.
package frontmatter

import (
	"bytes"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// MaxBytes is the limit on front matter, and on the config.
const MaxBytes = 64 << 10

// A Document is a Markdown file's text, split at the end of its front matter.
type Document struct {
	Fields
	HeaderEnd int    // the line of the closing `---`; 0 without front matter
	Body      []byte // what follows that line
}

// Split parses the front matter of decoded text. Faults are added to source.
func Split(source *problem.Source, text []byte) Document {
	document := Document{Fields: Fields{source: source}, Body: text}
	isFence := func(line []byte) bool { return string(bytes.TrimRight(line, " \t\n"+noBreak)) == "---" }
	start, offset, number, above := -1, 0, 0, 0
	for line := range bytes.Lines(text) {
		offset, number = offset+len(line), number+1
		switch {
		case start < 0 && isFence(line):
			start, above = offset, number
		case start < 0 && len(bytes.TrimSpace(line)) > 0:
			return document
		case start >= 0 && offset-len(line)-start > MaxBytes:
			source.Add(above, "the front matter is larger than the limit of "+phrase.ByteSize(MaxBytes),
				"end it with a `---` line, and move long text below that")
			return document
		case start >= 0 && isFence(line) && number == above+1 && opensWithKey(text[offset:]):
			source.Add(number, "the front matter opens with two `---` lines, so its keys would not be read",
				"delete one of them")
			return document
		case start >= 0 && isFence(line):
			return Document{ParseFields(source, text[start:offset-len(line)], above), number, text[offset:]}
		}
	}
	if start >= 0 {
		source.Add(above, "the front matter never ends", "end it with a `---` line")
	}
	return document
}

// opensWithKey reports whether text looks like front matter that has lost its first line.
func opensWithKey(text []byte) bool {
	word := text[:max(bytes.IndexAny(text, " \n"), 0)]
	return bytes.HasSuffix(word, []byte(":")) && textfile.LineStarting(text, "---") > 0
}

// Page parses the document's body.
func (d Document) Page() *markdown.Page { return markdown.Parse(d.Body, d.HeaderEnd+1) }

// CutPastedTitle splits off a first line that is no heading only because a no-break space follows its #.
func (d Document) CutPastedTitle() (title, below []byte, found bool) {
	rest, found := bytes.CutPrefix(bytes.TrimLeft(d.Body, "\n"), []byte("#"+noBreak))
	if !found {
		return nil, d.Body, false
	}
	title, below, _ = bytes.Cut(rest, []byte("\n"))
	return title, below, true
}

// RequireHeader reports whether there is well-formed front matter to read fields from.
func (d Document) RequireHeader(fix string) bool {
	if d.HeaderEnd == 0 && len(d.source.Problems) == 0 {
		d.source.Add(1, "the file has no front matter", fix)
	}
	return len(d.source.Problems) == 0
}

// SplitAuthored is Split for the record's own files. It refuses one with an
// unfinished merge, which could be read two ways.
func SplitAuthored(source *problem.Source, text []byte) Document {
	if line := textfile.ConflictLine(text); line > 0 {
		source.Problems = append(source.Problems, ConflictProblem(source.Path, line))
	}
	if len(source.Problems) > 0 {
		return Document{Fields: Fields{source: source}, Body: text}
	}
	return Split(source, text)
}

// ConflictProblem describes an unfinished merge in a file.
func ConflictProblem(name string, line int) problem.Problem {
	fix := "keep the lines that you want and delete the markers"
	if name == layout.PointerFile || layout.IsMap(name) {
		fix = "run `coldstart regenerate`"
	}
	return problem.Problem{Path: name, Line: line, Message: "the file holds an unfinished merge", Fix: fix}
}

// SplitLoosely is Split for any other Markdown. Front matter that does not
// parse is no fault there, and is read as part of the body.
func SplitLoosely(text []byte) Document {
	source := &problem.Source{}
	if document := Split(source, text); len(source.Problems) == 0 {
		return document
	}
	return Document{Body: text}
}

// FactsOf returns the facts of Markdown that Load does not parse, such as a map
// or one of the application's pages that a link leads into.
func FactsOf(text []byte) markdown.Facts { return SplitLoosely(text).Page().Facts() }
