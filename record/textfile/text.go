// Package textfile decodes a file as text, edits single lines of it, and writes JSON files.
package textfile

import (
	"bytes"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// The limits past which a Markdown file is refused.
const (
	// MaxMarks bounds its line ends and markup characters, each of which can
	// cost the parser some hundreds of bytes.
	MaxMarks = 500_000
	// MaxSlowMarks bounds the time that it takes to parse.
	MaxSlowMarks = 20_000
)

const byteOrderMark = "\uFEFF"

// Decode returns a file's text: UTF-8, without a byte order mark, with LF line
// ends. Line numbers are those of the raw bytes. Anything else gives Problems,
// as does authored Markdown past MaxMarks or MaxSlowMarks.
func Decode(name string, raw []byte) ([]byte, error) {
	if !utf8.Valid(raw) || bytes.IndexByte(raw, 0) >= 0 {
		bad := bytes.IndexFunc(raw, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return nil, problem.Refuse(name, 1+bytes.Count(raw[:bad], []byte{'\n'}),
			"the file is not UTF-8 text (it may be UTF-16 or a legacy code page)", "save it as UTF-8")
	}
	text := Normalize(raw)
	tooMany := func(limit int, what string) error {
		return problem.Refuse(name, 0, "the file has more than the limit of "+phrase.Number(limit)+" "+what, "split it")
	}
	switch {
	case len(text) <= MaxSlowMarks || !layout.IsMarkdown(name) || layout.IsMap(name):
	case markdown.Marks(text) > MaxMarks:
		return nil, tooMany(MaxMarks, "lines and Markdown marks")
	case markdown.SlowMarks(text) > MaxSlowMarks:
		return nil, tooMany(MaxSlowMarks, "link definitions and escaped backticks")
	}
	return text, nil
}

// Normalize drops a byte order mark and turns CRLF and CR into LF. It returns
// raw itself when there is nothing to change.
func Normalize(raw []byte) []byte {
	text := bytes.TrimPrefix(raw, []byte(byteOrderMark))
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// ConflictLine returns the line on which git marked an unfinished merge, or 0.
// A marker counts only with its closing partner, so that prose may show one.
func ConflictLine(text []byte) int {
	open := LineStarting(text, "<<<<<<<")
	if open < 0 || LineStarting(text[open:], ">>>>>>>") < 0 {
		return 0
	}
	return 1 + bytes.Count(text[:open], []byte{'\n'})
}

// LineStarting returns the offset of the first line that begins with prefix, or -1.
func LineStarting(text []byte, prefix string) int {
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], []byte(prefix))
		if at < 0 {
			return -1
		}
		if from += at; from == 0 || text[from-1] == '\n' {
			return from
		}
	}
}
