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
// in them nests. They are read here without a syntax tree, and any other block gives false.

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

// shortCode returns the code between the single backtick that begins line and the next one.
func shortCode(line []byte) (code []byte, ok bool) {
	code, rest, closed := bytes.Cut(line[1:], []byte{'`'})
	return code, closed && len(code) > 0 && code[0] != ' ' && (len(rest) == 0 || rest[0] != '`')
}

// plainSpans returns the spans of a plain block that has no link.
func (p *Page) plainSpans(block ast.Node) (Spans, bool) {
	lines := linesOf(block)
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
			code, ok := shortCode(line[at:])
			if line[at] != '`' || !ok {
				return nil, false
			}
			add(Words, line[:at])
			add(Code, code)
			line, at = line[at+len(code)+2:], 0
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

// plainLinks returns the links of a plain block.
func (p *Page) plainLinks(block ast.Node) (links []ast.Node, ok bool) {
	const mostLinks = 1000 // they are all held at once
	lines := linesOf(block)
	for i, segment := range lines {
		line := p.source[segment.Start:segment.Stop]
		for at := linkMarks.index(line, 0); at < len(line); at = linkMarks.index(line, at) {
			if code, ok := shortCode(line[at:]); ok && line[at] == '`' {
				at += len(code) + 2
				continue
			}
			if line[at] != '[' || at > 0 && line[at-1] == '!' || len(links) > mostLinks {
				return nil, false
			}
			p.reader.Reset(lines)
			p.reader.SetPosition(i, text.NewSegment(segment.Start+at, segment.Stop))
			link, isLink := parser.NewLinkParser().Parse(block, p.reader, p.context).(*ast.Link)
			endsOn, rest := p.reader.Position()
			if !isLink || endsOn != i {
				return nil, false
			}
			links, at = append(links, link), rest.Start-segment.Start
		}
	}
	return links, true
}
