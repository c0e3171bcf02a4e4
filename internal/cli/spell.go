package cli

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// spell rewrites each `coldstart …` in a message as this user would type it:
// for Mage when Mage made the call, and otherwise with the config's command.
// The floors below can so give remedies that work without knowing who asked.
func (a *app) spell(message string) string {
	const opening = "`coldstart "
	var spelled strings.Builder
	for {
		before, rest, opened := strings.Cut(message, opening)
		line, after, closed := strings.Cut(rest, "`")
		if !opened || !closed {
			return spelled.String() + message
		}
		command, isTarget := a.mageCommand(line)
		if !isTarget {
			command = a.config.Command + " " + line
		}
		spelled.WriteString(before + "`" + command + "`")
		message = after
	}
}

// mageCommand turns `close --outside WHY` into `mage close -outside=WHY`.
func (a *app) mageCommand(line string) (command string, ok bool) {
	if a.Mage == "" {
		return "", false
	}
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
	command = a.Mage + words[0]
	for i, word := range words[1:] {
		switch {
		case strings.HasPrefix(word, "--"):
			command += " -" + strings.ReplaceAll(word, "-", "")
		case strings.HasPrefix(words[i], "--"):
			command += "=" + word
		case words[0] == "start":
			command += " -section=" + word
		default:
			command += " -title=" + word
		}
	}
	return command, true
}
