package story

import (
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/markdown"
)

// An Outline is a report's lines, each at a depth. Those at depth 0 are headings or stand alone.
type Outline []line

type line struct {
	depth   int
	heading bool
	spans   []span
}

// A span is a run of a line. Its text may be anyone's, and each format makes it inert.
type span struct {
	kind kind
	text string
}

type kind int

const (
	plain   kind = iota
	code         // a command or a name
	label        // what the rest of the line is
	good         // a verdict with nothing against it
	warning      // what a reader must not miss
	aside        // what a reader may skip
)

func (o *Outline) add(depth int, spans ...span) { *o = append(*o, line{depth: depth, spans: spans}) }

func (o *Outline) heading(spans ...span) { *o = append(*o, line{heading: true, spans: spans}) }

// WriteText writes the outline for a terminal.
func (o Outline) WriteText(w io.Writer, style term.Style) {
	for i, line := range o {
		if line.depth == 0 && i > 0 {
			fmt.Fprintln(w)
		}
		var words []string
		for _, span := range line.spans {
			text := term.Clean(span.text)
			switch {
			case text == "":
				continue
			case span.kind == label:
				text = style.Cyan(term.Pad(text, len("exception")))
			case span.kind == good:
				text = style.Green(text)
			case span.kind == warning:
				text = style.Yellow(text)
			case span.kind == aside:
				text = style.Dim(text)
			case line.heading:
				text = style.Bold(text)
			}
			words = append(words, text)
		}
		fmt.Fprintln(w, strings.Repeat("  ", line.depth)+join(words))
	}
}

// WriteMarkdown writes the outline as headings and lists.
func (o Outline) WriteMarkdown(w io.Writer) {
	for i, line := range o {
		if i > 0 && (line.depth == 0 || o[i-1].depth == 0) {
			fmt.Fprintln(w)
		}
		var words []string
		for _, span := range line.spans {
			text := markdown.OneLine(span.text)
			switch {
			case text == "":
				continue
			case span.kind == code:
				text = markdown.CodeSpan(text)
			case span.kind == label:
				text += ":"
			case span.kind == warning:
				text = "**" + markdown.Escape(text) + "**"
			case len(words) == 0:
				text = markdown.Escape(text)
			default:
				text = markdown.EscapeInline(text)
			}
			words = append(words, text)
		}
		switch {
		case line.heading:
			fmt.Fprint(w, "## ")
		case line.depth > 0:
			fmt.Fprint(w, strings.Repeat("  ", line.depth-1), "- ")
		}
		fmt.Fprintln(w, join(words))
	}
}

// comma is a span that follows the one before it with no space.
var comma = span{plain, ","}

func join(words []string) string {
	var joined strings.Builder
	for i, word := range words {
		if i > 0 && word != comma.text {
			joined.WriteByte(' ')
		}
		joined.WriteString(word)
	}
	return joined.String()
}
