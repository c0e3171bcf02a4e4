package markdown

import (
	"bytes"
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
)

// A Target is a heading as a link finds it.
type Target struct {
	Text   string // as Spans.Text flattens it
	Anchor string
}

// Targets returns the page's headings, in order.
func (p *Page) Targets() []Target {
	var targets []Target
	var anchors Anchors
	for block := range p.Blocks() {
		if block.Kind == Heading {
			spans := block.Spans()
			targets = append(targets, Target{spans.Text(), anchors.Next(spans.rendered())})
		}
	}
	return targets
}

// Seal closes the code fence or HTML block that source leaves open at its end,
// which would otherwise swallow whatever is written below it.
func Seal(source string) string {
	const probe = "\n\n# probe\n"
	source = strings.TrimRight(source, "\n")
	page := Parse([]byte(source+probe), 1)
	last := page.root.LastChild()
	if last.Kind() == ast.KindHeading {
		return source
	}
	block := strings.TrimSpace(source[strings.LastIndexByte(source[:last.Pos()-page.start], '\n')+1:])
	if last.Kind() == ast.KindCodeBlock {
		return source + "\n" + block[:len(block)-len(strings.TrimLeft(block, block[:1]))]
	}
	for _, ends := range [][2]string{
		{"<!--", "-->"},
		{"<![cdata[", "]]>"},
		{"<!", ">"},
		{"<?", "?>"},
		{"<script", "</script>"},
		{"<style", "</style>"},
		{"<textarea", "</textarea>"},
	} {
		if strings.HasPrefix(strings.ToLower(block), ends[0]) {
			return source + "\n" + ends[1]
		}
	}
	return source + "\n</pre>"
}

// A Router gives a link its new target, percent-encoded, or says that it is dead.
// Returning the link's own target leaves it as it was typed.
type Router func(Link) (target string, live bool)

// A splice replaces source[start:stop].
type splice struct {
	start, stop int
	text        string
}

type relinker struct {
	*Page
	route   Router
	splices []splice
}

// Relink returns the page's source with every link that Facts lists passed
// through route. A dead link becomes plain text that still shows its target.
// All other bytes stay as they are.
func (p *Page) Relink(route Router) string {
	r := relinker{Page: p, route: route}
	var definitions []*ast.LinkReferenceDefinition
	referenced := make(map[string]bool)
	for node := range p.linkNodes() {
		switch node := node.(type) {
		case *ast.Link:
			if node.Reference == nil {
				r.inline(node, "[", node.Destination)
			} else if !p.isFootnote(node) {
				referenced[node.Destination.Value(p.source)] = true
			}
		case *ast.Image:
			if node.Reference == nil {
				r.inline(node, "![", node.Destination)
			} else {
				referenced[node.Destination.Value(p.source)] = true
			}
		case *ast.LinkReferenceDefinition:
			definitions = append(definitions, node)
		case *ast.RawHTML:
			if at := node.Value.Indices(); len(at) > 0 {
				r.tags(at[0].Start, at[len(at)-1].Stop)
			}
		case *ast.HTMLBlock:
			if at := node.Value.Segments(); len(at) > 0 {
				r.tags(at[0].Start, at[len(at)-1].Stop)
			}
		}
	}
	// A definition that nothing uses may be a comment, or prose such as `[P]: parallel`.
	for _, definition := range definitions {
		if referenced[definition.Destination.Value(p.source)] {
			r.definition(definition)
		}
	}
	return r.apply()
}

func (r *relinker) replace(start, stop int, text string) {
	r.splices = append(r.splices, splice{start, stop, text})
}

func (r *relinker) apply() string {
	slices.SortStableFunc(r.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.stop-b.stop) })
	var out strings.Builder
	copied := r.start
	for _, edit := range r.splices {
		out.Write(r.source[copied:max(edit.start, copied)])
		out.WriteString(edit.text)
		copied = max(edit.stop, copied)
	}
	out.Write(r.source[copied:])
	return out.String()
}

// retarget routes a destination, and rewrites it if it lives. Otherwise it
// returns where the destination stands, with its angle brackets.
func (r *relinker) retarget(node ast.Node, destination text.SingleLineValue) (start, stop int, live bool) {
	old := destination.Value(r.source)
	if old == "" {
		return 0, 0, true
	}
	start, stop = destination.Index().Start, destination.Index().Stop
	if r.source[start-1] == '<' {
		start, stop = start-1, stop+1
	}
	target, live := r.route(Link{Target: strings.Clone(old), Line: r.lineAt(node.Pos())})
	if live && target != old {
		r.replace(start, stop, strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`,
			"%5C").Replace(target))
	}
	return start, stop, live
}

// inline turns a dead [label](target) into label (`target`).
func (r *relinker) inline(node ast.Node, opener string, destination text.SingleLineValue) {
	start, stop, live := r.retarget(node, destination)
	if live {
		return
	}
	label := node.Pos() + len(opener)
	closer := bytes.LastIndex(r.source[:start], []byte("]("))
	r.replace(node.Pos(), label, "")
	// Without its bracket the label may begin a line, where "1." would open a list.
	words := string(r.source[label:closer])
	marker := len(words) - len(strings.TrimLeft(words, "0123456789"))
	if marker < len(words) && strings.ContainsRune("#>-+=.)", rune(words[marker])) && isSyntaxAt(words, marker) &&
		(marker == 0 || strings.HasPrefix(words[marker+1:]+" ", " ")) {
		r.replace(label+marker, label+marker, `\`)
	}
	if words == "" {
		r.replace(closer, closer+1, "")
	} else {
		r.replace(closer, closer+1, " ")
	}
	r.replace(start, stop, CodeSpan(destination.Value(r.source)))
}

// definition turns a dead one into a paragraph, and with it every link that used it into text.
func (r *relinker) definition(node *ast.LinkReferenceDefinition) {
	_, stop, live := r.retarget(node, node.Destination)
	if live {
		return
	}
	bracket := node.Pos() + bytes.IndexByte(r.source[node.Pos():], '[')
	r.replace(bracket, bracket, `\`)
	// A definition cannot interrupt a paragraph, so a blank line saves those that follow.
	if end := bytes.IndexByte(r.source[stop:], '\n'); end >= 0 &&
		!bytes.HasPrefix(r.source[stop+end:], []byte("\n\n")) {
		r.replace(stop+end, stop+end, "\n")
	}
}

// tags routes the links in a stretch of HTML. A tag with a dead one is shown as text.
func (r *relinker) tags(start, stop int) {
	shown := -1 // the last tag that became text
	for link := range attributes(r.source[start:stop]) {
		if !link.isLink() || link.tagAt == shown {
			continue
		}
		switch target, live := r.route(Link{Target: link.value, Line: r.lineAt(start + link.tagAt)}); {
		case !live:
			shown = link.tagAt
			r.replace(start+link.tagAt, start+link.tagAt+1, "&lt;")
		case target != link.value:
			r.replace(start+link.from, start+link.to, `"`+html.EscapeString(target)+`"`)
		}
	}
}
