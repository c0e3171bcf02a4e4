package testfiles

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coldstart/coldstart/record/glob"
)

// ForEarlierTests returns a check as it can run on the start's tests: without the tests
// that it names and that did not exist then. It is empty if it names no others.
func (s *Classified) ForEarlierTests(line string) string {
	type cut struct {
		syntax.Node
		text string
	}
	var cuts []cut
	calls := parseCalls(line, path.Clean(s.work.Prefix))
	for _, c := range calls {
		c = c.withoutExclusions()
		added, namesOthers := s.newTestWords(c)
		if s.selectsNewTests(c) || len(added) > 0 && !namesOthers {
			cuts = append(cuts, cut{c.pipeline, "true"})
		}
		for _, word := range added {
			cuts = append(cuts, cut{word, ""})
		}
	}
	isLeft := func(c call) bool {
		return !utility().MatchString(c.program()) && !slices.ContainsFunc(cuts, func(k cut) bool {
			return !k.Pos().After(c.pipeline.Pos()) && !c.pipeline.End().After(k.End())
		})
	}
	if len(cuts) > 0 && !slices.ContainsFunc(calls, isLeft) {
		return ""
	}
	slices.SortStableFunc(cuts, func(a, b cut) int { return cmp.Compare(a.Pos().Offset(), b.Pos().Offset()) })
	var kept strings.Builder
	var end uint
	for _, k := range cuts {
		if k.Pos().Offset() >= end {
			kept.WriteString(line[end:k.Pos().Offset()] + k.text)
			end = k.End().Offset()
		}
	}
	return kept.String() + line[end:]
}

// newTestWords returns the words of a call that name new test files or new tests in
// a file, and whether a runner is given earlier ones as well.
func (s *Classified) newTestWords(c call) (added []*syntax.Word, namesOthers bool) {
	for i, node := range c.nodes {
		word := c.words[i]
		if !c.mayBePath(i) {
			namesOthers = namesOthers || c.isOperand(i) && s.start.holdsTests(path.Join(c.dir, word))
			continue
		}
		name, test := s.splitTestID(word, c.dir)
		was, is := s.start.holds(name), s.now.holds(name)
		switch {
		case !was && is && s.holdsChangedTest(name), was && test != "" && s.isNewIn(name, test):
			if added = append(added, node); i == 0 || isFlag(c.words[i-1]) && takesFile().MatchString(c.words[i-1]) {
				return added, false
			}
		case was && i > 0 && (hasTestName(name+"/") || hasTestName(name) || c.program() == "go"),
			c.isOperand(i) && s.start.holdsTests(name):
			namesOthers = true
		}
	}
	if inspector().MatchString(c.program()) {
		return append(added, s.searchForNewText(c)...), false
	}
	return added, namesOthers && (c.runsTests() || c.tasks() != nil)
}

// mayBePath keeps a new folder named test from turning `go test` into a check of new tests.
func (c call) mayBePath(i int) bool {
	switch word := c.words[i]; {
	case i == 0:
		return strings.Contains(word, "/")
	case isFlag(word), word == c.after(filterFlags...), slices.Contains(c.tasks(), word):
		return false
	case testVerb().MatchString(c.program() + " " + word), testRunner().MatchString(word):
		return false
	default:
		return strings.ContainsAny(word, "./") || hasTestName(word+"/") || hasTestName(word+".py")
	}
}

// isOperand leaves out what may be the value of a flag, as in `--cov calc`.
func (c call) isOperand(i int) bool {
	return i > 0 && !isFlag(c.words[i]) && !takesFolder().MatchString(c.words[i-1])
}

var takesFolder = oneOf(`--(cov|source|rootdir|root|dir|include) -[ktg]`)

var excludes = oneOf(`--(exclude|ignore|ignore-glob|deselect|testPathIgnorePatterns)`)

// withoutExclusions drops the tests that a call names only so that they do not run.
func (c call) withoutExclusions() call {
	for i := len(c.words) - 2; i > 0; i-- {
		if excludes().MatchString(c.words[i]) {
			c.words, c.nodes = slices.Concat(c.words[:i], c.words[i+2:]), slices.Concat(c.nodes[:i], c.nodes[i+2:])
			i = min(i, len(c.words)-1)
		}
	}
	return c
}

var filterFlags = []string{"-run", "-k", "-t", "-g", "--grep", "--test-name-pattern", "--testNamePattern"}

var takesFile = oneOf(`-[crfs] --(config|require|import|file|rootdir)`)

