package frontmatter

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Pasted text has no-break spaces. They look like spaces, and YAML reads them as letters.
const noBreak = "\u00a0"

func (f Fields) rejectNoBreak(line int) {
	f.source.Add(f.above+line, "YAML does not take a no-break space for a space", "type a plain space in its place")
}

// noBreakLine returns the first line with a no-break space in its indent, or next to its key's colon, or 0.
func noBreakLine(text []byte) int {
	if !bytes.Contains(text, []byte(noBreak)) {
		return 0
	}
	for i, line := range strings.Split(string(text), "\n") {
		content := strings.TrimLeft(line, " -"+noBreak)
		key, value, hasColon := strings.Cut(content, ":")
		isKey := hasColon && !strings.ContainsAny(key, " #\"'")
		if strings.Contains(line[:len(line)-len(content)], noBreak) ||
			isKey && (strings.HasSuffix(key, noBreak) || strings.HasPrefix(strings.TrimLeft(value, " "), noBreak)) {
			return i + 1
		}
	}
	return 0
}

// noBreakFault is for text that does not parse. If it would with plain spaces, it returns
// the first line with a no-break space, and otherwise 0.
func noBreakFault(text []byte) int {
	before, _, found := bytes.Cut(text, []byte(noBreak))
	if !found || yaml.Unmarshal(bytes.ReplaceAll(text, []byte(noBreak), []byte(" ")), new(yaml.Node)) != nil {
		return 0
	}
	return 1 + bytes.Count(before, []byte("\n"))
}

// hidesSyntax reports whether a no-break space has made a comment, a quote or a key's value part of unquoted text.
func hidesSyntax(node *yaml.Node) bool {
	isUnquoted := func(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Style == 0 }
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			if key := pair[0]; isUnquoted(key) && strings.Contains(key.Value, noBreak) && node.Style == yaml.FlowStyle {
				return true
			}
		}
	}
	if !isUnquoted(node) || !strings.Contains(node.Value, noBreak) {
		return false
	}
	opening := strings.TrimLeft(node.Value, noBreak+" ")
	return strings.Contains(node.Value, noBreak+"#") || strings.IndexAny(opening, `"'`) == 0
}
