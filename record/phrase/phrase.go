// Package phrase builds the pieces of English that messages in every package
// share: counts, lists and suggestions. It does not print or translate.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// Count returns "1 file" or "1,200 files". The noun's plural must be regular.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"),
		strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		noun += "es"
	case len(noun) > 1 && strings.HasSuffix(noun, "y") && !strings.ContainsAny(noun[len(noun)-2:], "aeiou"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number returns n with commas between its thousands.
func Number(n int) string {
	if -1000 < n && n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), max(n%1000, -(n%1000)))
}

// List returns "a", "a and b" or "a, b and c". Past limit items it counts the
// rest: "a, b and 7 more".
func List(items []string, limit int) string {
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n > limit:
		return strings.Join(items[:limit], ", ") + " and " + Number(n-limit) + " more"
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Closest returns the first of the candidates nearest to a mistyped word, or
// "" if none is near enough to be what was meant.
func Closest(typed string, candidates []string) string {
	const longest = 100 // no one types more, and the distance is quadratic
	word := []rune(strings.ToLower(typed))
	if len(word) > longest {
		return ""
	}
	best, least := "", min(len(word)/3, 3)+1
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if max(len(word)-len(other), len(other)-len(word)) >= least {
			continue
		}
		if d := distance(word, other); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	width := len(b) + 1
	cells := make([]int, 3*width)
	older, old, row := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j], old[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
