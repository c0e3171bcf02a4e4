package hosts

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Claude and Gemini give one command to a POSIX shell or, on Windows, to PowerShell, whose version 5 has no ||.
// To PowerShell, posixBegin passes the argument # and opens a comment, which posixEnd closes. To a POSIX shell,
// posixBegin expands to nothing and posixEnd is a comment.
const (
	posixBegin = " `# <#`"
	posixEnd   = " #>"
)

// posixExit keeps a POSIX shell from running lines that Cursor, which loads Claude's hooks too, adds to a command.
const posixExit = "; exit"

// call returns the simple command that runs a hook. Every shell reads it alike.
func (h Host) call(event Event, command string) string {
	return fmt.Sprintf("%s hook %s %s", command, h.Name, event)
}

// hookCommand returns what the host's settings give as a hook's command, with the note as a comment.
func (h Host) hookCommand(event Event, command, note string) string {
	call, comments := h.call(event, command), h.comments(event, command, note)
	switch {
	case h.Name == Claude || h.Name == Gemini:
		return call + posixBegin + h.fallback(event) + posixExit + comments + posixEnd + h.trap(event)
	case h.Name == Cursor && event == Open:
		// The comment at the end swallows the payload that Cursor adds for a POSIX shell. At open, none is needed.
		return call + posixBegin + " </dev/null" + h.fallback(event) + posixExit + comments + posixEnd + h.trap(event)
	case h.Name != Cursor:
		return call + h.fallback(event) + comments // Windows has a key of its own
	case comments != "":
		// Cursor puts shell text of its own around the command, which gets its payload only if it is one call.
		return call + " '" + comments[1:] + "'"
	}
	return call
}

// fallback makes a POSIX command exit 0, since Gemini and Copilot deny every tool when a hook is missing.
func (h Host) fallback(event Event) string {
	if event != Open {
		return " 2>/dev/null || true"
	}
	return " 2>/dev/null || " + h.echoNotRunning()
}

// trap is fallback for PowerShell, where a missing program is an error to be caught.
func (h Host) trap(event Event) string {
	if event != Open {
		return "; trap { continue }; exit 0"
	}
	return "; trap { " + h.echoNotRunning() + "; continue }; exit 0"
}

// echoNotRunning tells the agent that the rules are off, in a POSIX shell or in PowerShell.
func (h Host) echoNotRunning() string {
	reply := h.Encode(Open, Call{}, Reply{Context: notRunningText})
	return "echo '" + strings.TrimSpace(string(reply)) + "'"
}

// windowsCommand returns the key and the command for Windows, where the host has such a key.
func (h Host) windowsCommand(event Event, call string) (key, command string) {
	switch {
	case h.Name == Codex && event == Open:
		// Codex gives it to cmd or to PowerShell. To cmd, what stands between the ; and the # is more arguments, which
		// the hook passes over. To PowerShell, the rest is a comment. They quote differently, so the reply is no JSON.
		return "commandWindows", call + " ; trap { echo '" + notRunningText + "'; exit 0 } " +
			"# 2>nul & if errorlevel 1 echo " + notRunningText + "& exit 0"
	case h.Name == Codex:
		return "commandWindows", call
	case h.Name == Copilot && event == Open:
		return "powershell", "try { & " + call + " } catch { " + h.echoNotRunning() + " }; exit 0"
	case h.Name == Copilot:
		return "powershell", "try { & " + call + " } catch {}; exit 0"
	}
	return "", ""
}

// comments returns the note and, for a command of another name, the words that WiredIn looks for.
func (h Host) comments(event Event, command, note string) string {
	if strings.HasSuffix(command, "coldstart") {
		return note
	}
	return " # " + h.call(event, "coldstart") + note
}

// IsCommand reports whether shell text is one program with its arguments, and so
// can begin a hook. A syntax error there would exit 2, which denies every tool.
func IsCommand(text string) bool {
	h, _ := Lookup(Claude)
	return strings.TrimSpace(text) != "" && !strings.ContainsAny(text, "\r\n") &&
		h.ownsCommand(h.hookCommand(Tool, text, ""))
}

// ownsCommand tells our command, even one that has lost its fallback, from a
// user's script that calls Coldstart among other things.
func (h Host) ownsCommand(command string) bool {
	const longest = 8 << 10 // keeps the recursive parser shallow
	if len(command) > longest || !h.WiredIn([]byte(command)) {
		return false
	}
	command = strings.NewReplacer(posixBegin, "", posixExit+" #", " #").Replace(command)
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
	if len(args) > 0 && args[len(args)-1] == "" {
		args = args[:len(args)-1] // a note in quotes
	}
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
