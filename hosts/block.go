package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// The lines around Coldstart's block in an instruction file.
const (
	blockBegin = "<!-- coldstart:begin (edit .coldstart/CORE.md) -->"
	blockEnd   = "<!-- coldstart:end -->"
)

const defaultTitle = "Coldstart"

// Block returns the text as it stands in an instruction file of the user's, between its markers.
func Block(text string) string { return block(text, "## ") }

// block gives the text a title, unless it opens with a lesser heading. Linters want a file to open with
// its only first-level heading, so the level depends on where the block stands.
func block(text, level string) string {
	title, body := CutTitle(text)
	if title != "" || !strings.HasPrefix(body, "#") {
		body = strings.TrimRight(level+cmp.Or(title, defaultTitle)+"\n\n"+body, "\n")
	}
	return blockBegin + "\n\n" + body + "\n\n" + blockEnd
}

// CutTitle splits Markdown into the text of the first-level heading that opens it, if one does, and the rest.
func CutTitle(text string) (title, body string) {
	body = strings.Trim(strings.ReplaceAll(strings.TrimPrefix(text, bom), "\r\n", "\n"), "\r\n")
	if rest, ok := strings.CutPrefix(body, "# "); ok {
		title, body, _ = strings.Cut(rest, "\n")
	}
	return title, strings.TrimLeft(body, "\n")
}

// SetBlock returns an instruction file with the text as its Coldstart block.
// A block that is already there keeps its place; a new one goes last.
//
// How a new block is attached records what was there before: it opens only a
// file that we made, and lacks a final line end only if the user's text did.
func SetBlock(present []byte, text string) ([]byte, error) {
	if bytes.IndexByte(present, 0) >= 0 {
		return nil, errors.New("not UTF-8 text, so it is left alone")
	}
	start, end, err := findBlock(present)
	if err != nil {
		return nil, err
	}
	eol := lineEnd(present)
	if start >= 0 {
		eol = lineEnd(present[start:])
	}
	level := "## "
	if start == 0 || present == nil {
		level = "# "
	}
	block := withLineEnd([]byte(block(text, level)), eol)

	var wired []byte
	switch {
	case start >= 0:
		wired = slices.Concat(present[:start], block, present[end:])
	case present == nil:
		wired = slices.Concat(block, []byte(eol))
	case len(present) == 0 || present[len(present)-1] == '\n':
		wired = slices.Concat(present, []byte(eol), block, []byte(eol))
	default:
		wired = slices.Concat(present, []byte(eol+eol), block)
	}
	if start, end, err = findBlock(wired); err != nil || end-start != len(block) {
		return nil, errors.New("the core text has a coldstart marker or an unclosed code fence, " +
			"so its block could not be found again")
	}
	return wired, nil
}

// PastLimit reports whether the host stops reading an instruction file before its block ends.
func (h Host) PastLimit(present []byte) bool {
	_, end, _ := findBlock(present) // damaged markers are reported where the file is edited
	return h.Reads > 0 && end > h.Reads
}

// RaiseBlock is SetBlock with the block at the top of the file, below any front matter and title.
func RaiseBlock(present []byte, text string) ([]byte, error) {
	theirs, err := RemoveBlock(present)
	if err != nil {
		return nil, err
	}
	eol := lineEnd(theirs)
	rest := bytes.TrimPrefix(theirs, []byte(bom))
	empty := blockBegin + eol + blockEnd + eol
	if body := afterHead(rest, eol); len(body) < len(rest) {
		rest, empty = body, eol+empty
	}
	return SetBlock(slices.Concat(theirs[:len(theirs)-len(rest)], []byte(empty), rest), text)
}

// afterHead returns what follows the lines that must open a Markdown file.
func afterHead(text []byte, eol string) []byte {
	if fence := "---" + eol; bytes.HasPrefix(text, []byte(fence)) {
		if matter, body, closed := bytes.Cut(text, []byte(eol+fence)); closed && len(matter) <= longestHead {
			text = body
		}
	}
	title, body, ended := bytes.Cut(bytes.TrimLeft(text, eol), []byte("\n"))
	if ended && bytes.HasPrefix(title, []byte("# ")) && len(text)-len(body) <= longestHead {
		return body
	}
	return text
}

// longestHead keeps what only looks like front matter or a title from holding the block down.
const longestHead = 4 << 10

// RemoveBlock is the inverse of SetBlock. It returns a file without a block as it is.
func RemoveBlock(present []byte) ([]byte, error) {
	start, end, err := findBlock(present)
	if err != nil || start < 0 {
		return present, err
	}
	eol := []byte(lineEnd(present[start:]))
	before, after := present[:start], present[end:]
	tail, rest, endsLine := bytes.Cut(after, []byte("\n"))
	if len(bytes.TrimSpace(tail)) > 0 {
		rest, endsLine = after, true // appended to a file that had no final line end
	}
	if start == 0 && len(rest) == 0 {
		return nil, nil
	}
	if trimmed := bytes.TrimSuffix(before, eol); len(trimmed) == 0 || bytes.HasSuffix(trimmed, []byte("\n")) {
		before = trimmed // the blank line that set the block apart
	}
	if !endsLine {
		before = bytes.TrimSuffix(before, eol)
	}
	return append(append([]byte{}, before...), rest...), nil
}

// BlockIn returns the file's block with its markers, or nothing.
func BlockIn(present []byte) string {
	start, end, err := findBlock(present)
	if err != nil || start < 0 {
		return ""
	}
	return string(withLineEnd(present[start:end], "\n"))
}

// findBlock returns where the block begins and ends, or -1 twice.
// Markers that the user quotes in a code fence do not count.
func findBlock(text []byte) (start, end int, err error) {
	isFence := func(line []byte) bool { return bytes.HasPrefix(line, []byte("```")) }
	fencesLeft := 0
	for line := range bytes.Lines(text) {
		if isFence(line) {
			fencesLeft++
		}
	}
	paired := fencesLeft%2 == 0

	start, end = -1, -1
	next := len(text) - len(bytes.TrimPrefix(text, []byte(bom)))
	for line := range bytes.Lines(text[next:]) {
		at := next
		next += len(line)
		line = bytes.TrimRight(line, whitespace)
		switch {
		case isFence(line):
			fencesLeft--
		case paired && fencesLeft%2 == 1 && (start < 0 || end >= 0):
		case bytes.HasPrefix(line, []byte("<!-- coldstart:begin")) && bytes.HasSuffix(line, []byte("-->")):
			if start >= 0 {
				return -1, -1, errorAtOffset(text, at, "a second coldstart:begin marker")
			}
			start = at
		case bytes.HasPrefix(line, []byte(blockEnd)):
			if start < 0 || end >= 0 {
				return -1, -1, errorAtOffset(text, at, "a coldstart:end marker with no coldstart:begin before it")
			}
			end = at + len(blockEnd)
		}
	}
	if start >= 0 && end < 0 {
		return -1, -1, errorAtOffset(text, start, "a coldstart:begin marker with no coldstart:end after it")
	}
	return start, end, nil
}
