package record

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
)

// Fields are a YAML mapping as people type it: keys in any letter case, one
// value where a list is due, and scalars taken as the text that they are, so
// that `no` and `007` read back. A value of the wrong kind becomes a problem of
// the file, and reads as absent.
type Fields struct {
	source *Source
	pairs  []*yaml.Node // key, value, key, value, …
	above  int          // the file's lines above the YAML
}

const quoteFix = "put the value in double quotes"

// ParseFields reads YAML text that has the given number of lines above it in
// its file. Faults are added to source.
func ParseFields(source *Source, text []byte, above int) Fields {
	fields := Fields{source: source, above: above}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		line, message := 1, err.Error()
		if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, message = cmp.Or(fault.ContextMark.Line, fault.Mark.Line, 1), fault.Message
			if strings.Contains(fault.ContextMsg, "block") {
				line = cmp.Or(fault.Mark.Line, line)
			}
		}
		source.complain(above+line, "the YAML does not parse: "+message,
			"write one `key: value` a line, indent with spaces, and quote a value that holds `: ` or starts with a symbol")
		return fields
	}
	if len(document.Content) == 0 || isNull(document.Content[0]) || !fields.isPlainData(document.Content[0]) {
		return fields
	}
	return fields.nested(document.Content[0], "the YAML")
}

// isPlainData rejects what decoding into a node lets through: aliases and repeated keys.
func (f Fields) isPlainData(node *yaml.Node) bool {
	if node.Kind == yaml.AliasNode {
		f.source.complain(f.above+node.Line, "YAML aliases are not allowed", "write the value out in full")
		return false
	}
	if node.Kind == yaml.MappingNode {
		seen := make(map[string]bool, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			key := strings.ToLower(pair[0].Value)
			if seen[key] {
				f.source.complain(f.above+pair[0].Line, "the key "+Quote(pair[0].Value)+" is repeated", "keep one of them")
				return false
			}
			seen[key] = true
		}
	}
	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !f.isPlainData(child) })
}

func (f Fields) nested(node *yaml.Node, what string) Fields {
	inner := Fields{source: f.source, above: f.above}
	if node.Kind == yaml.MappingNode {
		inner.pairs = node.Content
	} else {
		f.source.complain(f.above+node.Line, what+" is not a set of keys and values", "write `key: value`, with a space after the colon")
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

func (f Fields) complain(key, message, fix string) { f.source.complain(f.Line(key), message, fix) }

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
		f.source.complain(f.above+node.Line, key+" holds a list or a mapping where text is due", quoteFix)
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"), node.Tag == "!", node.Anchor != "":
		f.source.complain(f.above+node.Line, key+" starts with `!` or `&`, which YAML drops from the text", quoteFix)
	case node.Style == 0 && len(comment) > 1 && unicode.IsDigit(rune(comment[1])):
		f.source.complain(f.above+node.Line, "YAML reads "+Quote(comment)+" as a comment, not as part of "+key, quoteFix+", or put a space after the #")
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

// texts returns a mapping of names to texts, both exactly as typed.
func (f Fields) texts(key string) map[string]string {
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

// number returns a positive whole number, or 0 when key is absent.
func (f Fields) number(key string) int {
	text := f.Text(key)
	number, err := strconv.Atoi(text)
	if text != "" && (err != nil || number < 1) {
		f.complain(key, fmt.Sprintf("%s is %s, not a whole number above zero", key, Quote(text)), "write it in digits alone")
		return 0
	}
	return number
}

func (f Fields) duration(key string, absent time.Duration) time.Duration {
	text := f.Text(key)
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if text != "" && (err != nil || duration <= 0) {
		f.complain(key, fmt.Sprintf("%s is %s, not a length of time", key, Quote(text)), "give it a unit, as in 90s or 10m")
	}
	return cmp.Or(max(duration, 0), absent)
}

func (f Fields) flag(key string) bool {
	return slices.Contains([]string{"true", "yes", "on"}, choice(f, key, "false", "true", "no", "yes", "off", "on"))
}

// choice returns the value of key among those allowed; the first is the default.
func choice[T ~string](f Fields, key string, allowed ...T) T {
	text := f.Text(key)
	if i := slices.Index(allowed, T(strings.ToLower(text))); i >= 0 {
		return allowed[i]
	}
	if text != "" {
		f.complain(key, fmt.Sprintf("%s is %s", key, Quote(text)), "use one of "+join(allowed))
	}
	return allowed[0]
}

func (f Fields) require(keys ...string) {
	for _, key := range keys {
		node := f.value(key)
		if node == nil || len(node.Content) == 0 && strings.TrimSpace(node.Value) == "" {
			f.complain(key, key+" is missing", "add `"+key+":` with a value")
		}
	}
}

func (f Fields) allowOnly(keys ...string) {
	for _, key := range f.Keys() {
		if !slices.Contains(keys, strings.ToLower(key)) {
			f.complain(key, "the key "+Quote(key)+" is unknown", "use only "+join(keys))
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
