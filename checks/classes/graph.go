package classes

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A node is a file that names others of its kind by their slugs.
type node struct {
	slug  string
	edges []string
	place problem.Problem // the file, and the line that lists the edges
}

// judgeGraph reports each edge that dangles and each that closes a loop. The
// key is the front matter that holds the edges, and the noun is what they name.
func judgeGraph(p *checks.Pass, nodes []node, key, noun string) {
	g := graph{Pass: p, key: key, noun: noun, nodes: make(map[string]node, len(nodes)), depths: make(map[string]int)}
	edges := 0
	for _, n := range nodes {
		g.nodes[n.slug] = n
		g.slugs = append(g.slugs, n.slug)
		edges += len(n.edges)
	}
	for _, n := range nodes {
		if len(n.edges) > 0 && g.depths[n.slug] == unvisited {
			g.visit(n)
		}
	}
	p.NoteChecked(edges, "reference")
}

type graph struct {
	*checks.Pass
	key, noun string
	nodes     map[string]node
	slugs     []string
	trail     []string       // the way to the node being visited
	depths    map[string]int // unvisited, finished, or the node's place on the trail, from 1
}

const (
	unvisited = 0
	finished  = -1
)

func (g *graph) visit(n node) {
	g.trail = append(g.trail, n.slug)
	g.depths[n.slug] = len(g.trail)
	for _, slug := range n.edges {
		problem := n.place
		next, exists := g.nodes[slug]
		switch depth := g.depths[slug]; {
		case !exists:
			problem.Message = g.key + " names " + phrase.Quote(slug) + ", and there is no such " + g.noun +
				g.Suggest(slug, g.slugs)
			problem.Fix = "correct the name, or take it out of " + g.key
			g.Report(problem)
		case depth == unvisited:
			g.visit(next)
		case depth != finished:
			problem.Message = g.key + " forms a cycle: " + n.slug + " → " + chain(g.trail[depth-1:])
			problem.Fix = "take one of them out of the " + g.key + " of the one before it"
			g.Report(problem)
		}
	}
	g.trail = g.trail[:len(g.trail)-1]
	g.depths[n.slug] = finished
}

// chain joins slugs with arrows, leaving out the middle of a long run.
func chain(slugs []string) string {
	const ends = 3
	if len(slugs) > 2*ends+1 {
		slugs = slices.Concat(slugs[:ends], []string{"…"}, slugs[len(slugs)-ends:])
	}
	return strings.Join(slugs, " → ")
}
