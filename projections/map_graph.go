package projections

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/history"
)

// Past these a graph is no longer read. They also keep it well inside
// Mermaid's own limits of 500 edges and 50,000 characters.
const (
	mostNodes      = 40
	mostEdges      = 80
	mostLabelRunes = 40
)

// drawDependencies draws what the open sections wait for, as a Mermaid graph.
func drawDependencies(p *page, all history.Sections, open []*history.Section) {
	g := graph{sections: all, ids: make(map[string]string)}
	undrawn := 0
	for _, section := range open {
		for _, needed := range section.Waits(all.Named) {
			if !g.connect(needed, section.Slug) {
				undrawn++
			}
		}
	}
	if len(g.edges) == 0 {
		return
	}
	p.block("## Dependencies\n\nEach arrow leads from unfinished work to a section that waits for it.")
	p.fence("mermaid", "flowchart LR\n"+strings.Join(g.nodes, "")+strings.Join(g.edges, ""))
	if undrawn > 0 {
		p.block("The graph leaves out " + phrase.Count(undrawn, "dependency") + ". The table above has them all.")
	}
}

// A graph holds the lines of a Mermaid flowchart.
type graph struct {
	sections     history.Sections
	ids          map[string]string // by slug, which could itself be a keyword such as `end`
	nodes, edges []string
}

// connect adds an edge between two sections, and reports whether there was room.
func (g *graph) connect(from, to string) bool {
	nodes := len(g.nodes)
	for _, slug := range []string{from, to} {
		if g.ids[slug] == "" {
			nodes++
		}
	}
	if nodes > mostNodes || len(g.edges) == mostEdges {
		return false
	}
	g.edges = append(g.edges, fmt.Sprintf("  %s --> %s\n", g.node(from), g.node(to)))
	return true
}

func (g *graph) node(slug string) (id string) {
	if g.ids[slug] == "" {
		title := slug
		if section := g.sections.Named(slug); section != nil && len(section.Problems) == 0 {
			title = section.Title
		}
		g.ids[slug] = fmt.Sprintf("s%d", len(g.nodes)+1)
		g.nodes = append(g.nodes, fmt.Sprintf("  %s[\"%s\"]\n", g.ids[slug], mermaidText(title)))
	}
	return g.ids[slug]
}

// mermaidText spells all but plain characters as Mermaid's entity codes. Even in
// quotes, a label may hold HTML, Markdown, formulas, icons and directives.
func mermaidText(text string) string {
	var label strings.Builder
	for _, r := range clip(markdown.OneLine(text), mostLabelRunes) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,'?/-", r) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return label.String()
}
