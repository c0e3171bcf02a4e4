package frontmatter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// YAMLText returns text as one line of YAML that any reader takes as that text.
// Empty text gives an empty line, which removes a field.
func YAMLText(text string) string {
	if text == "" || isBareText(text, "") {
		return text
	}
	return quote(text)
}

// YAMLList returns texts as a list on one line.
func YAMLList(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		if items[i] = text; !isBareText(text, listSyntax) {
			items[i] = quote(text)
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// listSyntax holds the characters that end or break an item between brackets.
const listSyntax = ",[]{}:?"

// needsNoQuotes reports whether YAML reads all of text as one value, though perhaps as a number or a date.
func needsNoQuotes(text, forbidden string) bool {
	return text != "" && text == strings.TrimSpace(text) && isPrintable(text) &&
		!strings.ContainsAny(text, forbidden) && !strings.Contains(text, "#") &&
		!strings.Contains(text, ": ") && !strings.HasSuffix(text, ":") &&
		!strings.ContainsAny(text[:1], "-?:,[]{}&*!|>'\"%@`=<")
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' })
}

// isBareText reports whether every YAML reader takes text, without quotes, as that text.
func isBareText(text, forbidden string) bool {
	// YAML 1.1 readers take these words for booleans.
	if !needsNoQuotes(text, forbidden) ||
		slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(text)) {
		return false
	}
	var document yaml.Node
	return yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) == 1 &&
		document.Content[0].ShortTag() == "!!str" && document.Content[0].Value == text
}

// quote chooses the quotes that Prettier would: single ones around text that has double ones.
func quote(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	quoted := strconv.Quote(text) // Go's escapes are a subset of YAML's
	if strings.Contains(text, `"`) && strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) == text {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return quoted
}

// layOut splits a value, which is one line of YAML, into what stands beside its
// key and what goes below. A list too long for Prettier gets a line an item.
func layOut(key, value string) (inline string, below []string) {
	const lineWidth = 80
	if len(key+": "+value) <= lineWidth || value[0] != '[' {
		return value, nil
	}
	var items []string
	if yaml.Unmarshal([]byte(value), &items) != nil {
		return value, nil
	}
	for _, item := range items {
		below = append(below, "  - "+cmp.Or(YAMLText(item), `""`))
	}
	return "", below
}
