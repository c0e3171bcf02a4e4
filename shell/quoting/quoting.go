// Package quoting reads the literal text of shell words, for code that parses a script without running it.
package quoting

import "strings"

// Unescape drops the backslashes that a shell would, from text that stands bare or in double quotes.
func Unescape(text string, inQuotes bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
