package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Most blocks are plain: they hold only words, short code spans, simple emphasis and simple links,
// so nothing in them nests. They are read here without a syntax tree.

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

// plainSpans appends the spans of a block, if it is plain and has no image.
func (p *Page) plainSpans(spans Spans, block ast.Node) (Spans, bool) {
	lines := linesOf(block, p.source)
	for i, segment := range lines {
		source := p.source[:segment.Start+len(util.TrimRightSpace(p.source[segment.Start:segment.Stop]))]
		number := p.lineAt(segment.Start)
		add := func(span Span) {
			if span.Line = number; span.Text != "" {
				spans = append(spans, span)
			}
		}
		from := segment.Start
		for at := allMarks.index(source, from); at < len(source); at = allMarks.index(source, at) {
			if p.isLiteralAt(source, at) {
				at++
				continue
			}
			span, end := p.spanAt(block, source, at)
			if end == 0 {
				return nil, false
			}
			add(Span{Text: util.BytesToReadOnlyString(source[from:at])})
			add(span)
			from, at = end, end
		}
		if add(Span{Text: util.BytesToReadOnlyString(source[from:])}); i < len(lines)-1 {
			add(Span{Kind: Break, Text: " "})
		}
	}
	return spans, true
}

// isLiteralAt reports whether a mark is only text: a checkbox, or the underscore in snake_case.
func (p *Page) isLiteralAt(source []byte, at int) bool {
	if source[at] == '_' {
		return at > 0 && at+1 < len(source) && isAlphanumeric(source[at-1]) && isAlphanumeric(source[at+1])
	}
	return !p.hasDefinitions &&
		(bytes.HasPrefix(source[at:], []byte("[ ] ")) || bytes.HasPrefix(source[at:], []byte("[x] ")))
}

// spanAt reads the code, emphasis or link at a mark in the last line of source. Its end is 0 unless it is plain.
func (p *Page) spanAt(block ast.Node, source []byte, at int) (span Span, end int) {
	typed := util.BytesToReadOnlyString(source)
	if length := codeSpanAt(typed, at); length > 0 {
		return Span{Kind: Code, Text: typed[at+1 : at+length-1]}, at + length
	}
	if words, length := emphasisAt(typed, at); length > 0 {
		return Span{Text: words}, at + length
	}
	label, _, _ := strings.Cut(typed[at+1:allMarks.index(source, at+1)], "]")
	if strings.HasPrefix(typed[at:], "["+label+"]") && !strings.HasSuffix(typed[:at], "!") {
		if link, end := p.linkAt(block, source, at); end > 0 {
			return Span{Text: label, Link: link.(*ast.Link).Destination.Value(p.source)}, end
		}
	}
	return Span{}, 0
}

// emphasisAt returns the words between a pair of marks that stand clear of the text around them, as in
// a **bold** word, and the length of it all. Whatever else the block holds, these pair with each other.
func emphasisAt(text string, at int) (words string, length int) {
	mark := text[at : at+1]
	spaceBefore := at == 0 || text[at-1] == ' ' || text[at-1] == '\n'
	if !spaceBefore || mark != "*" && mark != "_" {
		return "", 0
	} else if strings.HasPrefix(text[at+1:], mark) {
		mark = text[at : at+2]
	}
	from := at + len(mark)
	words = text[from:allMarks.index(util.StringToReadOnlyBytes(text), from)]
	rest, closed := strings.CutPrefix(text[from+len(words):], mark)
	if !closed || words == "" {
		return "", 0
	}
	first, last := words[0], words[len(words)-1]
	hugsWords := isAlphanumeric(first) && (isAlphanumeric(last) || last == ':')
	clearAfter := rest == "" || strings.ContainsAny(rest[:1], " .,;:")
	if !hugsWords || !clearAfter {
		return "", 0
	}
	return words, len(words) + 2*len(mark)
}

// linkAt has goldmark read a link or image that is all on one line, and has no markup in its label.
// Its end is 0 if there is none.
func (p *Page) linkAt(block ast.Node, source []byte, at int) (link ast.Node, end int) {
	const longest = 500 // goldmark reads a link at once only if the rest of its line is short
	line, _, _ := bytes.Cut(source[at:min(at+longest, len(source))], []byte{'\n'})
	p.window[0] = text.NewSegment(at, at+len(line))
	p.reader.Reset(p.window[:])
	link = parser.NewLinkParser().Parse(block, p.reader, p.context)
	if link.Kind() != ast.KindLink && link.Kind() != ast.KindImage {
		return nil, 0
	}
	_, rest := p.reader.Position()
	return link, rest.Start
}

// plainLinks yields a block's links and images for as long as it is plain. It
// returns the position at which it stopped, which is past the block if all of it is.
func (p *Page) plainLinks(block ast.Node, yield func(ast.Node) bool) (stoppedAt int, more bool) {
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
			link, end := p.linkAt(block, source, at)
			if end == 0 {
				return at, true
			} else if at = end; !yield(link) {
				return at, false
			}
		}
	}
	return len(p.source), true
}
