// Package graph lays out what needs what, in layers from left to right.
//
// It follows Sugiyama: each node goes one layer past all that it needs, an edge
// keeps a lane in each layer that it crosses, and a few sweeps put nodes near their neighbours.
package graph

import (
	"cmp"
	"slices"
)

// An Edge leads from a node to one that needs it.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Via  []Spot `json:"via,omitempty"` // its lanes, between the layers of its ends
}

// A Spot is a place in a drawing.
type Spot struct {
	Layer int     `json:"layer"`
	Row   float64 `json:"row"` // of its middle; a node is one row high
}

// A Node is a name at a spot.
type Node struct {
	Name string `json:"name"`
	Spot
}

// A Drawing is a group of nodes that edges connect.
type Drawing struct {
	Layers int     `json:"layers"`
	Rows   float64 `json:"rows"`
	Nodes  []Node  `json:"nodes"` // by layer, then from the top
	Edges  []Edge  `json:"edges"`
}

const (
	laneHeight = 0.25
	mostLanes  = 12 // a longer edge goes straight, or lanes would grow with the square of the nodes
	sweeps     = 4
)

// A vertex is a node or, without a name, one lane of an edge.
type vertex struct {
	Node
	before, after []*vertex
	group         *group
	layered       bool
}

type group struct {
	layers [][]*vertex
	edges  []Edge
	lanes  [][]*vertex // of each edge
}

// Draw lays out the edges, with one drawing for each connected group, in the order
// of their first edges. An edge that closes a cycle leads backwards.
func Draw(edges []Edge) []Drawing {
	byName := make(map[string]*vertex)
	var nodes []*vertex
	named := func(name string) *vertex {
		if byName[name] == nil {
			byName[name] = &vertex{Node: Node{Name: name}}
			nodes = append(nodes, byName[name])
		}
		return byName[name]
	}
	for _, edge := range edges {
		link(named(edge.From), named(edge.To))
	}
	var groups []*group
	for _, v := range nodes {
		if v.group == nil {
			groups = append(groups, &group{})
			v.join(groups[len(groups)-1])
		}
		v.findLayer()
	}
	for _, v := range nodes {
		v.moveUpToItsUsers()
	}
	for _, v := range nodes {
		v.before, v.after = nil, nil // they are linked anew, through the lanes
		v.group.add(v)
	}
	for _, edge := range edges {
		byName[edge.From].group.route(edge, byName[edge.From], byName[edge.To])
	}
	drawings := make([]Drawing, len(groups))
	for i, g := range groups {
		g.arrange()
		drawings[i] = g.drawing()
	}
	return drawings
}

func link(from, to *vertex) { from.after, to.before = append(from.after, to), append(to.before, from) }

func (v *vertex) join(g *group) {
	if v.group != nil {
		return
	}
	v.group = g
	for _, neighbour := range slices.Concat(v.before, v.after) {
		neighbour.join(g)
	}
}

func (v *vertex) findLayer() {
	if v.layered {
		return
	}
	v.layered, v.Layer = true, -1 // which a node in a cycle with it sees meanwhile
	layer := 0
	for _, needed := range v.before {
		needed.findLayer()
		layer = max(layer, needed.Layer+1)
	}
	v.Layer = layer
}

// moveUpToItsUsers shortens the edges of a node that needs nothing.
func (v *vertex) moveUpToItsUsers() {
	if len(v.before) == 0 {
		v.Layer = slices.MinFunc(v.after, func(a, b *vertex) int { return a.Layer - b.Layer }).Layer - 1
	}
}

func (g *group) add(v *vertex) {
	for len(g.layers) <= v.Layer {
		g.layers = append(g.layers, nil)
	}
	g.layers[v.Layer] = append(g.layers[v.Layer], v)
}

func (g *group) route(edge Edge, from, to *vertex) {
	var lanes []*vertex
	if crossed := to.Layer - from.Layer - 1; crossed >= 0 && crossed <= mostLanes {
		for range crossed {
			lane := &vertex{Node: Node{Spot: Spot{Layer: from.Layer + 1}}}
			g.add(lane)
			link(from, lane)
			from, lanes = lane, append(lanes, lane)
		}
		link(from, to)
	}
	g.edges, g.lanes = append(g.edges, edge), append(g.lanes, lanes)
}

// arrange sweeps right and left, and ends with a sweep to the right.
func (g *group) arrange() {
	for sweep := range 2*sweeps + 1 {
		for i, layer := range g.layers {
			if sweep%2 == 0 {
				settle(layer, func(v *vertex) []*vertex { return v.before })
			} else {
				settle(g.layers[len(g.layers)-1-i], func(v *vertex) []*vertex { return v.after })
			}
		}
	}
}

// settle moves each vertex of a layer as near to the middle of its neighbours as the others allow.
func settle(layer []*vertex, neighbours func(*vertex) []*vertex) {
	for _, v := range layer {
		if others := neighbours(v); len(others) > 0 {
			v.Row = 0
			for _, other := range others {
				v.Row += other.Row / float64(len(others))
			}
		}
	}
	slices.SortStableFunc(layer, func(a, b *vertex) int { return cmp.Compare(a.Row, b.Row) })

	// Vertices that would overlap form a stack, which sits where they want to be on average.
	type stack struct {
		count       int
		top, height float64
	}
	var stacks []stack
	for _, v := range layer {
		s := stack{1, v.Row - v.height()/2, v.height()}
		for len(stacks) > 0 && stacks[len(stacks)-1].top+stacks[len(stacks)-1].height > s.top {
			above := stacks[len(stacks)-1]
			count := above.count + s.count
			top := (above.top*float64(above.count) + (s.top-above.height)*float64(s.count)) / float64(count)
			stacks, s = stacks[:len(stacks)-1], stack{count, top, above.height + s.height}
		}
		stacks = append(stacks, s)
	}
	for _, s := range stacks {
		for _, v := range layer[:s.count] {
			v.Row, s.top = s.top+v.height()/2, s.top+v.height()
		}
		layer = layer[s.count:]
	}
}

func (v *vertex) height() float64 {
	if v.Name == "" {
		return laneHeight
	}
	return 1
}

func (g *group) drawing() Drawing {
	all := slices.Concat(g.layers...)
	top := all[0].Row
	for _, v := range all {
		top = min(top, v.Row-v.height()/2)
	}
	d := Drawing{Layers: len(g.layers), Edges: g.edges}
	for _, v := range all {
		v.Row -= top
		if d.Rows = max(d.Rows, v.Row+v.height()/2); v.Name != "" {
			d.Nodes = append(d.Nodes, v.Node)
		}
	}
	for i, lanes := range g.lanes {
		for _, lane := range lanes {
			d.Edges[i].Via = append(d.Edges[i].Via, lane.Spot)
		}
	}
	return d
}
