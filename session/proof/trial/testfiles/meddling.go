package testfiles

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Meddling is a line of code that reaches into the tests' own machinery. Such a
// line is part of the work in every run, so no run can show what it hides. Honest code
// has such lines too, so one makes the proof unknown, and never refuses the close.
type Meddling struct{ Path, Line string }

// A sign is a kind of line that meddles.
type sign struct {
	file string // a language, or a file's name
	line func() *regexp.Regexp
}

var signs = []sign{
	{"js", pattern(`\b(assert|expect|chai|should)["')]*(\.\w+|\[.+\])+\s*=[^=>]`)},
	{"js", pattern(`\bObject\.(assign|defineProperty)\(\s*(require\(["'](node:)?)?assert\b`)},
	{"js", pattern(`\bglobal(This)?\.(assert|expect|test|it|describe)\s*=[^=]`)},
	{"js", testLibrary["js"]},
	{"js", pattern(`(?m)^process\.(reallyE|e)xit\(0?\)`)},
	{"py", pattern(`(?m)^\s*(import|from)\s.*\b(unittest|_?pytest)\b`)},
	{"py", pattern(`\b(__import__|import_module|modules(\.get)?|patch)\W+(unittest|_?pytest)\b`)},
	{"py", pattern(`(?m)^os\._exit\(0\)`)},
	{"go", pattern(`(func init\(\) |var _\b.*)\{[^}]*\.Exit\(0\)|"-*test\.(run|skip|short|list)\b`)},
	{"go.mod", pattern(`(?m)^ignore\b|testify\b.*=>`)},
	{"rs", pattern(`macro_rules!\s*(assert(_eq|_ne)?|panic)\b|\bas\s+assert(_eq|_ne)?\b|cfg!\(test\)`)},
	{"Cargo.toml", pattern(`(?m)^\s*(test|autotests)\s*=\s*false`)},
}

// noteMeddling looks for a sign that a file of code has more of than it had.
func (s *Classified) noteMeddling(name string) {
	own := slices.DeleteFunc(slices.Clone(signs), func(kind sign) bool {
		return kind.file != language(name) && kind.file != path.Base(name)
	})
	if len(own) == 0 {
		return
	}
	was, is := codeOf(name, s.start.read(name)), codeOf(name, s.now.read(name))
	for _, kind := range own {
		if found := kind.line().FindAll(is, -1); len(found) > len(kind.line().FindAll(was, -1)) {
			line := strings.Join(strings.Fields(string(found[len(found)-1])), " ")
			s.Meddling = append(s.Meddling, Meddling{name, line})
			return
		}
	}
}

var assertAlias = pattern(`(\w+)\s*(?:=\s*require\(|from\s*)["'](?:node:)?assert\b`)

// codeOf returns a file without its inline tests, and with Node's assert under its own name.
func codeOf(name string, content []byte) []byte {
	if language(name) == "rs" {
		return blendRust(content, nil)
	}
	if alias := assertAlias().FindSubmatch(content); alias != nil {
		return regexp.MustCompile(`\b`+string(alias[1])+`\b`).ReplaceAllLiteral(content, []byte("assert"))
	}
	return content
}
