package graph_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/internal/boardpage/graph"
)

func TestDraw_PlacesEveryNodeOnceAndApart(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		acyclic := rapid.Bool().Draw(t, "acyclic")
		var edges []graph.Edge
		names := make(map[string]bool)
		for _, ends := range rapid.SliceOf(rapid.SliceOfN(rapid.IntRange(0, 30), 2, 2)).Draw(t, "edges") {
			if edge := (graph.Edge{From: fmt.Sprint(ends[0]), To: fmt.Sprint(ends[1])}); !acyclic || ends[0] < ends[1] {
				edges, names[edge.From], names[edge.To] = append(edges, edge), true, true
			}
		}
		nodes, drawn := 0, 0
		for _, drawing := range graph.Draw(edges) {
			nodes, drawn = nodes+len(drawing.Nodes), drawn+len(drawing.Edges)
			checkDrawing(t, drawing, acyclic)
		}
		if nodes != len(names) || drawn != len(edges) {
			t.Fatalf("drew %d of %d nodes and %d of %d edges", nodes, len(names), drawn, len(edges))
		}
	})
}

func checkDrawing(t *rapid.T, drawing graph.Drawing, acyclic bool) {
	const rounding = 1e-6
	spots := make(map[string]graph.Spot)
	keepsClear := func(spot graph.Spot, gap float64) {
		for name, other := range spots {
			if other.Layer == spot.Layer && math.Abs(other.Row-spot.Row) < gap-rounding {
				t.Fatalf("%v runs into %s at %v", spot, name, other)
			}
		}
	}
	for _, node := range drawing.Nodes {
		if node.Layer < 0 || node.Layer >= drawing.Layers ||
			node.Row < 0.5-rounding || node.Row > drawing.Rows-0.5+rounding {
			t.Fatalf("%v is outside the drawing", node)
		}
		keepsClear(node.Spot, 1)
		spots[node.Name] = node.Spot
	}
	for _, edge := range drawing.Edges {
		if acyclic && spots[edge.From].Layer >= spots[edge.To].Layer {
			t.Fatalf("%v does not lead to the right", edge)
		}
		for _, lane := range edge.Via {
			keepsClear(lane, 0.5)
		}
	}
}

func TestDraw_UncrossesEdges(t *testing.T) {
	t.Parallel()
	rows := make(map[string]float64)
	edges := []graph.Edge{{From: "a", To: "m"}, {From: "b", To: "m"}, {From: "b", To: "y"}, {From: "a", To: "x"}}
	for _, node := range graph.Draw(edges)[0].Nodes {
		rows[node.Name] = node.Row
	}
	if rows["a"] > rows["b"] || rows["x"] > rows["m"] || rows["m"] > rows["y"] {
		t.Errorf("edges cross: %v", rows)
	}
}
