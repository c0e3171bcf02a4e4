package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// goldmark parses in two phases: all blocks, and then the inline content of each.
// The second takes most of the time and memory, and few paragraphs need it. So
// pageParser puts it off, and the other two do it for one paragraph, when asked.
var (
	pageParser = sync.OnceValue(func() parser.Parser {
		return newParser(allInlines(parser.NewLinkParser()),
			depthLimit{}, parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(),
			parser.NewListItemParser(), parser.NewCodeBlockParser(), putOffHeading{parser.NewATXHeadingParser()},
			parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewHTMLBlockParser(),
			longParagraphs{parser.NewParagraphParser()})
	})
	spanParser = sync.OnceValue(func() parser.Parser {
		return newParser(allInlines(labelParser{parser.NewLinkParser()}), givenLines{})
	})
	linkParser = sync.OnceValue(func() parser.Parser {
		return newParser(linkInlines(parser.NewLinkParser()), givenLines{})
	})
)

// linkInlines are all that decide what is a link, code or a tag: in CommonMark, emphasis binds less tightly.
func linkInlines(links parser.InlineParser) []parser.InlineParser {
	return []parser.InlineParser{
		parser.NewCodeSpanParser(), links, parser.NewAutoLinkParser(), parser.NewRawHTMLParser(), mathParser{},
	}
}

func allInlines(links parser.InlineParser) []parser.InlineParser {
	return append(linkInlines(links), parser.NewEmphasisParser())
}

func newParser(inlines []parser.InlineParser, blocks ...parser.BlockParser) parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(inOrder(blocks...)...),
		parser.WithInlineParsers(inOrder(inlines...)...),
		parser.WithParagraphTransformers(inOrder[parser.ParagraphTransformer](putOff{})...),
	)
}

func inOrder[T any](parsers ...T) []util.PrioritizedValue[T] {
	ranked := make([]util.PrioritizedValue[T], len(parsers))
	for i, each := range parsers {
		ranked[i] = util.Prioritized(each, i)
	}
	return ranked
}

// putOff takes the link definitions out of a paragraph, as goldmark's own transformer
// does. It then hides the lines from the inline phase, as the capacity of an empty slice.
type putOff struct{}

func (putOff) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	mayDefine := bytes.HasPrefix(typed(paragraph, reader.Source()), []byte("["))
	mayBeHeading := mayUnderline(reader)
	if mayDefine || mayBeHeading {
		paragraph.SetSource(linesOf(paragraph, reader.Source()))
	}
	if mayDefine && bytes.Contains(typed(paragraph, reader.Source()), []byte("]:")) {
		parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, pc)
	}
	if !mayBeHeading {
		hideLines(paragraph)
	}
}

// putOffHeading does the same for a heading that begins with #.
type putOffHeading struct{ parser.BlockParser }

func (putOffHeading) Close(heading ast.Node, _ text.Reader, _ parser.Context) {
	hideLines(heading.(ast.BlockNode))
}

func hideLines(block ast.BlockNode) {
	lines := block.Source()
	block.SetSource(lines[:0:len(lines)])
}

// isPutOff reports whether a node is a block whose inline content is yet to be parsed.
func isPutOff(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.Paragraph:
		return len(node.Source()) == 0
	case *ast.Heading:
		return len(node.Source()) == 0
	}
	return false
}

// mayUnderline reports whether the reader's line could make a heading of the paragraph above.
func mayUnderline(reader text.Reader) bool {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	return len(line) > 0 && len(bytes.Trim(line, "-=")) == 0
}

// inlines returns a node that holds the inline content of a heading or paragraph.
// The page does not keep it, so only one paragraph's is in memory at a time.
func (p *Page) inlines(block ast.Node, with parser.Parser) ast.Node {
	if block.HasChildren() || len(stretchesOf(block)) == 0 {
		return block
	}
	// The context keeps the link definitions. What else it remembers holds only for a read in order.
	for key := range parser.ContextKeyMax + 1 {
		p.context.Set(key, nil)
	}
	holder := ast.NewDocument()
	holder.SetSource(linesOf(block, p.source))
	p.context.Set(holderKey, holder)
	with.Parse(p.source, parser.WithContext(p.context))
	return holder
}

var holderKey = parser.NewContextKey()

// givenLines opens the block that the context holds, and skips all the rest of the source.
type givenLines struct{}

func (givenLines) Trigger() []byte { return nil }

func (givenLines) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	end := len(reader.Source())
	reader.SetPosition(0, text.NewSegment(end, end))
	return pc.Get(holderKey).(ast.Node), parser.NoChildren
}

func (givenLines) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }
func (givenLines) Close(ast.Node, text.Reader, parser.Context)                 {}
func (givenLines) CanInterruptParagraph() bool                                 { return false }
func (givenLines) CanAcceptIndentedLine() bool                                 { return true }
