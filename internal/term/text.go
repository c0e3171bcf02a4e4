// Package term makes text fit for a terminal: free of control codes, measured in columns, and
// coloured only where a person will see it. It also holds the one layout of a
// problem.
//
// It does not wrap lines, move the cursor or read input. Counts and lists are
// in package phrase, which packages that do not print can import.
package term

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Clean returns s as one line that is safe to print. Whatever would control a terminal, break
// the line or reorder its letters is spelled as a Go escape, such as \x1b.
func Clean(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if isUnsafe(r) || (r == utf8.RuneError && size == 1) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || (r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// Lines splits a block, such as a diff or a command's output, into lines that [Clean] has made safe.
func Lines(block string) []string {
	var lines []string
	for line := range strings.Lines(block) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		lines = append(lines, Clean(strings.ReplaceAll(line, "\t", "    ")))
	}
	return lines
}

// Width returns how many columns s takes. Measure before colouring.
func Width(s string) int { return uniseg.StringWidth(s) }

// Pad fills s out to width columns with spaces.
func Pad(s string, width int) string {
	return s + strings.Repeat(" ", max(0, width-Width(s)))
}

// Truncate cuts s to at most width columns, ending it with "…" if it was
// longer. It never splits what a reader sees as one character.
func Truncate(s string, width int) string {
	if width <= 0 {
		return ""
	}
	used, fits := 0, 0
	for g := uniseg.NewGraphemes(s); g.Next(); {
		if used += g.Width(); used > width {
			return s[:fits] + "…"
		} else if used < width {
			_, fits = g.Positions()
		}
	}
	return s
}