// searchForNewText finds the file in `grep -q TestNew a_test.go`, which says that a test was written.
func (s *Classified) searchForNewText(c call) []*syntax.Word {
	operands := c.operands()
	if !strings.HasSuffix(c.program(), "grep") || len(operands) != 2 {
		return nil
	}
	name := path.Join(c.dir, operands[1])
	if _, isRun := s.reach.isTestFile[name]; isRun || !s.holdsChangedTest(name) || !s.reach.runsCode {
		return nil
	}
	return c.nodes[len(c.nodes)-1:]
}

// splitTestID reads a path, pytest's file.py::test, or unittest's package.module.Class.test.
func (s *Classified) splitTestID(word, dir string) (name, test string) {
	word, test, _ = strings.Cut(strings.TrimSuffix(word, "/..."), "::")
	if name = path.Join(dir, word); !s.now.holds(name) {
		parts := strings.Split(word, ".")
		for i := len(parts); i > 0; i-- {
			if module := path.Join(dir, path.Join(parts[:i]...)) + ".py"; s.now.has(module) {
				return module, strings.Join(parts[i:], ".")
			}
		}
	}
	return name, test
}

// holds reports whether a path or glob covers any file.
func (v version) holds(pattern string) bool {
	if v.has(pattern) {
		return true
	}
	for name, exists := range v.names {
		if exists && glob.Covers(pattern, name) {
			return true
		}
	}
	return false
}

// holdsTests reports whether a path or glob covers a test file, as a folder of code may.
func (v version) holdsTests(pattern string) bool {
	for name, exists := range v.names {
		if exists && glob.Covers(pattern, name) && hasTestName(name) {
			return true
		}
	}
	return false
}

func (s *Classified) holdsChangedTest(pattern string) bool {
	return slices.ContainsFunc(s.Tests, func(undo Undo) bool { return glob.Covers(pattern, undo.Path) })
}

var (
	identifier  = pattern(`[\pL\d_]+`)
	alternative = pattern(`\||\sor\s`)
)

// isNewIn reports whether a file lacked, at the start, some whole word of a test's name.
func (s *Classified) isNewIn(name, test string) bool {
	was := identifier().FindAllString(string(s.start.read(name)), -1)
	is := identifier().FindAllString(string(s.now.read(name)), -1)
	return slices.ContainsFunc(identifier().FindAllString(test, -1), func(word string) bool {
		return !slices.Contains(was, word) && slices.Contains(is, word)
	})
}

// selectsNewTests reports whether a call names a new task, or filters tests by names that are all new.
func (s *Classified) selectsNewTests(c call) bool {
	if c.tasks() != nil && len(s.start.recipes(c)) == 0 && len(s.now.recipes(c)) > 0 {
		return true
	}
	if !c.runsTests() && c.tasks() == nil {
		return false
	}
	if target := c.after("--test"); c.program() == "cargo" && target != "" {
		isNew := func(undo Undo) bool {
			return !s.start.has(undo.Path) && strings.Contains("/"+undo.Path, "/tests/"+target+".rs")
		}
		if slices.ContainsFunc(s.Tests, isNew) {
			return true
		}
	}
	filter := c.after(filterFlags...)
	if operands := c.operands(); filter == "" && len(operands) > 1 && filtersByOperand().MatchString(c.program()) {
		filter = operands[len(operands)-1]
	}
	return filter != "" && !strings.Contains(filter, "not ") &&
		!slices.ContainsFunc(alternative().Split(filter, -1), func(name string) bool { return !s.isNewTest(name) })
}

var filtersByOperand = oneOf(`cargo jest vitest`)

// isNewTest reports whether a name is in a changed test file, and was in no test file at
// the start. Runners join and respell names, so only letters and digits are compared.
func (s *Classified) isNewTest(test string) bool {
	fold := func(text []byte) []byte {
		return bytes.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	mentions := func(v version, name string, text []byte) bool {
		return bytes.Contains(fold(append(v.read(name), name...)), text)
	}
	changed := s.ChangedTests()
	old := slices.Collect(maps.Keys(s.start.names))
	old = slices.DeleteFunc(old, func(name string) bool {
		return !s.start.has(name) ||
			!hasTestName(name) && language(name) != "rs" && !s.reach.isTestFile[name] && !slices.Contains(changed, name)
	})
	parts := strings.FieldsFunc(test, func(r rune) bool { return r == '/' || r == ':' })
	return slices.ContainsFunc(parts, func(part string) bool {
		text := fold([]byte(part))
		return slices.ContainsFunc(changed, func(name string) bool { return mentions(s.now, name, text) }) &&
			!slices.ContainsFunc(old, func(name string) bool { return mentions(s.start, name, text) })
	})
}
