// Package markdown reads CommonMark with goldmark and hands back facts: a page's
// title, anchors and links, and its blocks as flat text. It also writes users'
// text so that it stays text.
//
// It knows nothing of the record's files, and no syntax tree leaves it. Every
// string it returns is a copy, so a caller can keep facts and drop the source.
package markdown

import (
	"bytes"
	"iter"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// A Page is one parsed Markdown text. It is not safe for concurrent use.
type Page struct {
	source  []byte
	root    ast.Node
	context parser.Context

	// The last block whose spans were asked for, since a reader often asks again.
	spanned   ast.Node
	lastSpans Spans

	// The last position turned into a line. Lookups come nearly in order, so
	// counting from here beats an index of every line.
	offset, line int
}

// Parse reads text, which has LF line ends and begins on firstLine of its file.
func Parse(text []byte, firstLine int) *Page {
	page := newPage(text, firstLine)
	page.root = pageParser().Parse(page.source, parser.WithContext(page.context))
	return page
}

// opening stands above each page's text, and is no Block. goldmark reads up to the end of the first
// line that is not blank whenever it parses a paragraph's content, so that must be near. The blank line
// closes it, or it would count towards the depth of the first line.
const opening = "___\n\n"

func newPage(text []byte, firstLine int) *Page {
	source := bytes.Join([][]byte{[]byte(opening), text}, nil)
	return &Page{source: source, context: parser.NewContext(), line: firstLine - strings.Count(opening, "\n")}
}

// nodes yields the page's blocks in reading order, each with its inline content.
// That of a paragraph has no emphasis, and is left out unless its source is wanted.
func (p *Page) nodes(wanted func(typed []byte) bool) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for node := range descendants(p.root) {
			if !yield(node) {
				return
			}
			if node.Kind() != ast.KindParagraph || node.HasChildren() || !wanted(typed(node, p.source)) {
				continue
			}
			holder := p.inlines(node, linkParser())
			for inline := range descendants(holder) {
				if freeBefore(inline, holder); !yield(inline) {
					return
				}
			}
		}
	}
}

// linkNodes is nodes for the paragraphs that could hold a link, an image or a tag.
func (p *Page) linkNodes() iter.Seq[ast.Node] {
	linkMark := []byte("](")
	if bytes.Contains(p.source, []byte("]:")) { // a definition makes a link of [text] alone
		linkMark = linkMark[:1]
	}
	return p.nodes(func(typed []byte) bool { return bytes.Contains(typed, linkMark) || bytes.ContainsRune(typed, '<') })
}

func (p *Page) lineAt(offset int) int {
	offset = min(max(offset, 0), len(p.source))
	if offset >= p.offset {
		p.line += bytes.Count(p.source[p.offset:offset], []byte{'\n'})
	} else {
		p.line -= bytes.Count(p.source[offset:p.offset], []byte{'\n'})
	}
	p.offset = offset
	return p.line
}

// descendants yields the nodes below top in reading order. It keeps no stack,
// since the input decides how deep the tree is.
func descendants(top ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for node := top.FirstChild(); node != nil && yield(node); {
			if child := node.FirstChild(); child != nil {
				node = child
			} else {
				node = after(node, top)
			}
		}
	}
}

// after returns the first node below top that follows node and all it holds.
func after(node, top ast.Node) ast.Node {
	for ; node != top; node = node.Parent() {
		if next := node.NextSibling(); next != nil {
			return next
		}
	}
	return nil
}

// freeBefore drops the child of top that a walk has just left for node.
func freeBefore(node, top ast.Node) {
	if before := node.PreviousSibling(); before != nil && node.Parent() == top {
		top.RemoveChild(before)
	}
}
