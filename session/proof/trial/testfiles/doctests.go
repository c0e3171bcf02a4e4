package testfiles

import (
	"regexp"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/git"
)

// Examples in comments are tests too, but cannot be moved between versions of the
// code. So it is only noticed when one is changed.

var doctest = map[string]func() *regexp.Regexp{
	"py": pattern(`(?m)^[ \t]*>>> .*\n[ \t]*[^\s>."'].*`),
	"rs": pattern(`(?m)^[ \t]*//[/!][ \t]*assert[^;]*;`),
}

var picksCargoTargets = oneOf(`--(lib|bins?|tests?|all-targets)`)

func (c call) runsDoctests() bool {
	if c.program() == "cargo" {
		return slices.Contains(c.words, "test") && !slices.ContainsFunc(c.words, picksCargoTargets().MatchString)
	}
	return slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(word, "doctest") })
}

// lostDoctest reports whether a file had an example that no changed file has now.
func (s *Classified) lostDoctest(name string) bool {
	example, known := doctest[language(name)]
	if !known {
		return false
	}
	examples := example().FindAll(s.start.read(name), -1)
	if len(examples) == 0 || !s.reach.doctests && (language(name) == "rs" || s.FileContaining("doctest") == "") {
		return false
	}
	own := withoutLayout(s.now.read(name))
	return slices.ContainsFunc(examples, func(text []byte) bool {
		holds := func(change git.Change) bool {
			return strings.Contains(withoutLayout(s.now.read(change.Path)), withoutLayout(text))
		}
		return !strings.Contains(own, withoutLayout(text)) && !slices.ContainsFunc(s.work.Changes, holds)
	})
}

// withoutLayout takes out of some source what a formatter may change.
func withoutLayout(content []byte) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(string(content), "///", "")), "")
}
