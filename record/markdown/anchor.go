package markdown

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Anchors gives the headings of one page the fragments that GitHub gives them.
// The zero value is ready for the first heading.
type Anchors struct {
	repeats map[string]int
}

// Next returns the fragment of the next heading, given its rendered text.
func (a *Anchors) Next(heading string) string {
	if a.repeats == nil {
		a.repeats = make(map[string]int)
	}
	base := Anchor(heading)
	anchor := base
	for {
		if _, taken := a.repeats[anchor]; !taken {
			a.repeats[anchor] = 0
			return anchor
		}
		a.repeats[base]++
		anchor = base + "-" + strconv.Itoa(a.repeats[base])
	}
}

// Anchor returns the fragment of a heading that is the first on its page with that text.
func Anchor(heading string) string {
	// İ is the one letter whose lower case is two, which unicode.ToLower cannot give.
	return strings.Map(anchorRune, strings.ReplaceAll(heading, "İ", "i\u0307"))
}

func anchorRune(r rune) rune {
	switch r = unicode.ToLower(r); {
	case r == ' ':
		return '-'
	case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
		return r
	case r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic):
		return r
	}
	return -1
}
