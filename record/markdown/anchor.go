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
	// İ is the one letter whose lower case is two, which strings.ToLower cannot give.
	base := strings.Map(anchorRune, strings.ToLower(strings.ReplaceAll(heading, "İ", "i\u0307")))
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

func anchorRune(r rune) rune {
	switch {
	case r == ' ':
		return '-'
	case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
		return r
	case r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic):
		return r
	}
	return -1
}
