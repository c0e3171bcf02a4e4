package cli

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coldstart/coldstart/projections"
)

// spell rewrites each `coldstart …` in a message as this user would type it:
// for Mage when Mage made the call, and otherwise with the config's command.
// So other packages can give remedies that work, without knowing who asked.
func (a *app) spell(message string) string {
	return projections.Respell(a.spellTargets(message), a.config)
}

// spellTargets respells the commands that Mage can run, if Mage made the call.
func (a *app) spellTargets(message string) string {
	if a.Mage == "" {
		return message
	}
	parts := strings.Split(message, "`")
	for i := 1; i < len(parts)-1; i++ {
		if line, isCall := strings.CutPrefix(parts[i], "coldstart "); isCall {
			if command, isTarget := a.mageCommand(line); isTarget {
				parts[i] = command
			}
		}
	}
	return strings.Join(parts, "`")
}

// mageCommand turns `close --outside WHY` into `mage close -outside=WHY`.
func (a *app) mageCommand(line string) (command string, ok bool) {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return "", false
		}
		words = append(words, line[word.Pos().Offset():word.End().Offset()])
	}
	if len(words) == 0 || !slices.Contains(mageTargets, words[0]) || slices.Contains(words, "--help") {
		return "", false
	}
	target, args := words[0], words[1:]
	// These targets take no flags, so that mg.Deps accepts them.
	switch {
	case len(args) == 0:
	case target == "verifystrict":
		target = "verify -strict"
	case target == "regenerate", target == "inventory":
		return "", false
	}
	verb, _, _ := a.everyVerb().Find(words[:1]) // every target is a verb
	command = a.Mage + target
	awaitsValue := false
	for _, word := range args {
		name, _, hasValue := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		switch {
		case awaitsValue:
			command, awaitsValue = command+"="+word, false
		case strings.HasPrefix(word, "--"):
			flag := verb.Flag(name)
			if flag == nil {
				return "", false
			}
			command += " -" + strings.ReplaceAll(name, "-", "") + word[len("--"+name):]
			awaitsValue = !hasValue && flag.NoOptDefVal == ""
		case target == "start", target == "pause", target == "close", target == "run", target == "show":
			command += " -section=" + word
		case target == "note":
			command += " -text=" + word
		case target == "plan":
			command += " -title=" + word
		default:
			return "", false
		}
	}
	return command, true
}
