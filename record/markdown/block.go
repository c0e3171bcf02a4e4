package markdown

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// A BlockKind says what a Block is.
type BlockKind int

// The kinds of block. Quotes and lists only hold blocks, and are not yielded.
const (
	Heading   BlockKind = iota + 1
	Paragraph           // prose that does not open a list item
	Item                // the first paragraph of a list item, at any depth
	CodeBlock
	HTMLBlock
)

// A Block is one leaf of a page. It is valid for as long as its Page.
type Block struct {
	Kind   BlockKind
	Level  int  // of a Heading
	Nested bool // inside a list or a quote
	Line   int

	page *Page
	node ast.Node
}

// Blocks yields the page's blocks in reading order.
func (p *Page) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for node := p.root.FirstChild(); node != nil; {
			if p.isDrained {
				freeBefore(node, p.root)
			}
			block := Block{Nested: node.Parent() != p.root, page: p, node: node}
			switch node := node.(type) {
			case *ast.Heading:
				block.Kind, block.Level = Heading, node.Level
			case *ast.Paragraph:
				block.Kind = Paragraph
				if node.PreviousSibling() == nil && node.Parent().Kind() == ast.KindListItem {
					block.Kind = Item
				}
			case *ast.CodeBlock:
				block.Kind = CodeBlock
			case *ast.HTMLBlock:
				block.Kind = HTMLBlock
			}
			if block.Kind == 0 && node.HasChildren() {
				node = node.FirstChild()
				continue
			}
			if block.Kind != 0 {
				if block.Line = p.lineAt(startOf(node)); !yield(block) {
					return
				}
			}
			node = after(node, p.root)
		}
	}
}

// Drain is Blocks for a page's last reader. It frees what has been read, so that
// a huge page and all that is made from it are not in memory at once.
func (p *Page) Drain() iter.Seq[Block] {
	p.isDrained = true
	return p.Blocks()
}

func startOf(block ast.Node) int {
	if block.Kind() == ast.KindParagraph {
		return stretchesOf(block)[0].Start
	}
	return block.Pos()
}

// Typed returns a heading, paragraph or item as it stands in the page, without a copy. Unlike
// Source, it has the markers of quotes and lists on each line but the first.
func (b Block) Typed() []byte { return typed(b.node, b.page.source) }

// Spans returns the inline content of a heading, paragraph or item. Those of a page
// that is being drained are valid only until the next block.
func (b Block) Spans() Spans {
	if b.page.isDrained {
		return b.page.spans(b.node)
	}
	return slices.Clone(b.page.spans(b.node))
}

// Source returns the block as it was typed, without the markers around it.
func (b Block) Source() string {
	switch node := b.node.(type) {
	case *ast.CodeBlock:
		return string(bytes.TrimSpace(node.Value.Bytes(b.page.source)))
	case *ast.HTMLBlock:
		return string(bytes.TrimSpace(node.Value.Bytes(b.page.source)))
	}
	var source strings.Builder
	for _, stretch := range stretchesOf(b.node) {
		source.Write(stretch.Bytes(b.page.source))
	}
	return strings.TrimSpace(source.String())
}

// LastLine returns the line on which the text of a heading, paragraph or item ends.
func (b Block) LastLine() int {
	if heading, ok := b.node.(*ast.Heading); ok && heading.HeadingKind == ast.HeadingKindSetext {
		return b.Line + len(heading.Source())
	}
	return b.Line + bytes.Count(bytes.TrimSuffix(b.Typed(), []byte{'\n'}), []byte{'\n'})
}
