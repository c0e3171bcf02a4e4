package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

var (
	wholeParser = sync.OnceValue(func() parser.Parser { return newParser(paragraphs{}) })
	skimParser  = sync.OnceValue(func() parser.Parser { return newParser(paragraphs{skim: true}) })
)

// newParser returns goldmark's CommonMark parser, with math, a limit on depth, and
// its one paragraph transformer called only where it can have work.
func newParser(transformer paragraphs) parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(inOrder[parser.BlockParser](
			depthLimit{}, parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(),
			parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(),
			parser.NewBlockquoteParser(), parser.NewHTMLBlockParser(), parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewRawHTMLParser(),
			parser.NewEmphasisParser(), parser.InlineParser(mathParser{}),
		)...),
		parser.WithParagraphTransformers(inOrder[parser.ParagraphTransformer](transformer)...),
	)
}

func inOrder[T any](parsers ...T) []util.PrioritizedValue[T] {
	ranked := make([]util.PrioritizedValue[T], len(parsers))
	for i, each := range parsers {
		ranked[i] = util.Prioritized(each, i)
	}
	return ranked
}

// paragraphs sees each paragraph before its inline content is parsed, which is
// where most of the time goes.
type paragraphs struct {
	skim bool // empty the paragraphs that can hold no link or anchor
}

func (p paragraphs) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := paragraph.Source()
	if len(lines) == 0 {
		return
	}
	typed := reader.Source()[lines[0].Start:lines[len(lines)-1].Stop]
	switch {
	case bytes.Contains(typed, []byte("]:")):
		parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, pc)
	case p.skim && bytes.IndexByte(typed, '[') < 0 && bytes.IndexByte(typed, '<') < 0 && !mayUnderline(reader):
		paragraph.SetSource(nil)
	default:
		paragraph.SetSource(lines) // as goldmark's transformer would; Pos is unknown without it
	}
}

// mayUnderline reports whether the reader's line could make a heading of the paragraph above.
func mayUnderline(reader text.Reader) bool {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	return len(line) > 0 && len(bytes.Trim(line, "-=")) == 0
}
