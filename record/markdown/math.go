package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// mathParser reads GitHub's $…$ and $$…$$ as plain text, so that the brackets
// and stars of a formula make no link or emphasis.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$'} }

func (mathParser) Parse(block ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	source := reader.Source()
	line, segment := reader.PeekLine()
	start, stop := segment.Start, segment.Stop
	if start > 0 && (isAlphanumeric(source[start-1]) || source[start-1] == '$') {
		return nil
	}
	if bytes.HasPrefix(line, []byte("$$")) && !block.HasChildren() {
		// A formula that opens its paragraph may go on over several lines.
		lines := block.(ast.BlockNode).Source()
		stop = lines[len(lines)-1].Stop
	}
	length := formulaLength(source[start:stop])
	if length == 0 {
		return nil
	}
	for stop = start + length; segment.Stop < stop; _, segment = reader.PeekLine() {
		reader.AdvanceLine()
	}
	reader.Advance(stop - segment.Start)
	return ast.NewText(text.NewSingleLineValueFromSegment(text.NewSegment(start, stop), reader.Decoder()))
}

// formulaLength returns the length of the formula that opens text, or 0. A single
// $ must touch the formula and no word outside it, which leaves prices and shell
// variables alone. Code comes first: a backtick rules a formula out.
func formulaLength(text []byte) int {
	fence := text[:1]
	if bytes.HasPrefix(text, []byte("$$")) {
		fence = text[:2]
	}
	for i := len(fence); i < len(text) && text[i] != '`'; i++ {
		switch end := i + len(fence); {
		case text[i] == '\\':
			i++
		case !bytes.HasPrefix(text[i:], fence):
		case len(fence) == 1 && (text[1] == ' ' || text[i-1] == ' ' || end < len(text) && isAlphanumeric(text[end])):
			return 0
		default:
			return end
		}
	}
	return 0
}
