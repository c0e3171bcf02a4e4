package markdown

import (
	"strconv"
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
	anchor := make([]byte, 0, 64)
	for _, r := range heading {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9', r == '-', r == '_':
			anchor = append(anchor, byte(r))
		case r == ' ':
			anchor = append(anchor, '-')
		case r == 'İ': // the one letter whose lower case is two, which unicode.ToLower cannot give
			anchor = append(anchor, "i\u0307"...)
		case unicode.IsLetter(r), r >= utf8.RuneSelf &&
			unicode.In(r, unicode.Nd, unicode.M, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic):
			anchor = utf8.AppendRune(anchor, unicode.ToLower(r))
		}
	}
	return string(anchor)
}
