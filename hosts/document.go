package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

const whitespace = " \t\r\n"

// maxContainers keeps the recursive parser far from the end of its stack.
const maxContainers = 100_000

// A LineError says why a user's file cannot be edited, and where.
type LineError struct {
	Line    int
	Message string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

func errorAtOffset(text []byte, offset int, message string) error {
	return &LineError{1 + bytes.Count(text[:offset], []byte("\n")), message}
}

// A document is a JSON object, perhaps with comments and trailing commas.
// Edits splice its text at the parser's offsets, so every other byte survives,
// and remove takes out exactly what insert put in.
type document struct {
	text []byte
	top  *hujson.Value
}

func parseDocument(text []byte) (document, error) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxContainers {
		return document{}, fmt.Errorf("over the limit of %d JSON objects and lists", maxContainers)
	}
	// Blanks in place of a byte order mark keep the offsets true.
	source := text
	if rest, ok := bytes.CutPrefix(text, []byte(bom)); ok {
		source = slices.Concat([]byte("   "), rest)
	}
	top, err := hujson.Parse(source)
	if err != nil {
		var line int
		if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d", &line); scanErr != nil {
			return document{}, err
		}
		return document{}, &LineError{line, fmt.Sprint("not valid JSON: ", errors.Unwrap(err))}
	}
	doc := document{text, &top}
	if top.Value.Kind() != '{' {
		return document{}, doc.errorAt(&top, "the settings are not a JSON object")
	}
	return doc, nil
}

func (d document) errorAt(v *hujson.Value, message string) error {
	return errorAtOffset(d.text, v.StartOffset, message)
}

// An item is a member of an object or an element of a list.
type item struct {
	name   string
	before hujson.Extra // whitespace and comments
	start  int
	value  *hujson.Value
}

// items returns nothing for a value that is absent or holds no others.
func items(container *hujson.Value) []item {
	if container == nil {
		return nil
	}
	var all []item
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			all = append(all, item{stringOf(&m.Name), m.Name.BeforeExtra, m.Name.StartOffset, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			e := &c.Elements[i]
			all = append(all, item{"", e.BeforeExtra, e.StartOffset, e})
		}
	}
	return all
}

// member returns the last value of that name, as the hosts' parsers do.
func member(object *hujson.Value, name string) *hujson.Value {
	for _, it := range slices.Backward(items(object)) {
		if it.name == name {
			return it.value
		}
	}
	return nil
}

func stringOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

// comma returns the offset of the comma after an item, or -1.
func (d document) comma(it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// indentAt returns the blanks that open the line which holds the offset.
func (d document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// blanksBefore returns where the whitespace that ends at the offset begins.
func (d document) blanksBefore(offset int) int {
	return len(bytes.TrimRight(d.text[:offset], whitespace))
}

// insert adds a last item to the container, laid out like its neighbours. Ours
// go last because Codex trusts a user's hook by its position.
func (d document) insert(container *hujson.Value, name string, value []byte) []byte {
	siblings := items(container)
	eol, outer, step := lineEnd(d.text), d.indentAt(container.StartOffset), "  "
	if members := items(d.top); len(members) > 0 && d.indentAt(members[0].start) != "" {
		step = d.indentAt(members[0].start)
	}

	var added []byte
	if name != "" {
		added = append(marshal(name), ": "...)
	}
	if len(siblings) == 0 || bytes.ContainsRune(d.text[container.StartOffset:container.EndOffset], '\n') {
		added = withLineEnd(slices.Concat([]byte("\n"+outer+step), added, indented(value, outer+step, step)), eol)
	} else {
		added = slices.Concat([]byte(" "), added, value)
	}

	at := d.blanksBefore(container.EndOffset - 1) // after any comment, which stays on its line
	if len(siblings) == 0 {
		return slices.Concat(d.text[:at], added, []byte(eol+outer), d.text[at:])
	}
	last := siblings[len(siblings)-1]
	if d.comma(last) >= 0 {
		return slices.Concat(d.text[:at], added, []byte(","), d.text[at:])
	}
	end := last.value.EndOffset
	return slices.Concat(d.text[:end], []byte(","), d.text[end:at], added, d.text[at:])
}

// remove takes one value out of the container, with its name and its comma.
func (d document) remove(container, value *hujson.Value) []byte {
	siblings := items(container)
	i := slices.IndexFunc(siblings, func(it item) bool { return it.value == value })
	from, to := d.blanksBefore(siblings[i].start), value.EndOffset

	before, after := d.text[:from], d.text[to:]
	if at := d.comma(siblings[i]); at >= 0 {
		after = slices.Concat(d.text[to:at], d.text[at+1:])
	} else if i > 0 {
		at = d.comma(siblings[i-1])
		before = slices.Concat(d.text[:at], d.text[at+1:from])
	}
	lead := d.text[from:siblings[i].start]
	if len(siblings) == 1 {
		// insert used one line end both before the item and after it.
		after = bytes.TrimPrefix(after, []byte(lineEnd(lead)+d.indentAt(container.StartOffset)))
	}
	inComment := !hujson.Extra(bytes.TrimRight(siblings[i].before, whitespace)).IsValid()
	if inComment && !bytes.HasPrefix(bytes.TrimLeft(after, " \t\r"), []byte("\n")) {
		before = slices.Concat(before, lead) // or the comment would swallow what follows
	}
	return slices.Concat(before, after)
}
