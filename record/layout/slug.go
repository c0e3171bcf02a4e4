package layout

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug returns a portable, non-empty file name for a title. Letters of any script
// are kept. Where more than case and plain punctuation is lost, a hash of the
// title is added, so that C++ and C# get different names.
func Slug(title string) string {
	const mostBytes = 60
	title = norm.NFC.String(strings.TrimSpace(title))
	var slug strings.Builder
	lossy, gap := false, false
	for _, r := range strings.ToLower(title) {
		switch {
		case r == '\'' || r == '’':
		case !unicode.IsLetter(r) && !unicode.IsNumber(r) && (!unicode.IsMark(r) || gap || slug.Len() == 0):
			gap = true
			lossy = lossy || !unicode.IsSpace(r) && !strings.ContainsRune("-_.,:;!?/()\"`–—、。", r)
		case slug.Len() >= mostBytes:
			lossy = true
		default:
			if gap && slug.Len() > 0 {
				slug.WriteByte('-')
			}
			slug.WriteRune(r)
			gap = false
		}
	}
	name := norm.NFC.String(slug.String())
	// A decision named "map" would be MAP.md on a file system that ignores case.
	if lossy || name == "" || name == "map" || isReservedName(name) {
		return strings.TrimPrefix(fmt.Sprintf("%s-%.3x", name, sha256.Sum256([]byte(title))), "-")
	}
	return name
}

// FreeSlug returns the title's slug, with a random ending if that is taken. A
// counter would not do: two branches would both count to 2.
func FreeSlug(title string, taken func(slug string) bool) string {
	base := Slug(title)
	slug := base
	for taken(slug) {
		slug = base + "-" + RandomWord(4)
	}
	return slug
}

// RandomWord returns random lower-case letters and digits.
func RandomWord(length int) string { return strings.ToLower(rand.Text()[:length]) }

// IsSlug reports whether name is a single path element, which cannot lead out of its folder.
func IsSlug(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\\\x00")
}

// isReservedName reports whether Windows takes a file of this name for a device.
func isReservedName(base string) bool {
	stem, _, _ := strings.Cut(base, ".")
	if len(stem) > len("conout$ ") {
		return false
	}
	switch stem = strings.ToLower(strings.TrimRight(stem, " ")); stem {
	case "con", "prn", "aux", "nul", "conin$", "conout$":
		return true
	}
	if !strings.HasPrefix(stem, "com") && !strings.HasPrefix(stem, "lpt") {
		return false
	}
	digit := []rune(stem[3:])
	return len(digit) == 1 && strings.ContainsRune("0123456789¹²³", digit[0])
}
