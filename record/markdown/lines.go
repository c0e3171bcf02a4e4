package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// longParagraphs takes the lines of wrapped prose as one stretch of text. goldmark would
// try every kind of block on each of them, and keep a segment for each.
type longParagraphs struct{ parser.BlockParser }

func (l longParagraphs) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := l.BlockParser.Open(parent, reader, pc)
	if node == nil || parent.Kind() != ast.KindDocument {
		return node, state
	}
	source, stretch := reader.Source(), &node.(*ast.Paragraph).Source()[0]
	for stretch.Stop < len(source) && opensNoBlock(source[stretch.Stop]) {
		reader.AdvanceLine()
		_, line := reader.Position()
		stretch.Stop = line.Stop
	}
	return node, state
}

// opensNoBlock reports whether a line that begins with c can only continue the paragraph above it.
func opensNoBlock(c byte) bool { return c >= 'A' && c != '_' && c != '`' && c != '~' }

// stretchesOf returns the text of a heading or paragraph, even if putOff hid it.
// The first stretch may hold several lines, and each of the others is one.
func stretchesOf(block ast.Node) []text.Segment {
	stretches := block.(ast.BlockNode).Source()
	if len(stretches) == 0 {
		return stretches[:cap(stretches)]
	}
	return stretches
}

// linesOf is stretchesOf with a segment for each line, as goldmark expects.
func linesOf(block ast.Node, source []byte) []text.Segment {
	stretches := stretchesOf(block)
	if len(stretches) == 0 {
		return nil
	}
	first := stretches[0]
	breaks := bytes.Count(source[first.Start:max(first.Start, first.Stop-1)], []byte{'\n'})
	if breaks == 0 {
		return stretches
	}
	lines := make([]text.Segment, 0, breaks+len(stretches))
	for line := range bytes.Lines(source[first.Start:first.Stop]) {
		lines = append(lines, text.NewSegment(first.Start, first.Start+len(line)))
		first.Start += len(line)
	}
	return append(lines, stretches[1:]...)
}

// typed returns the source from the start of a block's first line to the end of its last.
func typed(block ast.Node, source []byte) []byte {
	stretches := stretchesOf(block)
	if len(stretches) == 0 {
		return nil
	}
	return source[stretches[0].Start:stretches[len(stretches)-1].Stop]
}
