package frontmatter

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// Nearly all front matter is plain: lines of `key: value`, and lists of single values. Starting
// the YAML library costs more than reading such lines, and a record has thousands of them.

// parseYAML returns the top node of a text, or nil if it has none.
func parseYAML(text []byte) (*yaml.Node, error) {
	if mapping := plainMapping(string(text)); mapping != nil {
		return mapping, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	return document.Content[0], nil
}

// plainMapping returns the nodes that the library would, with every value as text. It is nil unless the text is plain.
func plainMapping(text string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	var list *yaml.Node // of the last key, if that has its items on the lines below
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		if number++; line == "" || line[0] == '#' && isPrintable(line) {
			continue
		}
		if item, isItem := strings.CutPrefix(line, "  - "); isItem && list != nil {
			if !addScalar(list, item, "", number) {
				return nil
			}
			continue
		}
		key, value, hasColon := strings.Cut(line, ":")
		if !hasColon || !isPlainKey(key) || list != nil && list.Content == nil {
			return nil
		}
		mapping.Content = append(mapping.Content, newScalar(key, 0, number))
		if list = nil; value == "" {
			list = &yaml.Node{Kind: yaml.SequenceNode}
			mapping.Content = append(mapping.Content, list)
		} else if value[0] != ' ' || !addValue(mapping, value[1:], number) {
			return nil
		}
	}
	if mapping.Content == nil || list != nil && list.Content == nil {
		return nil
	}
	return mapping
}

func isPlainKey(key string) bool {
	const longest = 100
	return key != "" && key[0] != '-' && len(key) <= longest && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// addValue adds a single value, or a list in brackets, and reports whether it was plain.
func addValue(mapping *yaml.Node, typed string, line int) bool {
	if !strings.HasPrefix(typed, "[") || !strings.HasSuffix(typed, "]") {
		return addScalar(mapping, typed, "", line)
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	mapping.Content = append(mapping.Content, list)
	for item := range strings.SplitSeq(typed[1:len(typed)-1], ", ") {
		if !addScalar(list, item, listSyntax, line) {
			return false
		}
	}
	return true
}

// addScalar is addValue for a single value. Without quotes, it may not hold the forbidden characters.
func addScalar(parent *yaml.Node, typed, forbidden string, line int) bool {
	var style yaml.Style
	var isPlain bool
	text := typed
	if len(typed) > 1 && typed[0] == typed[len(typed)-1] {
		text = typed[1 : len(typed)-1]
	}
	switch {
	case text != typed && typed[0] == '"':
		style, isPlain = yaml.DoubleQuotedStyle, isPrintable(text) && !strings.ContainsAny(text, `"\`)
	case text != typed && typed[0] == '\'':
		isPlain = isPrintable(text) && 2*strings.Count(text, "''") == strings.Count(text, "'")
		style, text = yaml.SingleQuotedStyle, strings.ReplaceAll(text, "''", "'")
	default:
		text, isPlain = typed, needsNoQuotes(typed, forbidden) && typed != "~" && !strings.EqualFold(typed, "null")
	}
	if parent.Content == nil {
		parent.Line = line
	}
	parent.Content = append(parent.Content, newScalar(text, style, line))
	return isPlain
}

// newScalar gives the column of a key, which is the only one that is ever asked for.
func newScalar(text string, style yaml.Style, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: style, Value: text, Line: line, Column: 1}
}
