package frontmatter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// Fields are a YAML mapping as people type it: keys in any letter case, one
// value in place of a list, and every scalar read as text, so
// that `no` and `007` read back. A value of the wrong kind becomes a problem of
// the file, and reads as absent.
type Fields struct {
	source *problem.Source
	pairs  []*yaml.Node // key, value, key, value, …
	above  int          // the file's lines above the YAML
}

const quoteFix = "put the value in double quotes"

// ParseFields reads YAML text that has the given number of lines above it in
// its file. Faults are added to source.
func ParseFields(source *problem.Source, text []byte, above int) Fields {
	fields := Fields{source: source, above: above}
	if line := noBreakLine(text); line != 0 {
		fields.rejectNoBreak(line)
		return fields
	}
	top, err := parseYAML(text)
	if err != nil {
		if line := noBreakFault(text); line != 0 {
			fields.rejectNoBreak(line)
			return fields
		}
		line, message := 1, err.Error()
		if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, message = cmp.Or(fault.ContextMark.Line, fault.Mark.Line, 1), fault.Message
			if strings.Contains(fault.ContextMsg, "block") {
				line = cmp.Or(fault.Mark.Line, line)
			}
		}
		source.Add(above+line, "the YAML does not parse: "+message,
			"write one `key: value` a line, indent with spaces, "+
				"and quote a value that holds `: ` or starts with a symbol")
		return fields
	}
	if top == nil || isNull(top) || !fields.isOnlyData(top) {
		return fields
	}
	return fields.nested(top, "the YAML")
}

// isOnlyData rejects what decoding into a node lets through: aliases, repeated keys,
// and syntax that a no-break space has turned into text.
func (f Fields) isOnlyData(node *yaml.Node) bool {
	if node.Kind == yaml.AliasNode {
		f.source.Add(f.above+node.Line, "YAML aliases are not allowed", "write the value out in full")
		return false
	}
	if hidesSyntax(node) {
		f.rejectNoBreak(node.Line)
		return false
	}
	if node.Kind == yaml.MappingNode {
		seen := make(map[string]bool, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			key := strings.ToLower(pair[0].Value)
			if seen[key] {
				f.source.Add(f.above+pair[0].Line, "the key "+phrase.Quote(pair[0].Value)+" is repeated",
					"keep one of them")
				return false
			}
			seen[key] = true
		}
	}
	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !f.isOnlyData(child) })
}

