package markdown

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// OneLine trims text, turns line ends and tabs into spaces, and replaces other
// control characters, invalid bytes and whatever reorders the text after it with U+FFFD.
func OneLine(text string) string {
	for _, r := range text {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || onOneLine(r) != r) {
			return strings.TrimSpace(strings.Map(onOneLine, text))
		}
	}
	return strings.TrimSpace(text)
}

func onOneLine(r rune) rune {
	switch {
	case r == '\n', r == '\r', r == '\t', r == '\u0085', r == '\u2028', r == '\u2029':
		return ' '
	case unicode.IsControl(r), '\u202a' <= r && r <= '\u202e', '\u2066' <= r && r <= '\u2069':
		return utf8.RuneError
	}
	return r
}

// CodeSpan returns code as a code span, whatever backticks it holds.
func CodeSpan(code string) string {
	fence := "`"
	if strings.Contains(code, fence) { // the shortest that the code does not hold, as Prettier chooses
		runs := strings.FieldsFunc(code, func(r rune) bool { return r != '`' })
		for slices.Sort(runs); len(runs) > 0 && runs[0] <= fence; runs = runs[1:] {
			if runs[0] == fence {
				fence += "`"
			}
		}
	}
	touchesFence := strings.HasPrefix(code, "`") || strings.HasSuffix(code, "`")
	losesSpaces := strings.HasPrefix(code, " ") && strings.HasSuffix(code, " ") && strings.Trim(code, " ") != ""
	if touchesFence || losesSpaces {
		code = " " + code + " "
	}
	return fence + code + fence
}

// Escape returns Markdown that reads as OneLine(text), with each run of spaces
// as one, wherever a line of prose may stand. What is between a pair of single
// backticks stays code, and a web address becomes a link to itself.
func Escape(text string) string { return escape(text, true) }

// EscapeLabel is Escape for the text of a link, which can hold no other link.
func EscapeLabel(text string) string { return escape(text, false) }

// EscapeInline is Escape for text that does not begin its line, where "4. DNS" opens no list.
func EscapeInline(text string) string { return strings.TrimSpace(Escape("x " + text)[1:]) }

// EscapeHeading is EscapeInline for the end of a heading. Closing punctuation,
// which markdownlint would remove, is spelled as a character reference.
func EscapeHeading(text string) string {
	text = EscapeInline(text)
	if last, size := utf8.DecodeLastRuneInString(text); strings.ContainsRune(".,;:!。，；：！", last) {
		return fmt.Sprintf("%s&#%d;", text[:len(text)-size], last)
	}
	return text
}

func escape(text string, linkAddresses bool) string {
	text = OneLine(text)
	var out strings.Builder
	out.Grow(len(text) + len(text)/8)
	for i := 0; i < len(text); i++ {
		if isAlphanumeric(text[i]) && text[i] != 'h' { // which may begin http
			out.WriteByte(text[i])
		} else if length := codeSpanAt(text, i); length > 0 {
			out.WriteString(text[i : i+length])
			i += length - 1
		} else if length := addressAt(text, i); length > 0 && linkAddresses {
			out.WriteString("<" + text[i:i+length] + ">")
			i += length - 1
		} else if isSyntaxAt(text, i) {
			out.WriteString(`\` + text[i:i+1])
		} else if !strings.HasPrefix(text[i:], "  ") {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

// addressAt returns the length of the web address that begins at text[i], or 0.
func addressAt(text string, i int) int {
	rest := text[i:]
	if !strings.HasPrefix(rest, "https://") && !strings.HasPrefix(rest, "http://") {
		return 0
	}
	if end := strings.IndexFunc(rest,
		func(r rune) bool { return r > '~' || strings.ContainsRune(" <>`\"\\", r) }); end >= 0 {
		rest = rest[:end]
	}
	sentenceMarks := ".,;!?'"
	if !strings.Contains(rest, "(") {
		sentenceMarks += ")"
	}
	return len(strings.TrimRight(rest, sentenceMarks))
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
// text[i], or 0. Code with a space at either end does not count: Markdown may
// drop the space, and markdownlint objects to it.
func codeSpanAt(text string, i int) int {
	if text[i] != '`' || i > 0 && text[i-1] == '`' {
		return 0
	}
	code, rest, closed := strings.Cut(text[i+1:], "`")
	if !closed || code == "" || strings.HasPrefix(rest, "`") || code != strings.TrimSpace(code) {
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
	case '.', ')': // after a leading number, opens a list; after www, makes a link on GitHub
		return i > 0 && i < 10 && strings.Trim(text[:i], "0123456789") == "" || strings.HasSuffix(text[:i+1], "www.")
	case '@': // likewise makes a link of a mail address
		return i > 0 && text[i-1] != ' ' && opensWithDomain(text[i+1:])
	}
	return false
}

// opensWithDomain tells a.example from the version in a name such as lib@1.2.
func opensWithDomain(text string) bool {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r < utf8.RuneSelf && isAlphanumeric(byte(r)) || strings.ContainsRune("-_.", r)
	})
	domain := strings.TrimRight(text[:len(text)-len(rest)], "-_.")
	return strings.Contains(domain, ".") && unicode.IsLetter(rune(domain[len(domain)-1]))
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
