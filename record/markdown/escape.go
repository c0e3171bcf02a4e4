package markdown

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// OneLine trims text, turns line ends and tabs into spaces, and replaces other
// control characters, invalid bytes and whatever reorders the text after it with U+FFFD.
func OneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f:
			return r
		case r == '\n', r == '\r', r == '\t', r == '\u0085', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), '\u202a' <= r && r <= '\u202e', '\u2066' <= r && r <= '\u2069':
			return utf8.RuneError
		}
		return r
	}, text))
}

// CodeSpan returns code as a code span, whatever backticks it holds.
func CodeSpan(code string) string {
	fence := "`"
	for strings.Contains(code, fence) {
		fence += fence
	}
	touchesFence := strings.HasPrefix(code, "`") || strings.HasSuffix(code, "`")
	losesSpaces := strings.HasPrefix(code, " ") && strings.HasSuffix(code, " ") && strings.Trim(code, " ") != ""
	if touchesFence || losesSpaces {
		code = " " + code + " "
	}
	return fence + code + fence
}

// Escape returns Markdown that reads as OneLine(text), wherever a line of prose
// may stand. What is between a pair of single backticks stays code.
func Escape(text string) string {
	text = OneLine(text)
	var out strings.Builder
	out.Grow(len(text) + len(text)/8)
	for i := 0; i < len(text); i++ {
		if length := codeSpanAt(text, i); length > 0 {
			out.WriteString(text[i : i+length])
			i += length - 1
			continue
		}
		if isSyntaxAt(text, i) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// Cell is Escape for a table cell, where a bar ends the cell even inside code.
func Cell(text string) string {
	return strings.ReplaceAll(Escape(text), "|", `\|`)
}

// Destination returns a relative path as the destination of a link.
func Destination(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	// A colon would make a scheme of the first segment, and an ampersand an entity.
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(segments, "/"), ":", "%3A"), "&", "%26")
}

// codeSpanAt returns the length of the single-backtick code span that opens at
// text[i] and that CodeSpan would write the same way, or 0.
func codeSpanAt(text string, i int) int {
	if text[i] != '`' || i > 0 && text[i-1] == '`' {
		return 0
	}
	code, rest, closed := strings.Cut(text[i+1:], "`")
	if !closed || code == "" || strings.HasPrefix(rest, "`") || len(CodeSpan(code)) != len(code)+2 {
		return 0
	}
	return len(code) + 2
}

func isSyntaxAt(text string, i int) bool {
	switch text[i] {
	case '\\', '`', '*', '[', ']', '<', '~':
		return true
	case '_':
		return i == 0 || i == len(text)-1 || !isAlphanumeric(text[i-1]) || !isAlphanumeric(text[i+1])
	case '&':
		return i+1 < len(text) && text[i+1] != ' ' && text[i+1] != '&'
	case '$': // two on a line make a formula on GitHub
		return strings.IndexByte(text, '$') != strings.LastIndexByte(text, '$')
	case '#': // opens a heading, or closes one
		return i == 0 || i == len(text)-1
	case '>', '-', '+', '=':
		return i == 0
	case '.', ')': // after a leading number, opens a list
		return i > 0 && i < 10 && strings.Trim(text[:i], "0123456789") == ""
	}
	return false
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