func (f Fields) nested(node *yaml.Node, what string) Fields {
	inner := Fields{source: f.source, above: f.above}
	if node.Kind == yaml.MappingNode {
		inner.pairs = node.Content
	} else {
		f.source.Add(f.above+node.Line, what+" is not a set of keys and values",
			"write `key: value`, with a space after the colon")
	}
	return inner
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// index returns the position of key in pairs, or -1. An underscore may stand for a hyphen.
func (f Fields) index(key string) int {
	for i := 0; i < len(f.pairs); i += 2 {
		if typed := f.pairs[i].Value; len(typed) == len(key) &&
			(strings.EqualFold(typed, key) || strings.EqualFold(strings.ReplaceAll(typed, "_", "-"), key)) {
			return i
		}
	}
	return -1
}

func (f Fields) value(key string) *yaml.Node {
	if i := f.index(key); i >= 0 && !isNull(f.pairs[i+1]) {
		return f.pairs[i+1]
	}
	return nil
}

// Has reports whether key has a value.
func (f Fields) Has(key string) bool { return f.value(key) != nil }

// IsEmpty reports whether a key is absent, or has no text and no items.
func (f Fields) IsEmpty(key string) bool {
	node := f.value(key)
	return node == nil || node.Value == "" && len(node.Content) == 0
}

// Keys returns the keys as typed, in order.
func (f Fields) Keys() []string {
	keys := make([]string, 0, len(f.pairs)/2)
	for pair := range slices.Chunk(f.pairs, 2) {
		keys = append(keys, pair[0].Value)
	}
	return keys
}

// Line returns the file's line for key or, if it is absent, for the mapping.
func (f Fields) Line(key string) int {
	if len(f.pairs) == 0 {
		return 1
	}
	return f.above + f.pairs[max(f.index(key), 0)].Line
}

// Reject adds a problem on the line of key.
func (f Fields) Reject(key, message, fix string) { f.source.Add(f.Line(key), message, fix) }

// Text returns the value of key, trimmed.
func (f Fields) Text(key string) string {
	if node := f.value(key); node != nil {
		return strings.TrimSpace(f.scalar(key, node))
	}
	return ""
}

func (f Fields) scalar(key string, node *yaml.Node) string {
	switch comment := node.LineComment; {
	case node.Kind != yaml.ScalarNode:
		f.source.Add(f.above+node.Line, key+" holds a list or a mapping where text is expected", quoteFix)
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"), node.Tag == "!", node.Anchor != "":
		f.source.Add(f.above+node.Line, key+" starts with `!` or `&`, which YAML drops from the text", quoteFix)
	case node.Style == 0 && len(comment) > 1 && unicode.IsDigit(rune(comment[1])):
		f.source.Add(f.above+node.Line, "YAML reads "+phrase.Quote(comment)+" as a comment, not as part of "+key,
			quoteFix+", or put a space after the #")
	default:
		return node.Value
	}
	return ""
}

// List returns the values of key, without blank ones.
func (f Fields) List(key string) []string {
	var values []string
	for _, node := range f.items(key) {
		if value := strings.TrimSpace(f.scalar(key, node)); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func (f Fields) items(key string) []*yaml.Node {
	switch node := f.value(key); {
	case node == nil:
		return nil
	case node.Kind == yaml.SequenceNode:
		return slices.DeleteFunc(slices.Clone(node.Content), isNull)
	default:
		return []*yaml.Node{node}
	}
}

// Entries returns the mappings listed under key.
func (f Fields) Entries(key string) []Fields {
	var entries []Fields
	for _, node := range f.items(key) {
		entries = append(entries, f.nested(node, "an entry of "+key))
	}
	return entries
}

// Texts returns a mapping of names to texts, both exactly as typed.
func (f Fields) Texts(key string) map[string]string {
	node := f.value(key)
	if node == nil {
		return nil
	}
	texts := make(map[string]string)
	for pair := range slices.Chunk(f.nested(node, key).pairs, 2) {
		texts[pair[0].Value] = f.scalar(key, pair[1])
	}
	return texts
}

// Number returns a positive whole number, or 0 when key is absent.
func (f Fields) Number(key string) int {
	text := f.Text(key)
	number, err := strconv.Atoi(text)
	if text != "" && (err != nil || number < 1) {
		f.Reject(key, fmt.Sprintf("%s is %s, not a whole number above zero", key, phrase.Quote(text)),
			"write it in digits alone")
		return 0
	}
	return number
}

// Duration returns a length of time, such as 90s, or absent if key has none.
func (f Fields) Duration(key string, absent time.Duration) time.Duration {
	text := f.Text(key)
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if text != "" && (err != nil || duration <= 0) {
		f.Reject(key, fmt.Sprintf("%s is %s, not a length of time", key, phrase.Quote(text)),
			"give it a unit, as in 90s or 10m")
	}
	return cmp.Or(max(duration, 0), absent)
}

// Flag reads true, yes or on, and their opposites.
func (f Fields) Flag(key string) bool {
	return slices.Contains([]string{"true", "yes", "on"}, Choice(f, key, "false", "true", "no", "yes", "off", "on"))
}

// Choice returns the value of key among those allowed; the first is the default.
func Choice[T ~string](f Fields, key string, allowed ...T) T {
	text := f.Text(key)
	if i := slices.Index(allowed, T(strings.ToLower(text))); i >= 0 {
		return allowed[i]
	}
	if text != "" {
		f.Reject(key, fmt.Sprintf("%s is %s", key, phrase.Quote(text)), "use one of "+join(allowed))
	}
	return allowed[0]
}

// Require rejects each key that has no value.
func (f Fields) Require(keys ...string) {
	for _, key := range keys {
		node := f.value(key)
		if node == nil || len(node.Content) == 0 && strings.TrimSpace(node.Value) == "" {
			f.Reject(key, key+" is missing", "add `"+key+":` with a value")
		}
	}
}

// AllowOnly rejects every other key.
func (f Fields) AllowOnly(keys ...string) {
	for _, key := range f.Keys() {
		if !slices.Contains(keys, strings.ToLower(key)) {
			f.Reject(key, "the key "+phrase.Quote(key)+" is unknown", "use only "+join(keys))
		}
	}
}

func join[T ~string](words []T) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}

// Slug checks that a field's value can only name a file or folder in its own place.
func (f Fields) Slug(key, value string) string {
	if value != "" && !layout.IsSlug(value) {
		f.Reject(key, key+" is "+phrase.Quote(value)+", which is a path", "give the name alone, without folders")
		return ""
	}
	return value
}

// ProjectPath cleans a path that Coldstart will write to, or link.
func (f Fields) ProjectPath(key, typed string) string {
	name := glob.Clean(typed)
	if first, _, _ := strings.Cut(name, "/"); glob.Escapes(name) || name == "." || strings.EqualFold(first, ".git") {
		f.Reject(key, phrase.Quote(typed)+" is not a path inside the project",
			"use a path relative to the root, outside .git")
	}
	return name
}

// SplitCommas reads `a, b` as the list that was meant, for values that cannot hold a comma.
func SplitCommas(values []string) []string {
	var parts []string
	for _, value := range values {
		for part := range strings.SplitSeq(value, ",") {
			if part = strings.TrimSpace(part); part != "" {
				parts = append(parts, part)
			}
		}
	}
	return parts
}
