package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/git"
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
	rustToken = pattern(`^(?s:\s+|//[^\n]*|[bc]?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\.[^']*)'|\w+|.)`)
	rawString = pattern(`^[bc]?r(#*)"`)

	testAttribute = pattern(`#\[(cfg\((all\(([^()]*,)?)?test[,)]|(\w+::)*(test|rstest|test_case|quickcheck)[\](])`)
	moduleHead    = pattern(`^(?:#\[.*\])?(?:pub(?:\(.*\))?)?mod (\w+);?$`)
	endsInValue   = pattern(`^(?:#\[.*\])?(?:pub(?:\(.*\))?)?(use|static|type|const \w+:)\b`)
)

// nextToken returns the first token of some Rust, and whether it is blank or a comment.
func nextToken(text string) (token string, isBlank bool) {
	if strings.HasPrefix(text, "/*") {
		for depth, i := 0, 0; i < len(text)-1; i++ {
			if pair := text[i : i+2]; pair == "/*" {
				depth, i = depth+1, i+1
			} else if pair == "*/" {
				if depth, i = depth-1, i+1; depth == 0 {
					return text[:i+1], true
				}
			}
		}
		return text, true
	}
	if raw := rawString().FindStringSubmatch(text); raw != nil {
		_, rest, _ := strings.Cut(text[len(raw[0]):], `"`+raw[1])
		return text[:len(text)-len(rest)], false
	}
	token = rustToken().FindString(text)
	return token, strings.TrimSpace(token) == "" || strings.HasPrefix(token, "//")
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
	if !item.isTest && 0 < bodyStart && bodyStart < end && moduleHead().MatchString(item.head) {
		item.open, item.body = text[:bodyStart], text[bodyStart:end-1]
	}
	return item
}

func blendRust(code, tests []byte) []byte {
	return []byte(blendItems(rustItems(string(withoutBOM(code))), rustItems(string(tests))) + "\n")
}

// blendItems puts tests last, except those that bring in macros, which must come first.
func blendItems(code, tests []rustItem) string {
	var inner, macros, middle, last strings.Builder
	for _, item := range code {
		switch {
		case item.isTest || strings.TrimSpace(item.text) == "":
		case strings.HasPrefix(item.head, "#!"):
			inner.WriteString(item.text)
		case item.open != "":
			var same rustItem
			if i := slices.IndexFunc(tests, func(other rustItem) bool { return other.head == item.head }); i >= 0 {
				same = tests[i]
			}
			middle.WriteString(item.open + blendItems(rustItems(item.body), rustItems(same.body)) + "\n}")
		case middle.Len() == 0:
			docs, rest := cutInnerDocs(item.text)
			inner.WriteString(docs)
			middle.WriteString(rest)
		default:
			middle.WriteString(item.text)
		}
	}
	for _, item := range tests {
		_, text := cutInnerDocs(item.text)
		if text = "\n" + strings.TrimSpace(text) + "\n"; item.isTest && strings.Contains(item.head, "macro_") {
			macros.WriteString(text)
		} else if item.isTest {
			last.WriteString(text)
		}
	}
	return inner.String() + macros.String() + strings.TrimRight(middle.String(), " \t\r\n") + last.String()
}

// cutInnerDocs parts an item from the //! comments before it, which are the whole module's.
func cutInnerDocs(text string) (docs, rest string) {
	end := 0
	for at := 0; at < len(text); {
		token, isBlank := nextToken(text[at:])
		if !isBlank {
			break
		}
		if at += len(token); strings.HasPrefix(token, "//!") || strings.HasPrefix(token, "/*!") {
			end = at
		}
	}
	return text[:end], text[end:]
}

// rustTestModules returns the files and folders that changed files declare as `#[cfg(test)] mod name;`.
func (s *Sorted) rustTestModules() (paths []string) {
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
func (s *Sorted) testsMoved(deleted []byte) bool {
	squeeze := func(content []byte) string { return strings.Join(strings.Fields(string(content)), "") }
	tests := squeeze(blendRust(nil, deleted))
	return slices.ContainsFunc(s.work.Changes, func(change git.Change) bool {
		return language(change.Path) == "rs" && strings.Contains(squeeze(blendRust(nil, s.now.read(change.Path))), tests)
	})
}
