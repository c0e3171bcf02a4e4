package testfiles

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A call is one program that a piece of shell runs.
type call struct {
	words []string // from the program on, without wrappers such as env; $ stands for what a variable holds
	dir   string   // where it runs, from the top level

	outputRead bool // the shell text looks at what it prints, or expects it to fail
	followed   bool // a later call looks at files or text

	nodes    []*syntax.Word // of the words
	pipeline syntax.Node    // the call, or the pipeline that it is part of
}

func (c call) program() string { return strings.TrimSuffix(path.Base(c.words[0]), ".exe") }

// operands returns the arguments that are no flags.
func (c call) operands() []string { return slices.DeleteFunc(slices.Clone(c.words[1:]), isFlag) }

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

var (
	// inspector looks at files or text, and runs none of the project's.
	inspector = oneOf(`[ef]?grep rg diff cmp test \[ jq awk wc sha\d+sum`)
	// utility neither judges nor runs anything.
	utility = oneOf(`cat head tail tee sort uniq cut tr sed ls echo printf cd set true false : exit date mkdir rm`)
	wrapper = oneOf(`env time timeout nice exec command xargs npx bunx cross-env c8 nyc xvfb-run`)
	// toolRunner is a wrapper when its next word is run or exec.
	toolRunner = oneOf(`(uv|poetry|pipenv|pdm|hatch|pixi|coverage)\srun (npm|pnpm|yarn|bundle)\sexec`)
	// wrapperArgument is a flag, an assignment or a number.
	wrapperArgument = oneOf(`-.* \w+=.* [\d.]+[smh]?`)
)

// parseCalls returns the calls of a command line or script, in the order written.
// Text that is not shell has none.
func parseCalls(text, dir string) []call {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	var calls []call
	var above []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			above = above[:len(above)-1]
			return true
		}
		switch node := node.(type) {
		case *syntax.TestClause:
			calls = append(calls, call{words: []string{"test"}, dir: dir, pipeline: node})
		case *syntax.CallExpr:
			if c := newCall(node, above, dir); len(c.words) > 0 {
				calls = append(calls, c)
				if c.program() == "cd" && len(c.words) == 2 && !strings.Contains(c.words[1], "$") {
					dir = path.Join(dir, c.words[1])
				}
			}
		}
		above = append(above, node)
		return true
	})
	for i := len(calls) - 2; i >= 0; i-- {
		calls[i].followed = calls[i+1].followed || inspector().MatchString(calls[i+1].program())
	}
	return calls
}

func newCall(node *syntax.CallExpr, above []syntax.Node, dir string) call {
	c := call{dir: dir, pipeline: node}
	for _, word := range node.Args {
		c.words = append(c.words, literal(word.Parts))
	}
	start := wrapperWords(c.words)
	c.words, c.nodes = c.words[start:], node.Args[start:]
	for _, outer := range slices.Backward(above) {
		switch outer := outer.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			c.outputRead = true
		case *syntax.Stmt:
			c.outputRead = c.outputRead || outer.Negated || slices.ContainsFunc(outer.Redirs, savesOutput)
		case *syntax.BinaryCmd:
			if outer.Op == syntax.Pipe || outer.Op == syntax.PipeAll {
				c.pipeline = outer
				c.outputRead = c.outputRead || outer.Y.Pos().After(node.Pos()) && !isUtility(outer.Y)
			}
		}
	}
	return c
}

// wrapperWords counts the words that come before the program itself.
func wrapperWords(words []string) (count int) {
	for count < len(words) {
		switch rest := words[count:]; {
		case len(rest) > 1 && toolRunner().MatchString(rest[0]+" "+rest[1]):
			count += 2
		case wrapper().MatchString(path.Base(rest[0])), count > 0 && wrapperArgument().MatchString(rest[0]):
			count++
		default:
			return count
		}
	}
	return count
}

func savesOutput(redirect *syntax.Redirect) bool {
	return slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll}, redirect.Op) &&
		redirect.Word.Lit() != "/dev/null"
}

func isUtility(statement *syntax.Stmt) bool {
	c, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(c.Args) > 0 && utility().MatchString(c.Args[0].Lit())
}

// literal returns a word without its quotes.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteString("$")
		}
	}
	return text.String()
}

var (
	testRunner = oneOf(`py\.?test unittest nose2 tox nox jest vitest _?mocha ava tap tape jasmine uvu bats prove rspec
		phpunit gotestsum ctest`)
	testVerb    = oneOf(`(go|cargo|deno|bun|dotnet|mix|mvnw?|gradlew?|swift|zig|playwright)\s(test|nextest)`)
	interpreter = oneOf(`python[\d.]* py node tsx ts-node deno bun ruby perl php pwsh`)
	shellName   = oneOf(`(ba|z|da|k)?sh`)
)

// runsTests reports whether the program is a test runner.
func (c call) runsTests() bool {
	operands := c.operands()
	switch {
	case testRunner().MatchString(c.program()):
		return true
	case len(operands) > 0 && testVerb().MatchString(c.program()+" "+operands[0]):
		return true
	}
	return interpreter().MatchString(c.program()) &&
		(slices.Contains(c.words, "--test") || testRunner().MatchString(c.after("-m")))
}

// after returns the value of the first of the flags that the call has.
func (c call) after(flags ...string) string {
	for i, word := range c.words[1:] {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !slices.Contains(flags, name):
		case joined:
			return value
		case i+2 < len(c.words):
			return c.words[i+2]
		}
	}
	return ""
}
