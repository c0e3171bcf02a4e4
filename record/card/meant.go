package card

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
)

// An ambiguous check must be rewritten. Where it can only mean that some commands pass,
// these return them, a line each, so that making checks of them eases no term.

// meantByItem is for an item such as "`make` passes". Other words may ask for more, or for the opposite.
func meantByItem(spans markdown.Spans) string {
	harmless := []string{"", "$", "&&", "and", "both", "must", "should", "pass", "passes", "succeed", "succeeds"}
	var commands, words strings.Builder
	for _, span := range spans {
		if span.Kind == markdown.Code {
			commands.WriteString(span.Text + "\n")
		} else {
			words.WriteString(span.Text + " ")
		}
	}
	rest, _, _ := cutCheckbox(words.String())
	for word := range strings.FieldsSeq(strings.ToLower(rest)) {
		if !slices.Contains(harmless, strings.Trim(word, ".,;")) {
			return ""
		}
	}
	return commands.String()
}

// meantByBlock is for a block of code. Each check has a shell of its own, so no line may lean on another.
func meantByBlock(source string) string {
	setsUp := []string{"alias", "cd", "eval", "export", "pushd", "set", "shopt", "source", "trap", "umask", "unset"}
	var commands strings.Builder
	for line := range strings.Lines(source) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(setsUp, word) }) ||
			words[0] == "." || strings.Contains(words[0], "=") || strings.HasSuffix(words[len(words)-1], `\`) {
			return ""
		}
		commands.WriteString(strings.TrimSpace(line) + "\n")
	}
	return commands.String()
}
