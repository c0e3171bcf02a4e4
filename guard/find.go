package guard

import (
	"errors"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxFindArgs bounds an expression that is parsed by recursion, and tried on every folder.
const maxFindArgs = 1000

// find follows the commands that find runs on its files, and notes which files it lists.
func (s *shell) find(args []word) {
	if len(args) > maxFindArgs {
		s.trace.limit = errTooDeep
		return
	}
	parser := findParser{rest: args, maxDepth: math.MaxInt}
	for parser.at("-H", "-L", "-P", "-E") {
		parser.extended = parser.next().text == "-E" || parser.extended
	}
	var starts []word
	for len(parser.rest) > 0 && !strings.HasPrefix(parser.rest[0].text, "-") && !parser.at("(", "!") {
		starts = append(starts, parser.next())
	}
	expression := parser.alternatives(false)
	if len(parser.actions) == 0 {
		expression = allOf(expression, parser.action(nil))
	}
	for i, command := range parser.actions {
		var found []target
		for _, start := range orWorkingFolder(starts) {
			r := &recursion{followsLinks: true, leaveOut: "! -name '%s'", choose: func(name string, isDir bool) choice {
				entry := findEntry{path: strings.TrimSuffix(start.text, "/") + "/" + name, isDir: isDir}
				if depth := depthOf(name); depth >= parser.minDepth && depth <= parser.maxDepth {
					expression(&entry)
				}
				if isDir {
					return skipUnless(!entry.pruned && depthOf(name) < parser.maxDepth)
				}
				return skipUnless(slices.Contains(entry.actions, i))
			}}
			for _, t := range s.targets(plain, []word{start}) {
				t.below = r
				found = append(found, t)
			}
		}
		if command == nil {
			s.listed = append(s.listed, found...)
		} else {
			s.callOnEach(command, "{}", found)
		}
	}
}

// callOnEach follows a command in which a placeholder stands for each of the found files, or for unknown ones.
func (s *shell) callOnEach(command []word, placeholder string, found []target) {
	command = slices.Clone(command)
	for i, arg := range command {
		if strings.Contains(arg.text, placeholder) {
			command[i] = word{text: strings.ReplaceAll(arg.text, placeholder, "${UNKNOWN}"), found: found}
		}
	}
	sub := s.subshell()
	sub.set("UNKNOWN", word{found: found})
	sub.call(command, "")
}

// A findEntry is a file or folder that an expression is tried on, and what came of that.
type findEntry struct {
	path    string
	isDir   bool
	pruned  bool
	actions []int // those that it reached, by their place in the expression
}

type findTest func(*findEntry) bool

func allOf(tests ...findTest) findTest {
	return func(e *findEntry) bool {
		return !slices.ContainsFunc(tests, func(test findTest) bool { return !test(e) })
	}
}

// A findParser reads an expression. Its methods are told whether a ! stands before them, so that
// a test which only the disk could answer, such as -newer, always lets a file through.
type findParser struct {
	rest     []word
	actions  [][]word // the command of each, or nil for one that prints the name
	extended bool     // regular expressions are written as for egrep

	minDepth, maxDepth int
}

func (p *findParser) at(texts ...string) bool {
	return len(p.rest) > 0 && slices.Contains(texts, p.rest[0].text)
}

func (p *findParser) next() (w word) {
	if len(p.rest) > 0 {
		w, p.rest = p.rest[0], p.rest[1:]
	}
	return w
}

// alternatives reads up to the end, or a closing bracket, which it takes.
func (p *findParser) alternatives(negated bool) findTest {
	var either []findTest
	for more := true; more; more = slices.Contains([]string{"-o", "-or"}, p.next().text) {
		var all []findTest
		for len(p.rest) > 0 && !p.at("-o", "-or", ")") {
			all = append(all, p.test(negated))
		}
		either = append(either, allOf(all...))
	}
	return func(e *findEntry) bool {
		return slices.ContainsFunc(either, func(test findTest) bool { return test(e) })
	}
}

func (p *findParser) test(negated bool) findTest {
	switch name := p.next().text; name {
	case "!", "-not":
		inner := p.test(!negated)
		return func(e *findEntry) bool { return !inner(e) }
	case "(":
		return p.alternatives(negated)
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return nameTest(name, p.next().text)
	case "-type":
		types := p.next().text
		return func(e *findEntry) bool {
			return e.isDir && strings.Contains(types, "d") || !e.isDir && strings.Contains(types, "f")
		}
	case "-prune":
		return func(e *findEntry) bool { e.pruned = true; return true }
	case "-print", "-print0":
		return p.action(nil)
	case "-exec", "-execdir", "-ok", "-okdir":
		command := []word{}
		for len(p.rest) > 0 && !p.at(";", "+") {
			command = append(command, p.next())
		}
		p.next()
		return p.action(command)
	case "-regex", "-iregex":
		if pattern, err := p.regex(name == "-iregex"); err == nil {
			return func(e *findEntry) bool { return pattern.MatchString(e.path) }
		}
	case "-regextype":
		syntax := p.next().text
		p.extended = strings.HasSuffix(syntax, "extended") || strings.HasSuffix(syntax, "egrep") ||
			strings.HasSuffix(syntax, "awk")
		return allOf()
	case "-mindepth":
		p.minDepth = p.number(0)
		return allOf()
	case "-maxdepth":
		p.maxDepth = p.number(math.MaxInt)
		return allOf()
	case "-a", "-and":
		return allOf()
	}
	return func(*findEntry) bool { return !negated } // its argument, if it has one, is read as another such test
}

func (p *findParser) number(ifUnknown int) int {
	if number, err := strconv.Atoi(p.next().text); err == nil {
		return number
	}
	return ifUnknown
}

// regex reads a regular expression, which must match a whole path.
func (p *findParser) regex(anyCase bool) (*regexp.Regexp, error) {
	pattern := p.next()
	if !pattern.known {
		return nil, errors.ErrUnsupported
	}
	text := pattern.text
	if !p.extended { // these are special only after a backslash
		text = strings.NewReplacer(`\\`, `\\`, `\(`, "(", `\)`, ")", `\|`, "|", `\{`, "{", `\}`, "}",
			"(", `\(`, ")", `\)`, "|", `\|`).Replace(text)
	}
	if anyCase {
		text = "(?i)" + text
	}
	return regexp.Compile("^(?:" + text + ")$")
}

func (p *findParser) action(command []word) findTest {
	place := len(p.actions)
	p.actions = append(p.actions, command)
	return func(e *findEntry) bool { e.actions = append(e.actions, place); return true }
}

func nameTest(flag, pattern string) findTest {
	return func(e *findEntry) bool {
		name := e.path
		if flag == "-name" || flag == "-iname" {
			name = path.Base(name)
		}
		if strings.HasPrefix(flag, "-i") {
			return wildcardMatch(strings.ToLower(pattern), strings.ToLower(name))
		}
		return wildcardMatch(pattern, name)
	}
}
