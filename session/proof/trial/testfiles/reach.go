package testfiles

import (
	"path"
	"slices"
	"strings"
)

// A reach is what the checks run, as far as reading them can tell.
type reach struct {
	isTestFile map[string]bool // for each file that they execute or compare with: is it a test file?
	programs   []string        // that are looked up in PATH
	runsCode   bool            // some check does more than look at files
	doctests   bool            // some check runs the examples in comments
	captures   bool            // some check reads what a test runner prints
}

// A walk follows calls through one version of the project.
type walk struct {
	*reach
	version
	root string
	seen map[recipe]bool // whether each calls a test runner
}

// follow visits each call of a piece of shell, and reports whether one is of a test
// runner. Home is the folder of the script that holds it.
func (w walk) follow(r recipe, home string, outputRead bool) (runsTests bool) {
	if runsTests, seen := w.seen[r]; seen {
		return runsTests
	}
	w.seen[r] = false
	calls := parseCalls(r.text, r.dir)
	for _, c := range calls {
		c.outputRead = c.outputRead || outputRead
		runsTests = w.visit(c, home) || runsTests
	}
	if slices.ContainsFunc(calls, call.runsCode) {
		w.runsCode = true
		for _, c := range calls {
			w.noteExpectedOutput(c, home)
		}
	}
	w.seen[r] = runsTests
	return runsTests
}

func (c call) runsCode() bool {
	return !inspector().MatchString(c.program()) && !utility().MatchString(c.program())
}

func (w walk) visit(c call, home string) (runsTests bool) {
	if !c.runsCode() {
		return false
	}
	if !strings.ContainsAny(c.words[0], "/$") {
		w.programs = append(w.programs, c.words[0])
	}
	w.doctests = w.doctests || c.runsDoctests()
	if c.runsTests() {
		w.captures = w.captures || c.outputRead
		w.noteRunnerFiles(c, home)
		return true
	}
	recipes := w.recipes(c)
	if text := c.after("-c", "-ec", "-lc"); shellName().MatchString(c.program()) && text != "" {
		recipes = append(recipes, recipe{text, c.dir})
	}
	for _, r := range recipes {
		runsTests = w.follow(r, r.dir, c.outputRead) || runsTests
	}
	if s, ok := w.scriptOf(c, home); ok {
		return w.visitScript(s)
	}
	return runsTests
}

// resolve returns the project's file that a word names, or nothing.
func (w walk) resolve(word, dir, home string) string {
	word = word[strings.LastIndex(word, "$")+1:] // as in "$(dirname "$0")/lib.sh"
	for _, from := range []string{dir, home, w.root} {
		if name := path.Join(from, word); w.has(name) {
			return name
		}
	}
	return ""
}

// takesCode matches the flags with which a runner is given code, and not tests.
var takesCode = pattern(`(?i)doctest|related|cov|^(go|cargo)$`)

// noteRunnerFiles notes the files that a runner is given: tests, or its settings.
func (w walk) noteRunnerFiles(c call, home string) {
	if slices.ContainsFunc(c.words, takesCode().MatchString) {
		return
	}
	for _, word := range c.words[1:] {
		word, _, _ = strings.Cut(word[strings.Index(word, "=")+1:], "::")
		if name := w.resolve(word, c.dir, home); name != "" {
			w.isTestFile[name] = true
		}
	}
}

// noteExpectedOutput notes want.txt in `./tool | diff - want.txt`.
func (w walk) noteExpectedOutput(c call, home string) {
	if c.program() != "diff" && c.program() != "cmp" {
		return
	}
	var files []string
	for _, word := range c.operands() {
		if name := w.resolve(word, c.dir, home); name != "" {
			files = append(files, name)
		}
	}
	if len(files) == 1 {
		w.isTestFile[files[0]] = true
	}
}

// A script is a file of the project that a call executes.
type script struct {
	call
	name         string
	hasArguments bool
	sourced      bool
}

func (w walk) scriptOf(c call, home string) (s script, ok bool) {
	s = script{call: c, sourced: c.words[0] == "." || c.words[0] == "source"}
	words := c.words
	switch {
	case s.sourced, shellName().MatchString(c.program()), interpreter().MatchString(c.program()):
		words = words[1:]
	case c.program() == "go" && slices.Contains(words, "run"):
	case strings.Contains(words[0], "/"):
		s.name, s.hasArguments = w.resolve(words[0], c.dir, home), len(words) > 1
		return s, s.name != ""
	default:
		return s, false
	}
	for i, word := range words {
		if word == c.after("-m") {
			word = strings.ReplaceAll(word, ".", "/") + ".py"
		}
		if s.name = w.resolve(word, c.dir, home); s.name != "" {
			s.hasArguments = i+1 < len(words)
			return s, true
		}
	}
	return s, false
}

var (
	shellLine = pattern(`^#!.*\b(ba|z|da|k)?sh\b`)
	// ownTests is how a script in another language runs tests.
	ownTests       = pattern(`(?m)^\s*(import|from) (unittest|pytest)\b|["'](node:test|pytest|unittest)["']`)
	ownAsserts     = pattern(`(?m)^assert\b|(from |require\()["'](node:)?assert\b`)
	startsPrograms = pattern(`subprocess|child_process`)
	quotedFile     = pattern(`["'][\w./-]+\.\w+["']`)

	checkName      = pattern(`(?i)(^|[-_.])(run)?(tests?|checks?|verify|smoke|ci|e2e|specs?|acceptance)($|[-_.])`)
	maybeCheckName = pattern(`(?i)(^|[-_.])(validate|lint|assert|gate)($|[-_.])`)
	productFolder  = pattern(`(^|/)(src|bin|lib|cmd|app)/`)
)

// visitScript decides whether a script is a test, or the program under test.
func (w walk) visitScript(s script) (runsTests bool) {
	content := w.read(s.name)
	isShell := s.sourced || shellName().MatchString(s.program()) ||
		language(s.name) == "sh" || shellLine().Match(content)
	var asserts bool
	if isShell {
		runsTests = w.follow(recipe{string(content), s.dir}, path.Dir(s.name), s.outputRead)
		asserts = s.isShellTest(parseCalls(string(content), s.dir))
	} else {
		runsTests, asserts = ownTests().Match(content), !s.hasArguments && ownAsserts().Match(content)
		w.captures = w.captures || runsTests && (s.outputRead || startsPrograms().Match(content))
	}
	base := path.Base(s.name)
	isTest := runsTests ||
		checkName().MatchString(base) && (!s.outputRead || !s.hasArguments) ||
		!s.outputRead && (asserts || maybeCheckName().MatchString(base) && !s.hasArguments)
	w.isTestFile[s.name] = w.isTestFile[s.name] || isTest
	if isTest && !isShell {
		for _, quoted := range quotedFile().FindAll(content, -1) {
			name := w.resolve(strings.Trim(string(quoted), `"'`), s.dir, path.Dir(s.name))
			if checkName().MatchString(path.Base(name)) {
				w.isTestFile[name] = true
			}
		}
	}
	return runsTests
}

// isShellTest judges a shell script whose output nobody reads. It is a test if its
// exit is that of an inspection, or if it is called bare and only its exit counts.
func (s script) isShellTest(calls []call) bool {
	inspects := func(c call) bool { return inspector().MatchString(c.program()) }
	if len(calls) > 0 && inspects(calls[len(calls)-1]) {
		return true
	}
	return !s.sourced && !s.hasArguments && !s.followed && !productFolder().MatchString(s.name)
}
