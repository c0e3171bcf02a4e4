package hosts

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellCommand returns the POSIX command for a hook. It exits 0 whatever
// happens, because Gemini and Copilot deny every tool when a hook is missing.
// Under any command, it holds the words that WiredIn looks for.
func (h Host) shellCommand(event Event, command string) string {
	args := fmt.Sprintf(" hook %s %s", h.Name, event)
	otherwise := "true"
	if event == Open {
		otherwise = "echo '" + strings.TrimSpace(string(h.Encode(Open, Call{}, Reply{Context: missing}))) + "'"
	}
	line := command + args + " 2>/dev/null || " + otherwise
	if !strings.HasSuffix(command, "coldstart") {
		line += " # coldstart" + args
	}
	return line
}

// IsCommand reports whether shell text is one program with its arguments, and so
// can begin a hook. A syntax error there would exit 2, which denies every tool.
func IsCommand(text string) bool {
	h, _ := Lookup(Claude)
	return strings.TrimSpace(text) != "" && !strings.ContainsAny(text, "\r\n") && h.ownsCommand(h.shellCommand(Tool, text))
}

// ownsCommand tells our command, even one that has lost its fallback, from a
// user's script that calls Coldstart among other things.
func (h Host) ownsCommand(command string) bool {
	const longest = 8 << 10 // keeps the recursive parser shallow
	if len(command) > longest || !h.WiredIn([]byte(command)) {
		return false
	}
	script, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(command), "")
	if err != nil || len(script.Stmts) != 1 {
		return false
	}
	call := script.Stmts[0]
	if or, ok := call.Cmd.(*syntax.BinaryCmd); ok && or.Op == syntax.OrStmt {
		if fallback := words(or.Y); len(fallback) > 0 && (fallback[0] == "true" || fallback[0] == "echo") {
			call = or.X
		}
	}
	args := words(call)
	return len(args) > 3 && slices.Equal(args[len(args)-3:len(args)-1], []string{"hook", h.Name})
}

// words returns a simple command's words, with "" for any that is not bare.
func words(stmt *syntax.Stmt) []string {
	var all []string
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		for _, arg := range call.Args {
			all = append(all, arg.Lit())
		}
	}
	return all
}
