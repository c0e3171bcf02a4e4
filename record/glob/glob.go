// Package glob cleans, checks and matches the paths and globs that the record holds.
package glob

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
)

// Clean returns a path or glob as the record spells it: with /, and with no
// ./ before it or / after it. It may still leave the project; see Escapes.
func Clean(typed string) string {
	return path.Clean(strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/"))
}

// Escapes reports whether a clean path or glob points outside the root, on any system.
func Escapes(name string) bool {
	hasDrive := len(name) >= 2 && name[1] == ':' && (len(name) == 2 || name[2] == '/')
	return hasDrive || name == ".." || name == "~" ||
		strings.HasPrefix(name, "/") || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "~/")
}

const wildcards = "*?[{"

// HasWildcards reports whether a path has wildcards.
func HasWildcards(pattern string) bool { return strings.ContainsAny(pattern, wildcards) }

// Valid reports whether a pattern is well-formed, and simple enough to match
// quickly.
func Valid(pattern string) bool {
	return !HasWildcards(pattern) || exceededLimit(pattern) == "" && doublestar.ValidatePattern(pattern)
}

// exceededLimit names the limit that a glob is past, if any. Each ** and each set
// of alternatives multiplies the work of matching it.
func exceededLimit(pattern string) string {
	if len(pattern) > 1024 {
		return "1,024 bytes"
	}
	if strings.Count(pattern, "{")+strings.Count(pattern, "**") > 8 {
		return "8 of `**` and `{…}`"
	}
	combinations := 1
	for set := range strings.SplitSeq(pattern, "{") {
		if combinations *= 1 + strings.Count(set, ","); combinations > 1000 {
			return "1,000 combinations of alternatives"
		}
	}
	return ""
}

// Fault says what is wrong with a clean path or glob, and how to fix it.
// Both are empty for a good one.
func Fault(pattern string) (message, fix string) {
	switch {
	case !Escapes(pattern) && Valid(pattern):
		return "", ""
	case HasWildcards(pattern) && exceededLimit(pattern) != "":
		return "the glob " + phrase.Quote(pattern) + " is past the limit of " + exceededLimit(pattern),
			"write it as several simpler globs"
	}
	return phrase.Quote(pattern) + " is not a path or glob inside the project",
		"write it relative to the root, as in server/**, and close each bracket"
}

// Covers reports whether pattern names the file: exactly, as a folder above it,
// or as a glob. Names in brackets, as in app/[id]/*.tsx, need no escapes.
func Covers(pattern, name string) bool {
	if rest, ok := strings.CutPrefix(name, pattern); pattern == "." || ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if !HasWildcards(pattern) {
		return false
	}
	if folder, ok := strings.CutSuffix(pattern, "/**"); ok && strings.HasPrefix(name, folder+"/") {
		return true
	}
	return Valid(pattern) && (doublestar.MatchUnvalidated(pattern, name) ||
		strings.Contains(name, "[") && doublestar.MatchUnvalidated(withPlainBrackets(pattern), name))
}

// withPlainBrackets escapes a pattern's brackets, so that they match themselves.
func withPlainBrackets(pattern string) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern, "[", `\[`), "]", `\]`)
}

// AnyCovers reports whether one of the patterns covers the file.
func AnyCovers(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Covers(pattern, name) })
}

// Overlap reports whether two paths or globs may cover the same file. Between
// two globs it compares their fixed beginnings and ends, so it can err towards yes.
func Overlap(a, b string) bool {
	if Covers(a, b) || Covers(b, a) {
		return true
	}
	if !HasWildcards(a) {
		a, b = b, a
	}
	headA, headB := FixedHead(a), FixedHead(b)
	switch {
	case !HasWildcards(a):
		return false
	case !HasWildcards(b): // b may be a folder, if it has no extension
		return strings.HasPrefix(headA, b+"/") || path.Ext(b) == "" && strings.HasPrefix(b, headA) &&
			strings.Contains(a, "**")
	}
	tailA, tailB := FixedTail(a), FixedTail(b)
	sameDepth := strings.Contains(a+b, "**") || strings.Count(a, "/") == strings.Count(b, "/")
	return sameDepth && (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

// Specificity ranks patterns: the longer the fixed beginning, the fewer files one covers.
func Specificity(pattern string) int { return len(FixedHead(pattern)) }

// FixedHead returns what comes before a pattern's first wildcard.
func FixedHead(pattern string) string {
	if i := strings.IndexAny(pattern, wildcards); i >= 0 {
		return pattern[:i]
	}
	return pattern
}

// FixedTail returns what comes after a pattern's last wildcard.
func FixedTail(pattern string) string { return pattern[strings.LastIndexAny(pattern, "*?]}")+1:] }

// IsURL reports whether an entry of a reading list is a web address, not a path.
func IsURL(name string) bool {
	return strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://")
}

// FromFlag reads the paths or globs given to a flag.
func FromFlag(flag string, typed []string) ([]string, error) {
	var paths []string
	for _, name := range lists.Trimmed(typed) {
		if !IsURL(name) {
			name = Clean(name)
		}
		if Escapes(name) || !Valid(name) || strings.ContainsAny(name, "\r\n") {
			return nil, fmt.Errorf("%s %s is not a path or glob inside the project; "+
				"give it relative to the root, as in server/**", flag, phrase.Quote(name))
		}
		paths = append(paths, name)
	}
	return lists.Union(paths, nil), nil
}
