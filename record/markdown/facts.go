package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// Facts are what the checks need of any Markdown file.
type Facts struct {
	Title     string   // the first top-level heading, as Text flattens it
	TitleLine int      // 0 without a title
	Anchors   []string // the fragments that GitHub resolves, in lower case
	Links     []Link
	TooDeep   int // the first line nested past MaxDepth, which was not read; else 0
}

// A Link is the destination of a link or image, in Markdown or in HTML, with
// backslash escapes and entities decoded but not percent-encoding.
type Link struct {
	Target string
	Line   int
}

// Title returns just the facts' Title and TitleLine, for which no paragraph need be parsed.
func (p *Page) Title() (facts Facts) {
	for node := p.root.FirstChild(); node != nil && facts.TitleLine == 0; node = node.NextSibling() {
		p.noteTitleAndDepth(&facts, node)
	}
	return facts
}

// UpToTitle returns as much of a text as must be parsed for its title.
func UpToTitle(text []byte) []byte {
	first, below, _ := bytes.Cut(bytes.TrimLeft(text, "\n"), []byte{'\n'})
	if !bytes.HasPrefix(first, []byte("# ")) || bytes.ContainsRune(first, '[') { // a link may be defined below
		return text
	}
	return text[:len(text)-len(below)]
}

func (p *Page) noteTitleAndDepth(facts *Facts, node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		if node.Level == 1 && facts.TitleLine == 0 && node.Parent() == p.root {
			facts.Title, facts.TitleLine = p.spans(node).Text(), p.lineAt(node.Pos())
		}
	case *ast.ThematicBreak:
		if _, deep := node.Attribute(tooDeepAttribute); deep && facts.TooDeep == 0 {
			facts.TooDeep = p.lineAt(node.Pos())
		}
	}
}

// Facts collects the page's facts.
func (p *Page) Facts() Facts {
	var facts Facts
	var anchors Anchors
	for node := range p.linkNodes() {
		p.noteTitleAndDepth(&facts, node)
		switch node := node.(type) {
		case *ast.Heading:
			facts.Anchors = append(facts.Anchors, anchors.Next(p.spans(node).rendered()))
		case *ast.Link:
			if !p.isFootnote(node) {
				facts.addLink(node.Destination.Value(p.source), p.lineAt(node.Pos()))
			}
		case *ast.Image:
			facts.addLink(node.Destination.Value(p.source), p.lineAt(node.Pos()))
		case *ast.RawHTML:
			facts.addHTML(node.Value.Bytes(p.source), p.lineAt(node.Pos()))
		case *ast.HTMLBlock:
			facts.addHTML(node.Value.Bytes(p.source), p.lineAt(node.Pos()))
		}
	}
	return facts
}

// isFootnote spots GitHub's [^1], whose one-word note CommonMark reads as a destination.
func (p *Page) isFootnote(link *ast.Link) bool {
	return link.Reference != nil && bytes.HasPrefix(link.Reference.Value.Bytes(p.source), []byte("^"))
}

func (f *Facts) addLink(target string, line int) {
	f.Links = append(f.Links, Link{Target: strings.Clone(target), Line: line})
}

func (f *Facts) addHTML(source []byte, line int) {
	if !bytes.ContainsRune(source, '=') {
		return
	}
	counted := 0
	for attribute := range attributes(source) {
		line, counted = line+bytes.Count(source[counted:attribute.tagAt], []byte{'\n'}), attribute.tagAt
		if attribute.isAnchor() {
			f.Anchors = append(f.Anchors, strings.ToLower(attribute.value))
		} else if attribute.isLink() {
			f.addLink(attribute.value, line)
		}
	}
}

// A Snippet is a code span, or one line of a code block.
type Snippet struct {
	Text string
	Line int
}

// Code returns all the code on the page.
func (p *Page) Code() []Snippet {
	var code []Snippet
	for node := range p.codeNodes() {
		switch node := node.(type) {
		case *ast.CodeSpan:
			code = append(code, Snippet{strings.Clone(node.Value.Value(p.source)), p.lineAt(node.Pos())})
		case *ast.CodeBlock:
			for _, line := range node.Value.Segments() {
				code = append(code, Snippet{string(bytes.TrimSpace(line.Bytes(p.source))), p.lineAt(line.Start)})
			}
		}
	}
	return code
}
