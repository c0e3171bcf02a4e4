package words

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold appends text to dst in the form in which terms are matched: in lower
// case, without accents or backslashes, and with hyphens and underscores as
// spaces. Line ends stay, so both texts have the same lines.
//
// It folds one character at a time, which lets Excerpt find its way back.
func Fold(dst, text []byte) []byte {
	for len(text) > 0 {
		if text[0] < utf8.RuneSelf {
			dst, text = foldASCII(dst, text[0]), text[1:]
			continue
		}
		_, size := utf8.DecodeRune(text)
		parts := norm.NFKD.Properties(text).Decomposition()
		if parts == nil {
			parts = text[:size]
		}
		for _, r := range string(parts) {
			dst = foldRune(dst, r)
		}
		text = text[size:]
	}
	return dst
}

func foldASCII(dst []byte, c byte) []byte {
	switch {
	case 'A' <= c && c <= 'Z':
		c += 'a' - 'A'
	case c == '-', c == '_':
		c = ' '
	case c == '\\':
		return dst
	}
	return append(dst, c)
}

func foldRune(dst []byte, r rune) []byte {
	const firstAccent, lastAccent = '\u0300', '\u036f' // other marks, such as a kana's voicing, make another letter
	if firstAccent <= r && r <= lastAccent {
		return dst
	}
	if r = unicode.ToLower(unicode.ToUpper(r)); r < utf8.RuneSelf {
		return foldASCII(dst, byte(r))
	}
	if plain := plainSpelling(r); plain != "" {
		return append(dst, plain...)
	}
	return utf8.AppendRune(dst, r)
}

// plainSpelling is what people type for the characters that Unicode does not decompose.
func plainSpelling(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	case '’':
		return "'"
	}
	return ""
}

// Excerpt returns the part of a line around an offset in its folded form, with
// … where it was cut.
func Excerpt(line []byte, offset int) string {
	const leadRunes, mostRunes = 24, 160
	at := 0
	for folded := []byte(nil); len(folded) < offset && at < len(line); {
		_, size := utf8.DecodeRune(line[at:])
		folded, at = Fold(folded, line[at:at+size]), at+size
	}
	from := at
	for range leadRunes {
		_, size := utf8.DecodeLastRune(line[:from])
		from -= size
	}
	head, tail := "", ""
	if from > 0 {
		head = "…"
		from += bytes.IndexByte(line[from:at], ' ') + 1
	}
	to := from
	for range mostRunes {
		_, size := utf8.DecodeRune(line[to:])
		to += size
	}
	if to < len(line) {
		tail = "…"
	}
	part := line[from:to]
	if rest := bytes.TrimLeft(part, "#"); from == 0 && bytes.HasPrefix(rest, []byte{' '}) {
		part = rest // of a heading
	}
	return head + string(bytes.TrimSpace(part)) + tail
}
