package frontmatter

import (
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
)

// Markdown is text that is already Markdown.
type Markdown string

// Plain returns Markdown that reads as text, on one line.
func Plain(text string) Markdown { return Markdown(markdown.Escape(text)) }

// A Field is one key of front matter.
type Field struct{ Key, Value string }

// String returns the field's lines.
func (f Field) String() string {
	inline, below := layOut(f.Key, f.Value)
	return strings.Join(append([]string{strings.TrimSpace(f.Key + ": " + inline)}, below...), "\n") + "\n"
}

// A Builder is a Markdown file being written, a block at a time.
type Builder struct{ Blocks []string }

// Add appends a block, unless it is blank.
func (b *Builder) Add(block string) {
	if block = strings.Trim(block, "\n"); strings.TrimSpace(block) != "" {
		b.Blocks = append(b.Blocks, block)
	}
}

// Bytes returns the file, with the fields that have a value, already YAML, as its front matter.
func (b *Builder) Bytes(header []Field, extra []Field) []byte {
	for _, field := range extra {
		header = append(header, Field{field.Key, YAMLText(field.Value)})
	}
	var front strings.Builder
	for _, field := range header {
		if field.Value != "" && field.Value != "[]" {
			front.WriteString(field.String())
		}
	}
	body := strings.Join(b.Blocks, "\n\n") + "\n"
	if front.Len() == 0 {
		return []byte(body)
	}
	return []byte("---\n" + front.String() + "---\n\n" + body)
}

// Paragraphs is Plain for text whose lines and paragraphs are to be kept.
func Paragraphs(text string) Markdown {
	var prose strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		prose.WriteString(markdown.Escape(line) + "\n")
	}
	return Markdown(prose.String())
}
