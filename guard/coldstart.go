package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Coldstart can be called in many ways. Rules see each call as `coldstart VERB`, then the other words,
// with these flags joined to their values by =. So no rule can take a value for a flag.
func valuedFlags() []string {
	return []string{"--root", "--format", "--next", "--outside", "--amend", "--drop", "--no-proof", "--changes-tests"}
}

// modeVerbs end or replace the mode that was declared.
func modeVerbs() []string { return []string{"start", "go", "pause", "close"} }

// ownCommand returns the words of the config's command.
func (s *shell) ownCommand(command string) []word {
	var words []word
	for w, err := range syntax.NewParser().WordsSeq(shallowReader{strings.NewReader(command)}) {
		if err != nil {
			return nil
		}
		if arg := s.expand(w); len(words) > 0 || !strings.Contains(arg.text, "=") {
			words = append(words, arg)
		}
	}
	return words
}

// cutOwnCommand returns the arguments after the config's command, if the call begins with that.
func (s *shell) cutOwnCommand(call []word) ([]word, bool) {
	sameName := func(a, b word) bool { return programName(a.text) == programName(b.text) }
	if n := len(s.own); n > 0 && len(call) >= n && slices.EqualFunc(call[:n], s.own, sameName) {
		return call[n:], true
	}
	return nil, false
}

func (s *shell) coldstart(args []word) {
	var verb, rest []word
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if slices.Contains(valuedFlags(), arg.text) && i+1 < len(args) {
			i++
			arg.text += "=" + args[i].text
		}
		if verb == nil && !strings.HasPrefix(arg.text, "-") {
			verb = []word{arg}
		} else {
			rest = append(rest, arg)
		}
	}
	s.trace.commands = append(s.trace.commands, commandLine("coldstart", slices.Concat(verb, rest)))
	if slices.Contains(modeVerbs(), joined(verb)) && !parseOptions(rest, "", false).has("--dry-run", "--help", "-h") {
		s.trace.modeChanged = true
	}
}

// mage follows the targets that change the mode, in any namespace. Mage spells a flag -noproof=x, in any letter case.
func (s *shell) mage(args []word) {
	for len(args) > 0 {
		target := strings.ToLower(args[0].text)
		call := []word{literal(target[strings.LastIndexByte(target, ':')+1:])}
		for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0].text, "-"); args = args[1:] {
			call = append(call, literal(binaryFlag(args[0].text)))
		}
		if slices.Contains(modeVerbs(), call[0].text) {
			s.coldstart(call)
		}
	}
}

// binaryFlag returns one of Mage's flags as the binary spells it.
func binaryFlag(typed string) string {
	name, _, _ := strings.Cut(typed, "=")
	bare := strings.ReplaceAll(strings.ToLower(name), "-", "")
	for _, flag := range append(valuedFlags(), "--dry-run") {
		if strings.ReplaceAll(flag, "-", "") == bare {
			return flag + typed[len(name):]
		}
	}
	return "--" + bare + typed[len(name):]
}

// goCommand follows `go tool` and `go run` into Coldstart or Mage.
func (s *shell) goCommand(args []word) {
	valued := []string{"-C", "-p", "-tags", "-mod", "-modfile", "-ldflags", "-gcflags", "-exec", "-overlay"}
	var operands []word
	for ; len(args) > 0 && len(operands) < 2; args = args[1:] {
		if slices.Contains(valued, args[0].text) && len(args) > 1 {
			args = args[1:]
		} else if !strings.HasPrefix(args[0].text, "-") {
			operands = append(operands, args[0])
		}
	}
	if len(operands) < 2 || operands[0].text != "tool" && operands[0].text != "run" {
		return
	}
	source, _, _ := strings.Cut(operands[1].text, "@")
	if source = strings.TrimSuffix(source, "main.go"); source == "" || source[0] == '.' {
		source = filepath.Join(s.dir, source)
	}
	switch programName(strings.TrimSuffix(source, ".go")) {
	case "coldstart":
		s.coldstart(args)
	case "mage":
		s.mage(args)
	}
}
