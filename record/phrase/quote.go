package phrase

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote quotes the start of a user's text for a message.
func Quote(text string) string {
	const most = 80
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}

// ShellWord quotes text, where it needs it, as one word of a printed remedy.
func ShellWord(text string) string {
	plain := func(r rune) bool { return r > 0x7f || IsWordRune(r) || strings.ContainsRune("-./", r) }
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !plain(r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// IsWordRune reports whether r is a letter, a digit or an underscore.
func IsWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// ByteSize returns a size in whole KiB or MiB.
func ByteSize(size int64) string {
	if size < 1<<20 {
		return fmt.Sprintf("%d KiB", size>>10)
	}
	return fmt.Sprintf("%d MiB", size>>20)
}
