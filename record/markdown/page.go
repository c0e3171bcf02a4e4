// Package markdown reads CommonMark with goldmark and hands back facts: a page's
// title, anchors and links, and its blocks as flat text. It also writes users'
// text so that it stays text.
//
// It knows nothing of the record's files, and no syntax tree leaves it. Facts are copies,
// so a caller can keep them and drop the source; a block's spans share the page's memory.
package markdown

import (
	"bytes"
	"iter"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// A Page is one parsed Markdown text. It is not safe for concurrent use.
type Page struct {
	source  []byte
	start   int // of the text, in source
	root    ast.Node
	context parser.Context
	reader  text.BlockReader
	window  [1]text.Segment // what the reader reads

	hasDefinitions bool // perhaps; one makes a link of [text] alone
	isDrained      bool

	// The last block whose spans were asked for, since a reader often asks again.
	spanned   ast.Node
	lastSpans Spans

	// The last position turned into a line. Lookups come nearly in order, so
	// counting from here beats an index of every line.
	offset, line int
}

// Parse reads text, which has LF line ends and begins on firstLine of its file. The page shares its memory.
func Parse(text []byte, firstLine int) *Page {
	page := newPage(text, firstLine)
	page.root = pageParser().Parse(page.source, parser.WithContext(page.context))
	return page
}

// openingFor returns what must stand above a page's text, and is no Block. Whenever goldmark parses
// a paragraph's content, it reads up to the end of the first line that is not blank, so that must be near.
func openingFor(body []byte) string {
	const near = 200
	if len(body) <= near || bytes.ContainsRune(bytes.TrimSpace(body[:near]), '\n') {
		return ""
	}
	return "___\n\n" // without the blank line, it would count towards the depth of the next
}

var decoder = sync.OnceValue(func() text.Decoder { return text.NewDecoder() })

func newPage(source []byte, firstLine int) *Page {
	opening := openingFor(source)
	if opening != "" {
		source = append([]byte(opening), source...)
	}
	return &Page{
		source: source, start: len(opening), context: parser.NewContext(),
		reader: text.NewBlockReader(source, nil, decoder()), hasDefinitions: bytes.Contains(source, []byte("]:")),
		line: firstLine - strings.Count(opening, "\n"),
	}
}

// A shortcut yields those of a block's inline nodes that matter, as far as it can tell them without a
// syntax tree. It returns the position at which it stopped, and whether yield wants more.
type shortcut func(block ast.Node, yield func(ast.Node) bool) (stoppedAt int, more bool)

// nodes yields the page's blocks in reading order, each with its inline content, which may lack its emphasis.
func (p *Page) nodes(try shortcut) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for node := range descendants(p.root) {
			if !yield(node) {
				return
			}
			if !isPutOff(node) {
				continue
			}
			stoppedAt, more := try(node, yield)
			if !more {
				return
			} else if stoppedAt == len(p.source) {
				continue
			}
			holder := p.inlines(node, linkParser())
			for inline := range descendants(holder) {
				if freeBefore(inline, holder); inline.Pos() >= stoppedAt && !yield(inline) {
					return
				}
			}
		}
	}
}

// linkNodes is nodes for a reader of links, images and tags.
func (p *Page) linkNodes() iter.Seq[ast.Node] {
	linkMark := []byte("](")
	if p.hasDefinitions {
		linkMark = linkMark[:1]
	}
	return p.nodes(func(block ast.Node, yield func(ast.Node) bool) (int, bool) {
		if source := typed(block, p.source); !bytes.Contains(source, linkMark) && !bytes.ContainsRune(source, '<') {
			return len(p.source), true
		}
		return p.plainLinks(block, yield)
	})
}

// codeNodes is nodes for a reader of code.
func (p *Page) codeNodes() iter.Seq[ast.Node] {
	return p.nodes(func(block ast.Node, _ func(ast.Node) bool) (int, bool) {
		if bytes.ContainsRune(typed(block, p.source), '`') {
			return 0, true
		}
		return len(p.source), true
	})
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
