package phrase

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record/markdown"
)

// Clip returns text as one line that is safe to print, of at most limit bytes, and says what it cut.
func Clip(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, markdown.OneLine(text))
	if len(text) <= limit {
		return text
	}
	kept := strings.ToValidUTF8(text[:limit-len("… (9999999 more bytes)")], "")
	return fmt.Sprintf("%s… (%d more bytes)", kept, len(text)-len(kept))
}

// ClipList joins as many whole items as fit in limit bytes, and counts the rest.
func ClipList(items []string, separator string, limit int) string {
	room := limit - len(" (and 999999 more)")
	var list strings.Builder
	for i, item := range items {
		if item = Clip(item, room); i > 0 {
			item = separator + item
		}
		if list.Len()+len(item) > room {
			return fmt.Sprintf("%s (and %d more)", &list, len(items)-i)
		}
		list.WriteString(item)
	}
	return list.String()
}
