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

	"github.com/yuin/goldmark/v2/ast"
)

// A Page is one parsed Markdown text. It is not safe for concurrent use.
type Page struct {
	source []byte
	root   ast.Node

	// The last position turned into a line. Lookups come nearly in order, so
	// counting from here beats an index of every line.
	offset, line int
}

// Parse reads text, which has LF line ends and begins on firstLine of its file.
func Parse(text []byte, firstLine int) *Page {
	return &Page{source: text, root: wholeParser().Parse(text), line: firstLine}
}

// Skim returns the same facts as Parse would, sooner, for text of which nothing else is wanted.
func Skim(text []byte, firstLine int) Facts {
	return (&Page{source: text, root: skimParser().Parse(text), line: firstLine}).Facts()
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
