package shell

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// In bash, `! grep -r TODO sever` passes because grep could not look. Here `!`
// inverts an answer, and never an error: a line in which it met one ends with that
// error's code. These are errors:
//
//   - a program that is missing, cannot be run or dies of a signal;
//   - a file that a redirection cannot open, and a failed cd or source;
//   - any code but 1 from a program that says "no" with 1, such as grep;
//   - any other failure before the last command of a pipeline, which then had
//     nothing sound to read.
//
// Any other program may fail with any code, as `! ./tool --bad-flag` expects. A `!`
// in the condition of an if or a loop gives no verdict, and is left alone.

// judgeCommand is called when a command under `!` fails. No program can have its name.
const judgeCommand = "\x00judge"

// negations are the commands of a line whose exit code a `!` may invert.
type negations struct {
	commands   []negated
	openFailed atomic.Bool // some redirection of the line did
	fault      atomic.Pointer[fault]
}

type negated struct {
	words     []string // nil for a compound command
	feeds     bool     // a later command of its pipeline
	opensFile bool
}

// A fault is the first error that a `!` met.
type fault struct {
	status  interp.ExitStatus
	message string
}

// watch rewrites the commands under each `!` as `command || judge`.
func (n *negations) watch(file *syntax.File) {
	var conditions []*syntax.Stmt
	var found []*syntax.Stmt
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IfClause:
			conditions = append(conditions, node.Cond...)
		case *syntax.WhileClause:
			conditions = append(conditions, node.Cond...)
		case *syntax.Stmt:
			if slices.Contains(conditions, node) {
				return false
			}
			if node.Negated {
				found = append(found, node)
			}
		}
		return true
	})
	for _, stmt := range found {
		inner := &syntax.Stmt{Cmd: stmt.Cmd, Redirs: stmt.Redirs}
		n.watchCommand(inner, false)
		// On the left of &&, a failure does not set off `set -e`.
		stmt.Cmd, stmt.Redirs = &syntax.BinaryCmd{Op: syntax.AndStmt, X: inner, Y: call(":")}, nil
	}
}

// watchCommand descends to the commands whose code may become that of stmt.
func (n *negations) watchCommand(stmt *syntax.Stmt, feeds bool) {
	if stmt.Negated || stmt.Background {
		return
	}
	command := negated{feeds: feeds, opensFile: slices.ContainsFunc(stmt.Redirs, opensFile)}
	var last []*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		command.words = wordsOf(cmd)
	case *syntax.BinaryCmd:
		if cmd.Op != syntax.OrStmt {
			n.watchCommand(cmd.X, feeds || cmd.Op == syntax.Pipe)
		}
		last = []*syntax.Stmt{cmd.Y}
	case *syntax.Block:
		last = cmd.Stmts
	case *syntax.Subshell:
		last = cmd.Stmts
	}
	if len(last) > 0 {
		n.watchCommand(last[len(last)-1], feeds)
		command.feeds = false // only its redirections are left to judge
	}
	n.commands = append(n.commands, command)
	inner, judge := *stmt, call(judgeCommand, strconv.Itoa(len(n.commands)-1))
	*stmt = syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: syntax.OrStmt, X: &inner, Y: judge}}
}

func opensFile(redirect *syntax.Redirect) bool {
	target := unquote(redirect.Word.Parts, false)
	return redirect.Op != syntax.DplOut && !slices.Contains([]string{firstRelay, laterRelay, "/dev/null"}, target)
}

// judgeNegated notes whether a command's failure was an error, and fails in the same way.
func (r *run) judgeNegated(args []string, status interp.ExitStatus) error {
	index, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	command := r.negations.commands[index]
	name, saysNoWithOne := command.program()
	_, died := r.signalExits.Load(status)
	var cause string
	switch {
	case status == cannotExecute || status == notFound:
		cause = "could not be run"
	case died:
		cause = "died of a signal"
	case command.opensFile && r.negations.openFailed.Load():
		cause = "could not open a file"
	case saysNoWithOne && status > 1, slices.Contains([]string{"cd", "pushd", "source", "."}, name):
		cause = "exited " + strconv.Itoa(int(status)) + ", which is an error"
	case command.feeds && !saysNoWithOne:
		cause = "failed before the end of its pipeline (if it should, write `{ … || true; } |`)"
	default:
		return status
	}
	message := fmt.Sprintf("%s %s; `!` does not make that a pass", name, cause)
	r.negations.fault.CompareAndSwap(nil, &fault{max(status, 2), message}) // callers read 1 as a plain "no"
	return status
}

// program names the command, and reports whether 1 is its only code for "no".
func (n negated) program() (name string, saysNoWithOne bool) {
	if len(n.words) == 0 {
		return "a command", false
	}
	switch name = strings.TrimSuffix(path.Base(n.words[0]), ".exe"); name {
	case "grep", "egrep", "fgrep", "zgrep", "pgrep", "rg", "ag", "ack", "diff", "cmp", "jq", "test", "[":
		return name, true
	case "git":
		return name, slices.ContainsFunc(n.words, func(verb string) bool {
			return verb == "grep" || verb == "diff" || verb == "check-ignore"
		})
	}
	return name, false
}
