package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/coldstart/coldstart/record/markdown"
)

// words returns the lower-case words of text; an apostrophe does not end one.
func words(text string) []string {
	text = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(norm.NFKC.String(text)))
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.Nd, unicode.M) || unicode.Is(unicode.Variation_Selector, r)
	})
}

// hasWord reports whether text holds one of the lower-case words.
func hasWord(text string, wanted ...string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool { return slices.Contains(wanted, word) })
}

// beginsWith reports whether the first word of text is one of the lower-case words.
func beginsWith(text string, wanted ...string) bool {
	all := words(text)
	return len(all) > 0 && slices.Contains(wanted, all[0])
}

// stem returns a file's name without its folder and extension.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// titleFromName makes "Add dark mode" of add-dark-mode.
func titleFromName(name string) string {
	title := []rune(strings.TrimSpace(strings.NewReplacer("-", " ", "_", " ", "/", " ").Replace(name)))
	if len(title) == 0 {
		return "Untitled"
	}
	title[0] = unicode.ToUpper(title[0])
	return markdown.OneLine(string(title))
}

// looseList reads a top-level list or value of YAML line by line, as tools do whose files are not always valid YAML.
func looseList(yaml, key string) (values []string) {
	inValue := false
	for line := range strings.Lines(yaml) {
		line, _, _ = strings.Cut(line, " #")
		name, value, _ := strings.Cut(line, ":")
		if strings.EqualFold(strings.ReplaceAll(name, "-", "_"), key) {
			inValue, line = true, strings.TrimPrefix(strings.TrimSpace(value), "[")
		} else if strings.HasPrefix(line, "---") || strings.IndexAny(line, " \t-]\n") != 0 {
			inValue = false
		}
		if !inValue {
			continue
		}
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "- "), "[")
		if strings.Count(line, "]") > strings.Count(line, "[") {
			line = strings.TrimSuffix(line, "]")
		}
		for _, value := range listValue().FindAllString(line, -1) {
			if value = strings.Trim(value, ` "'`); value != "" {
				values = append(values, value)
			}
		}
	}
	return values
}

var listValue = pattern(`\s*(?:"[^"]*"|'[^']*'|(?:\{[^}]*\}|[^,])+)`)

// pattern compiles a regular expression when it is first used, and not when the program starts.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
