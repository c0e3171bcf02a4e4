package testfiles

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/phrase"
)

// Rust keeps tests in the files that they test. This file reads just enough of the
// language to find where each item ends, and whether it is only for tests.

// A rustItem is a function, module or the like, with the comments and attributes before it.
type rustItem struct {
	text   string
	head   string // what comes before its body, without comments or spaces
	isTest bool

	// An inline module of code is taken apart, since it may hold tests of its own.
	open, body string
}

var (
	quotedToken = pattern(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)')`)
	rawString   = pattern(`^[bc]?r(#*)"`)

	testAttribute = pattern(`^(#\[.*\])?#\[(cfg\((all\(([^()]*,)?)?test[,)]|` +
		`(\w+::)*(test|rstest|test_case|quickcheck)[\](])`)
	moduleHead  = pattern(`^(?:#\[.*\])?(?:pub(?:\(.*\))?)?mod (\w+);?$`)
	endsInValue = pattern(`^(?:#\[.*\])?(?:pub(?:\(.*\))?)?(use |static |type |const \w+:)`)
)

// nextToken returns the first token of some Rust, and whether it is blank or a comment.
func nextToken(text string) (token string, isBlank bool) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case strings.HasPrefix(text, "//"):
		token, _, _ = strings.Cut(text, "\n")
		return token, true
	case strings.HasPrefix(text, "/*"):
		return blockComment(text), true
	case first == '"' || first == '\'':
		return cmp.Or(quotedToken().FindString(text), text[:1]), false // a lifetime has no closing quote
	case !phrase.IsWordRune(first):
		return text[:size], unicode.IsSpace(first)
	}
	token = text[:len(text)-len(strings.TrimLeftFunc(text, phrase.IsWordRune))]
	if token == "r" || token == "br" || token == "cr" {
		if raw := rawString().FindStringSubmatch(text); raw != nil {
			_, rest, _ := strings.Cut(text[len(raw[0]):], `"`+raw[1])
			return text[:len(text)-len(rest)], false
		}
	}
	return token, false
}

// blockComment returns the comment that text starts with. They nest.
func blockComment(text string) string {
	for depth, i := 0, 0; i < len(text)-1; i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return text
}

// rustItems splits a file or a module's body. Joined, the items give the text again.
func rustItems(text string) (items []rustItem) {
	for text != "" {
		item := nextItem(text)
		items, text = append(items, item), text[len(item.text):]
	}
	return items
}

func nextItem(text string) rustItem {
	var head strings.Builder
	end, depth, bodyStart := 0, 0, 0
	for done := false; !done && end < len(text); {
		token, isBlank := nextToken(text[end:])
		if end += len(token); isBlank {
			done = head.Len() == 0 && (strings.HasPrefix(token, "//!") || strings.HasPrefix(token, "/*!"))
			continue
		}
		switch token {
		case "{", "(", "[":
			if depth++; token == "{" && depth == 1 && bodyStart == 0 {
				bodyStart = end
			}
		case "}", ")", "]":
			depth--
		}
		if bodyStart == 0 {
			if head.WriteString(token); slices.Contains([]string{"mod", "use", "static", "type", "const"}, token) {
				head.WriteString(" ")
			}
		}
		done = depth == 0 && (token == ";" ||
			token == "}" && !endsInValue().MatchString(head.String()) ||
			token == "]" && strings.HasPrefix(head.String(), "#!"))
	}
	item := rustItem{text: text[:end], head: head.String(), isTest: testAttribute().MatchString(head.String())}
	if strings.HasSuffix(item.head, "!") && strings.Contains(item.text, "#[test]") { // as in proptest! { … }
		item.isTest = true
	}
	if !item.isTest && 0 < bodyStart && strings.HasSuffix(item.text, "}") && moduleHead().MatchString(item.head) {
		item.open, item.body = text[:bodyStart], text[bodyStart:end-1]
	}
	return item
}

func blendRust(code, tests []byte) []byte {
	return append([]byte{}, blendItems(string(withoutBOM(code)), string(withoutBOM(tests)))...)
}

func blendItems(code, tests string) string {
	trimmed := strings.TrimRightFunc(code, unicode.IsSpace)
	others := rustItems(tests)
	var blended strings.Builder
	inComment := false
	for _, item := range splice(rustItems(trimmed), others, func(item rustItem) bool { return item.isTest }) {
		if inComment && strings.TrimLeft(item.text, "\r\n") == item.text {
			blended.WriteString("\n")
		}
		if inComment = item.head == ""; item.open == "" {
			blended.WriteString(item.text)
			continue
		}
		var same rustItem
		if i := slices.IndexFunc(others, func(other rustItem) bool { return other.head == item.head }); i >= 0 {
			same = others[i]
		}
		blended.WriteString(item.open + blendItems(item.body, same.body) + "}")
	}
	return blended.String() + code[len(trimmed):]
}

// rustTestModules returns the files and folders that changed files declare as `#[cfg(test)] mod name;`.
func (s *Classified) rustTestModules() (paths []string) {
	for _, change := range s.work.Changes {
		if language(change.Path) != "rs" {
			continue
		}
		dir := strings.TrimSuffix(change.Path, ".rs")
		if slices.Contains([]string{"lib", "main", "mod"}, path.Base(dir)) {
			dir = path.Dir(dir)
		}
		for _, v := range []version{s.start, s.now} {
			for _, item := range rustItems(string(v.read(change.Path))) {
				if module := moduleHead().FindStringSubmatch(item.head); item.isTest && module != nil {
					paths = append(paths, path.Join(dir, module[1]), path.Join(dir, module[1])+".rs")
				}
			}
		}
	}
	return paths
}

// testsMoved reports whether some changed file now has the inline tests of a deleted one.
func (s *Classified) testsMoved(deleted []byte) bool {
	tests := withoutLayout(blendRust(nil, deleted))
	return slices.ContainsFunc(s.work.Changes, func(change git.Change) bool {
		return language(change.Path) == "rs" &&
			strings.Contains(withoutLayout(blendRust(nil, s.now.read(change.Path))), tests)
	})
}
