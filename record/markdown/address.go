package markdown

import (
	"net/url"
	"strings"
)

// An Address is the target of a relative link, in parts. Path and Fragment are decoded.
type Address struct {
	Path     string // empty for the link's own page; a leading / means the git top level
	Query    string
	Fragment string
}

// ParseAddress splits a link's target. It returns false for a link to another site.
func ParseAddress(target string) (to Address, relative bool) {
	if isExternal(target) {
		return to, false
	}
	target, to.Fragment, _ = strings.Cut(target, "#")
	target, to.Query, _ = strings.Cut(target, "?")
	to.Path, to.Fragment = unescape(target), unescape(to.Fragment)
	return to, true
}

// String returns the address as a link's target.
func (a Address) String() string {
	target := Destination(a.Path)
	if a.Query != "" {
		target += "?" + a.Query
	}
	if a.Fragment != "" || target == "" {
		target += "#" + (&url.URL{Fragment: a.Fragment}).EscapedFragment()
	}
	return target
}

// Anchor returns the anchor that the address needs of a Markdown page, as
// Facts spells it, or "" if any page will do.
func (a Address) Anchor() string {
	// What follows :~: is for the browser, and GitHub itself adds the prefix to every id.
	anchor, _, _ := strings.Cut(strings.ToLower(a.Fragment), ":~:")
	if anchor = strings.TrimPrefix(anchor, "user-content-"); anchor == "top" || strings.Contains(a.Query, "plain=1") {
		return ""
	}
	return anchor
}

// isExternal reports whether a link starts with a scheme or a host.
func isExternal(target string) bool {
	for i := range len(target) {
		switch c := target[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case i > 0 && ('0' <= c && c <= '9' || c == '+' || c == '-' || c == '.'):
		default:
			return c == ':' && i > 0 || strings.HasPrefix(target, "//")
		}
	}
	return false
}

// unescape leaves a stray % as it is, as GitHub does.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
