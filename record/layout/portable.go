package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Folded returns a name as a file system compares it when it ignores letter
// case and the encoding of accents.
func Folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// NameFault says why some system cannot hold a file of this name, if one cannot.
func NameFault(base string) string {
	switch forbidden := strings.IndexAny(base, `<>:"|?*\`); {
	case !utf8.ValidString(base):
		return "the name is not UTF-8"
	case strings.ContainsFunc(base, unicode.IsControl):
		return "the name has a control character"
	case forbidden >= 0:
		return "Windows does not allow " + base[forbidden:forbidden+1] + " in a name"
	case strings.HasSuffix(base, ".") || strings.HasSuffix(base, " "):
		return "Windows drops the dot or space that ends this name"
	case isReservedName(base):
		return "Windows keeps this name for a device"
	}
	return ""
}
