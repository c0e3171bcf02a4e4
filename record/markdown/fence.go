package markdown

import "strings"

// FenceFor returns the shortest fence of a code block that nothing in the text can close.
func FenceFor(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
