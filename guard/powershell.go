package guard

import (
	"path"
	"slices"
	"strings"
)

// powerShell follows a PowerShell script, as far as it is made of plain commands.
func (s *shell) powerShell(script string) {
	if s.withinLimit(script) {
		(&psReader{shell: s, rest: script}).block(0)
	}
}

// A psReader splits PowerShell into commands and words. It knows no grammar beyond that:
// a keyword such as `if` passes for a program, and what it holds in brackets for more commands.
type psReader struct {
	*shell
	rest string
}

const psBreaks = " \t\r\n,;|&(){}>"

func (r *psReader) take(prefix string) (ok bool) {
	r.rest, ok = strings.CutPrefix(r.rest, prefix)
	return ok
}

// until takes the text before the next end, and the end.
func (r *psReader) until(end string) (text string) {
	text, r.rest, _ = strings.Cut(r.rest, end)
	return text
}

// block follows commands up to a closing bracket.
func (r *psReader) block(depth int) {
	if depth > maxNesting {
		r.trace.limit, r.rest = errTooDeep, ""
	}
	var args []word
	redirected := false
	run := func() {
		if len(args) > 0 { // else a pipe goes on in the next line
			r.listed = nil
			r.psCommand(args)
			r.fed, r.piped = nil, false
		}
		args, redirected = nil, false
	}
	defer run()
	for r.rest != "" {
		switch {
		case r.take(" "), r.take("\t"), r.take("\r"), r.take(","), r.take("`\n"), r.take("`\r\n"),
			r.take("2>&1"), r.take("*>&1"):
		case r.take(")"), r.take("}"):
			if depth > 0 {
				return
			}
		case r.take("<#"):
			r.until("#>")
		case r.take("#"):
			r.until("\n")
			run()
		case r.take("\n"), r.take(";"), r.take("&"):
			run()
		case r.take("|"):
			run()
			r.fed, r.piped = r.listed, true
		case r.take(">"), r.take("2>"), r.take("*>"):
			redirected = true
		case r.take("("), r.take("$("), r.take("@("), r.take("{"), r.take("@{"):
			r.block(depth + 1)
			args, redirected = append(args, word{text: "$(...)"}), false
		case redirected:
			r.write(r.word())
			redirected = false
		default:
			args = append(args, r.word())
		}
	}
}

