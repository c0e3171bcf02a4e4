package record

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
)

const byteOrderMark = "\uFEFF"

// Decode returns a file's text: UTF-8, without a byte order mark, with LF line
// ends. Line numbers are those of the raw bytes. Anything else gives Problems,
// as does authored Markdown past MaxMarks or MaxSlowMarks.
func Decode(name string, raw []byte) ([]byte, error) {
	if !utf8.Valid(raw) || bytes.IndexByte(raw, 0) >= 0 {
		bad := bytes.IndexFunc(raw, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return nil, Refuse(name, 1+bytes.Count(raw[:bad], []byte{'\n'}),
			"the file is not UTF-8 text (it may be UTF-16 or a legacy code page)", "save it as UTF-8")
	}
	text := Normalize(raw)
	tooMany := func(limit int, what string) error {
		return Refuse(name, 0, "the file has more than the limit of "+phrase.Number(limit)+" "+what, "split it")
	}
	switch {
	case len(text) <= MaxSlowMarks || !IsMarkdown(name) || IsMap(name):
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
	open := lineStarting(text, "<<<<<<<")
	if open < 0 || lineStarting(text[open:], ">>>>>>>") < 0 {
		return 0
	}
	return 1 + bytes.Count(text[:open], []byte{'\n'})
}

func lineStarting(text []byte, prefix string) int {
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

// A lineEditor changes whole lines of a file and keeps every other byte.
type lineEditor struct {
	mark  string   // the byte order mark, if the file has one
	lines []string // each with its own line end
	end   string   // the line end that new lines get
}

func newLineEditor(raw []byte) *lineEditor {
	text, marked := strings.CutPrefix(string(raw), byteOrderMark)
	editor := &lineEditor{end: "\n"}
	if marked {
		editor.mark = byteOrderMark
	}
	for text != "" {
		length := strings.IndexAny(text, "\r\n") + 1
		if length == 0 {
			length = len(text)
		} else if strings.HasPrefix(text[length-1:], "\r\n") {
			length++
		}
		editor.lines, text = append(editor.lines, text[:length]), text[length:]
	}
	if len(editor.lines) > 0 && editor.ending(1) != "" {
		editor.end = editor.ending(1)
	}
	return editor
}

// line returns the text of a line, counted from 1; past the end it is empty.
func (e *lineEditor) line(number int) string {
	if number > len(e.lines) {
		return ""
	}
	return strings.TrimRight(e.lines[number-1], "\r\n")
}

func (e *lineEditor) ending(number int) string { return e.lines[number-1][len(e.line(number)):] }

func (e *lineEditor) set(number int, text string) { e.lines[number-1] = text + e.ending(number) }

func (e *lineEditor) remove(number int) { e.lines = slices.Delete(e.lines, number-1, number) }

func (e *lineEditor) insertAfter(number int, texts ...string) {
	if number > 0 && e.ending(number) == "" {
		e.lines[number-1] += e.end
	}
	for i, text := range texts {
		e.lines = slices.Insert(e.lines, number+i, text+e.end)
	}
}

func (e *lineEditor) bytes() []byte { return []byte(e.mark + strings.Join(e.lines, "")) }

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
