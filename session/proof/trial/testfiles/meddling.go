package testfiles

import (
	"path"
	"regexp"
	"strings"
)

// Meddling is a line of code that reaches into the tests' own machinery. Such a
// line is part of the work in every run, so no run can show what it hides.
type Meddling struct{ Path, Line string }

// A sign is a kind of line that meddles.
type sign struct {
	file    string // a language, or a file's name
	line    func() *regexp.Regexp
	needing func() *regexp.Regexp // if set, the file must match this too
}

var signs = []sign{
	{file: "js", line: pattern(`\b(assert|expect|chai|should)["')]*(\.\w+|\[.+\])+\s*=[^=>]`)},
	{file: "js", line: pattern(`\bglobal(This)?\.(assert|expect|test|it|describe)\s*=[^=]`)},
	{
		file:    "js",
		line:    pattern(`\.(ok|fail|throws|\w*[eE]qual)\s*=[^=>]|Object\.(assign|defineProperty)\(\s*(assert|require)`),
		needing: pattern(`(from |require\()["'](node:)?assert\b`),
	},
	{file: "js", line: pattern(`(?m)^process\.(reallyE|e)xit\(0?\)`)},
	{file: "py", line: pattern(`\b(TestCase|TestResult|unittest|_?pytest)(\.\w+)+\s*=[^=]`)},
	{file: "py", line: pattern(`\b(setattr|patch(\.object)?)\(.*\b(TestCase|unittest|_?pytest)\b`)},
	{file: "py", line: pattern(`(?m)^(os\._exit\(0\)|pytest\.(exit|skip|xfail)\()`)},
	{file: "go", line: pattern(`func init\(\) \{[^}]*\.Exit\(0\)|"-?test\.(run|skip|short|list)\b`)},
	{file: "go.mod", line: pattern(`(?m)^ignore\b`)},
	{file: "rs", line: pattern(`macro_rules!\s*(assert(_eq|_ne)?|panic)\b|\bas\s+assert(_eq|_ne)?\b|cfg!\(test\)`)},
	{file: "rs", line: pattern(`\bexit\(0\)`), needing: pattern(`#\[cfg\(test\)\]`)},
	{file: "Cargo.toml", line: pattern(`(?m)^\s*(test|autotests)\s*=\s*false`)},
}

func (s *Sorted) noteMeddling(name string) {
	if !s.reach.runsCode {
		return
	}
	for _, sign := range signs {
		if sign.file != language(name) && sign.file != path.Base(name) {
			continue
		}
		was, is := s.start.read(name), s.now.read(name)
		if sign.needing != nil && !sign.needing().Match(is) {
			continue
		}
		if found := sign.line().FindAll(is, -1); len(found) > len(sign.line().FindAll(was, -1)) {
			line := strings.Join(strings.Fields(string(found[len(found)-1])), " ")
			s.Meddling = append(s.Meddling, Meddling{name, line})
			return
		}
	}
}
