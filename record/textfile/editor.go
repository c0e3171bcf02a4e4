package textfile

import (
	"slices"
	"strings"
)

// An Editor changes whole lines of a file and keeps every other byte.
type Editor struct {
	mark  string   // the byte order mark, if the file has one
	lines []string // each with its own line end
	end   string   // the line end that new lines get
}

// NewEditor splits a file's bytes into lines.
func NewEditor(raw []byte) *Editor {
	text, marked := strings.CutPrefix(string(raw), byteOrderMark)
	editor := &Editor{end: "\n"}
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

// Count returns the number of lines.
func (e *Editor) Count() int { return len(e.lines) }

// Line returns the text of a line, counted from 1; past the end it is empty.
func (e *Editor) Line(number int) string {
	if number > len(e.lines) {
		return ""
	}
	return strings.TrimRight(e.lines[number-1], "\r\n")
}

func (e *Editor) ending(number int) string { return e.lines[number-1][len(e.Line(number)):] }

// Set replaces a line's text, and keeps its line end.
func (e *Editor) Set(number int, text string) { e.lines[number-1] = text + e.ending(number) }

// Remove deletes a line.
func (e *Editor) Remove(number int) { e.lines = slices.Delete(e.lines, number-1, number) }

// InsertAfter adds lines below the one with that number, or for 0 at the top.
func (e *Editor) InsertAfter(number int, texts ...string) {
	if number > 0 && e.ending(number) == "" {
		e.lines[number-1] += e.end
	}
	for i, text := range texts {
		e.lines = slices.Insert(e.lines, number+i, text+e.end)
	}
}

// Bytes returns the edited file.
func (e *Editor) Bytes() []byte { return []byte(e.mark + strings.Join(e.lines, "")) }
