package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Most blocks are plain: they hold only words, short code spans and simple links, so nothing
// in them nests. They are read here without a syntax tree.

// A markSet holds the characters at which markup may begin.
type markSet [256]bool

var (
	linkMarks = markSet{'`': true, '[': true, '<': true, '$': true, '\\': true}
	allMarks  = markSet{'`': true, '[': true, '<': true, '$': true, '\\': true, '*': true, '_': true, '&': true}
)

// index returns the position of the first mark in line at or after from, or else the line's length.
func (marks *markSet) index(line []byte, from int) int {
	for i, c := range line[from:] {
		if marks[c] {
			return from + i
		}
	}
	return len(line)
}

// plainSpans returns the spans of a block, if it is plain and has no link.
func (p *Page) plainSpans(block ast.Node) (Spans, bool) {
	lines := linesOf(block, p.source)
	spans := make(Spans, 0, 8) // on the stack; only those that are used are kept
	for i, segment := range lines {
		line, number := util.TrimRightSpace(p.source[segment.Start:segment.Stop]), p.lineAt(segment.Start)
		add := func(kind SpanKind, text []byte) {
			if len(text) > 0 {
				spans = append(spans, Span{Kind: kind, Text: util.BytesToReadOnlyString(text), Line: number})
			}
		}
		for at := allMarks.index(line, 0); at < len(line); at = allMarks.index(line, at) {
			if !p.hasDefinitions && isCheckbox(line[at:]) {
				at++
				continue
			}
			length := codeSpanAt(util.BytesToReadOnlyString(line), at)
			if length == 0 {
				return nil, false
			}
			add(Words, line[:at])
			add(Code, line[at+1:at+length-1])
			line, at = line[at+length:], 0
		}
		if add(Words, line); i < len(lines)-1 {
			spans = append(spans, Span{Kind: Break, Text: " ", Line: number})
		}
	}
	return slices.Clone(spans), true
}

func isCheckbox(line []byte) bool {
	return bytes.HasPrefix(line, []byte("[ ] ")) || bytes.HasPrefix(line, []byte("[x] "))
}

// plainLinks yields a block's links and images for as long as it is plain. It
// returns the position at which it stopped, which is past the block if all of it is.
func (p *Page) plainLinks(block ast.Node, yield func(ast.Node) bool) (stoppedAt int, more bool) {
	const longestLink = 500 // goldmark reads a link at once only if the rest of its line is short
	for _, stretch := range stretchesOf(block) {
		source := p.source[:stretch.Stop]
		for at := linkMarks.index(source, stretch.Start); at < len(source); at = linkMarks.index(source, at) {
			if length := codeSpanAt(util.BytesToReadOnlyString(source), at); length > 0 {
				at += length
				continue
			} else if source[at] != '[' {
				return at, true
			} else if at > stretch.Start && source[at-1] == '!' {
				at--
			}
			line, _, _ := bytes.Cut(source[at:min(at+longestLink, len(source))], []byte{'\n'})
			p.window[0] = text.NewSegment(at, at+len(line))
			p.reader.Reset(p.window[:])
			link := parser.NewLinkParser().Parse(block, p.reader, p.context)
			_, rest := p.reader.Position()
			if link.Kind() != ast.KindLink && link.Kind() != ast.KindImage {
				return at, true
			}
			if at = rest.Start; !yield(link) {
				return at, false
			}
		}
	}
	return len(p.source), true
}
