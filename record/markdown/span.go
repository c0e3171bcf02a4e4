package markdown

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// A SpanKind says what a Span is.
type SpanKind int

// The kinds of span. Emphasis leaves no trace, and an HTML comment no span.
const (
	Words SpanKind = iota
	Code
	Tag   // inline HTML, as typed
	Image // its alternative text
	Break // the end of a source line
)

// A Span is a run of inline content, decoded.
type Span struct {
	Kind SpanKind
	Text string
	Link string // the destination of the link that it labels, if any
	Line int
}

// Spans are the inline content of a block. They share the page's memory.
type Spans []Span

// Inline returns the spans of one line of Markdown.
func Inline(line string) Spans {
	// The leading word stops the line from opening a list, a quote or a fence.
	const lead = "x "
	for block := range Parse([]byte(lead+OneLine(line)), 1).Blocks() {
		spans := block.Spans()
		spans[0].Text = strings.TrimLeft(spans[0].Text[1:], " ")
		return slices.DeleteFunc(spans, func(span Span) bool { return span.Text == "" })
	}
	return nil
}

// spans returns the inline content of a heading or paragraph. It is valid until the next block's is asked for.
func (p *Page) spans(block ast.Node) Spans {
	if p.spanned == block {
		return p.lastSpans
	}
	spans, ok := Spans(nil), isPutOff(block)
	if ok {
		spans, ok = p.plainSpans(p.lastSpans[:0], block)
	}
	if !ok {
		spans = p.flatten(p.inlines(block, spanParser()))
	}
	p.spanned, p.lastSpans = block, spans
	return spans
}

func (p *Page) flatten(block ast.Node) Spans {
	var spans Spans
	var holder Span        // the link or image that the walk is inside
	var holderEnd ast.Node // the first node past it
	for node := range descendants(block) {
		if block.Kind() == ast.KindDocument { // made for this call
			freeBefore(node, block)
		}
		if node == holderEnd {
			holder = Span{}
		}
		span := holder
		switch node := node.(type) {
		case *ast.Link:
			holder, holderEnd = Span{Link: node.Destination.Value(p.source)}, after(node, block)
			continue
		case *ast.Image:
			holder, holderEnd = Span{Kind: Image}, after(node, block)
			continue
		case *label:
			holderEnd = after(node, block)
			span = Span{Kind: node.kind, Text: node.Value.Value(p.source), Link: node.link}
		case *ast.Text:
			span.Text = node.Value.Value(p.source)
		case *ast.CodeSpan:
			span.Kind, span.Text = Code, node.Value.Value(p.source)
		case *ast.AutoLink:
			span.Text = node.Label.Value(p.source)
		case *ast.RawHTML:
			if span.Kind, span.Text = Tag, node.Value.Str(p.source); strings.HasPrefix(span.Text, "<!--") {
				continue
			}
		default:
			continue
		}
		span.Line = p.lineAt(node.Pos())
		if span.Text != "" {
			spans = append(spans, span)
		}
		if text, ok := node.(*ast.Text); ok && (text.SoftLineBreak() || text.HardLineBreak()) {
			spans = append(spans, Span{Kind: Break, Text: " ", Line: span.Line})
		}
	}
	return spans
}

// Text flattens the spans to one line. Code keeps its backticks, so that
// Escape can write the line out again. Elsewhere a run of spaces is one, as a
// browser shows it and a formatter rewrites it.
func (s Spans) Text() string {
	text := make([]byte, 0, 256)
	for _, span := range s {
		if span.Kind == Code {
			text = append(text, CodeSpan(span.Text)...)
			continue
		}
		words := strings.ReplaceAll(span.Text, "\t", " ")
		if bytes.HasSuffix(text, []byte(" ")) {
			words = strings.TrimLeft(words, " ")
		}
		for strings.Contains(words, "  ") {
			words = strings.ReplaceAll(words, "  ", " ")
		}
		text = append(text, words...)
	}
	return OneLine(string(text))
}

// Lines yields the spans of each source line that has any.
func (s Spans) Lines() iter.Seq[Spans] {
	return func(yield func(Spans) bool) {
		for rest := s; len(rest) > 0; {
			end := slices.IndexFunc(rest, func(span Span) bool { return span.Kind == Break })
			if end < 0 {
				end = len(rest)
			}
			if end > 0 && !yield(rest[:end]) {
				return
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
}

// rendered is the text that a browser shows, from which GitHub makes an anchor.
func (s Spans) rendered() string {
	if len(s) == 1 && s[0].Kind == Words {
		return s[0].Text
	}
	var text strings.Builder
	for _, span := range s {
		if span.Kind == Words || span.Kind == Code {
			text.WriteString(span.Text)
		}
	}
	return text.String()
}
