package frontmatter

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// A yamlReader parses a file's YAML, and gives the first line past it.
type yamlReader func(text []byte) (fields Fields, end int, err error)

// SetField returns raw with key set to value, which is one line of YAML, or
// removed if value is empty. No encoder keeps a file's bytes, so it splices by
// position, and then reads the result to prove that nothing else changed.
// A new key goes above the first of the later keys that is there, or else last.
func SetField(raw []byte, key, value string, read yamlReader, later ...string) ([]byte, error) {
	before, end, err := read(textfile.Normalize(raw))
	if err != nil {
		return nil, err
	}
	editor := textfile.NewEditor(raw)
	indent := ""
	if len(before.pairs) > 0 {
		indent = strings.Repeat(" ", before.pairs[0].Column-1)
	}
	inline, below := layOut(key, value)
	for i := range below {
		below[i] = indent + below[i]
	}
	if i := before.index(key); i >= 0 {
		if i+2 < len(before.pairs) {
			end = before.above + before.pairs[i+2].Line
		}
		replaceField(editor, before.pairs[i], before.pairs[i+1], before.Line(key), end, inline, below)
	} else if value != "" {
		if i := slices.IndexFunc(later, func(key string) bool { return before.index(key) >= 0 }); i >= 0 {
			end = before.Line(later[i])
		}
		editor.InsertAfter(end-1, append([]string{indent + strings.TrimSpace(key+": "+inline)}, below...)...)
	}
	edited := editor.Bytes()
	after, _, err := read(textfile.Normalize(edited))
	if err != nil || !slices.EqualFunc(before.without(key), after.without(key), sameData) || !after.holds(key, value) {
		return nil, problem.Refuse(before.source.Path, before.Line(key),
			"the YAML is laid out so that "+key+" cannot be changed alone",
			"write one `key: value` a line, without braces around them")
	}
	return edited, nil
}

// replaceField rewrites the field on lines first to end-1, and keeps its comments.
func replaceField(editor *textfile.Editor, key, old *yaml.Node, first, end int, value string, below []string) {
	// Lines that start with # are text inside a block or quoted scalar, as far as it is indented.
	isText := old.Kind == yaml.ScalarNode && old.Style != 0 && old.LineComment == ""
	for number := end - 1; number > first; number-- {
		line := editor.Line(number)
		trimmed := strings.TrimSpace(line)
		isComment := strings.HasPrefix(trimmed, "#") && (!isText || !strings.Contains(old.Value, trimmed))
		remark := slices.IndexFunc(old.Content, func(item *yaml.Node) bool {
			return item.Line-key.Line == number-first && item.LineComment != ""
		})
		if remark >= 0 {
			editor.Set(number, line[:len(line)-len(strings.TrimLeft(line, " \t"))]+old.Content[remark].LineComment)
		} else if trimmed != "" && !isComment {
			editor.Remove(number)
		}
	}
	line := editor.Line(first)
	colon := strings.IndexByte(line, ':')
	if colon < 0 {
		return
	}
	head, rest := line[:colon+1], line[colon+1:]
	tail := rest[len(strings.TrimRight(rest, " \t")):]
	comment := strings.TrimSpace(cmp.Or(old.LineComment, key.LineComment))
	if code, ok := strings.CutSuffix(strings.TrimSuffix(rest, tail), comment); ok && comment != "" {
		tail = rest[len(strings.TrimRight(code, " \t")):]
	}
	rest = strings.TrimSuffix(rest, tail)
	gap := rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	switch {
	case value != "":
		editor.Set(first, head+cmp.Or(gap, " ")+value+tail)
	case strings.TrimSpace(tail) != "" || len(below) > 0:
		editor.Set(first, head+tail)
		editor.InsertAfter(first, below...)
	default:
		editor.Remove(first)
	}
}

func (f Fields) without(key string) []*yaml.Node {
	if i := f.index(key); i >= 0 {
		return slices.Concat(f.pairs[:i], f.pairs[i+2:])
	}
	return f.pairs
}

func (f Fields) holds(key, value string) bool {
	got, want := f.value(key), ParseFields(&problem.Source{}, []byte(key+": "+value), 0).value(key)
	if got == nil || want == nil {
		return got == want
	}
	return sameData(got, want)
}

func sameData(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameData)
}
