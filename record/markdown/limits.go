package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// MaxDepth is how deep quotes and lists may nest; a list and its item count one each.
const MaxDepth = 200

// Marks counts the places in text at which a node may begin, without parsing it:
// line ends, inline markup, and the markers of quotes and lists.
func Marks(text []byte) int {
	marks := 0
	for _, mark := range []string{
		"\n", "*", "_", "`", "[", "<", ">", "- ", "+ ", "-\t", "+\t", ". ", ") ", ".\t", ")\t",
	} {
		marks += bytes.Count(text, []byte(mark))
	}
	return marks
}

// SlowMarks counts what goldmark takes quadratic time over, when a paragraph is
// full of it: link definitions, and escaped backticks.
func SlowMarks(text []byte) int {
	return bytes.Count(text, []byte("]:")) + bytes.Count(text, []byte("\\`"))
}

// tooDeepAttribute marks the node that stands for a line nested past MaxDepth.
const tooDeepAttribute = "too-deep"

// depthLimit swallows such a line. goldmark recurses once for each level, and a
// stack overflow cannot be recovered.
type depthLimit struct{}

func (depthLimit) Trigger() []byte { return []byte(">-+*0123456789") }

func (depthLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// A list takes only items as children, so wait for the item.
	if len(pc.OpenedBlocks()) < MaxDepth || parent.Kind() == ast.KindList {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	marker := ast.NewThematicBreak()
	marker.SetAttribute(tooDeepAttribute, text.MultiLineValue{})
	return marker, parser.NoChildren
}

func (depthLimit) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }
func (depthLimit) Close(ast.Node, text.Reader, parser.Context)                 {}
func (depthLimit) CanInterruptParagraph() bool                                 { return true }
func (depthLimit) CanAcceptIndentedLine() bool                                 { return false }

// A label is all that a span needs of a link or image with plain words in it, in a third of the memory.
type label struct {
	ast.Text
	kind SpanKind
	link string
}

// labelParser is the parser of links for a reader of spans, whose paragraph may hold half a million.
type labelParser struct{ parser.InlineParser }

func (l labelParser) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	node := l.InlineParser.Parse(block, reader, pc)
	if node == nil || node.FirstChild() != node.LastChild() {
		return node
	}
	words, isPlain := node.FirstChild().(*ast.Text)
	if !isPlain || words.SoftLineBreak() || words.HardLineBreak() {
		return node
	}
	if link, isLink := node.(*ast.Link); isLink {
		return &label{Text: *ast.NewText(words.Value), link: link.Destination.Value(reader.Source())}
	}
	return &label{Text: *ast.NewText(words.Value), kind: Image}
}

func (l labelParser) CloseBlock(block ast.Node, reader text.Reader, pc parser.Context) {
	l.InlineParser.(parser.CloseBlocker).CloseBlock(block, reader, pc)
}