// word takes one argument. Its backslashes become slashes, as they are to PowerShell on every system.
func (r *psReader) word() word {
	out := literal("")
	var text strings.Builder
	for quoted := false; r.rest != "" && (quoted || !strings.ContainsRune(psBreaks, rune(r.rest[0]))); {
		switch {
		case !quoted && r.take("@'"):
			text.WriteString(r.until("\n'@"))
		case !quoted && r.take(`@"`):
			text.WriteString(r.until("\n\"@"))
		case !quoted && r.take("'"):
			text.WriteString(r.until("'"))
		case r.take(`"`):
			quoted = !quoted
		case r.take("$"):
			value := r.psVariable()
			out.known = out.known && value.known && text.Len() < maxValue
			text.WriteString(value.text[:min(len(value.text), max(maxValue-text.Len(), 0))])
		default:
			if r.take("`") && r.rest == "" {
				break
			}
			out.glob = out.glob || r.rest[0] == '*' || r.rest[0] == '?'
			text.WriteByte(r.rest[0])
			r.rest = r.rest[1:]
		}
	}
	out.text = strings.ReplaceAll(text.String(), `\`, "/")
	out.known = out.known && !strings.HasPrefix(out.text, "~")
	return out
}

// psVariable takes the name after a $, and returns its value unless this is where it is set.
func (r *psReader) psVariable() word {
	_ = r.take("env:") || r.take("Env:")
	rest := strings.TrimLeft(r.rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	name := strings.ToUpper(r.rest[:len(r.rest)-len(rest)])
	r.rest = rest
	if value := r.variable(name); value.known && !strings.HasPrefix(strings.TrimLeft(rest, " "), "=") {
		return value
	}
	return word{text: "$" + name}
}

// psCommand follows one command: an assignment, a cmdlet that works on files, or a program.
func (s *shell) psCommand(args []word) {
	if len(args) > 2 && args[1].text == "=" {
		value := args[2]
		value.known = value.known && len(args) == 3
		s.set(strings.TrimPrefix(args[0].text, "$"), value)
		args = args[2:]
	}
	if len(args) == 0 {
		return
	}
	program := posixEquivalent(args[0].text)
	if program == "" {
		s.call(args, "")
		return
	}
	s.trace.commands = append(s.trace.commands, commandLine(args[0].text, args[1:]))
	named, operands := cmdletArguments(args[1:])
	if _, isDryRun := named["whatif"]; isDryRun {
		return
	}
	switch paths := named["path"]; {
	case program == "ls":
		s.listChildren(named, slices.Concat(paths, operands))
		return
	case program == "grep" && named["pattern"] == nil:
		operands = slices.Concat(paths, afterFirst(operands))
	case program == "touch": // a second operand is the text
		operands = slices.Concat(paths, operands, named["name"])
		operands = operands[:min(len(operands), 1)]
	default:
		operands = slices.Concat(paths, operands, named["destination"])
	}
	if program == "grep" || program == "cat" {
		program, operands = "cat", append(operands, word{found: s.fed})
	}
	s.program(program, slices.Insert(operands, 0, literal("--")), "")
}

// listChildren follows Get-ChildItem, to which a name with a dot before it is not hidden on Windows.
func (s *shell) listChildren(named map[string][]word, operands []word) {
	_, recurses := named["recurse"]
	_, abbreviated := named["r"]
	only := slices.Concat(named["filter"], named["include"], afterFirst(operands))
	r := &recursion{leaveOut: "-Exclude '%s'", choose: func(name string, isDir bool) choice {
		matches := func(pattern word) bool { return wildcardMatch(pattern.text, path.Base(name)) }
		if isDir {
			return skipUnless(recurses || abbreviated)
		}
		return skipUnless((len(only) == 0 || slices.ContainsFunc(only, matches)) &&
			!slices.ContainsFunc(named["exclude"], matches))
	}}
	s.listed = s.targets(plain, orWorkingFolder(operands)[:1])
	for i := range s.listed {
		s.listed[i].below = r
	}
}

// posixEquivalent names the program that does to files what a cmdlet, or one of its aliases, does.
func posixEquivalent(cmdlet string) string {
	switch strings.ToLower(cmdlet) {
	case "get-content", "gc", "cat", "type":
		return "cat"
	case "get-childitem", "gci", "ls", "dir":
		return "ls"
	case "select-string", "sls":
		return "grep"
	case "set-content", "add-content", "ac", "clear-content", "out-file", "tee-object", "tee", "new-item", "ni",
		"rename-item", "ren":
		return "touch"
	case "remove-item", "ri", "rm", "del", "erase", "rd", "rmdir":
		return "rm"
	case "copy-item", "cpi", "cp", "copy":
		return "cp"
	case "move-item", "mi", "mv", "move":
		return "mv"
	case "set-location", "sl", "cd", "chdir":
		return "cd"
	case "push-location":
		return "pushd"
	case "pop-location":
		return "popd"
	}
	return ""
}

// cmdletArguments returns the values of a cmdlet's parameters by their names in lower case, and its other words.
func cmdletArguments(args []word) (named map[string][]word, operands []word) {
	valued := []string{
		"path", "destination", "name", "newname", "value", "pattern", "encoding", "itemtype", "type", "inputobject",
		"filter", "include", "exclude", "totalcount", "first", "head", "tail", "context", "erroraction", "ea",
	}
	named = map[string][]word{}
	for i := 0; i < len(args); i++ {
		name, isName := strings.CutPrefix(strings.ToLower(args[i].text), "-")
		if name == "literalpath" || name == "filepath" {
			name = "path"
		}
		switch {
		case !isName:
			operands = append(operands, args[i])
		case slices.Contains(valued, name) && i+1 < len(args):
			i++
			named[name] = append(named[name], args[i])
		default:
			named[name] = nil
		}
	}
	return named, operands
}
