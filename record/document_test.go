package record_test

import (
	"testing"

	"github.com/coldstart/coldstart/record/layout"
)

func TestLoad_RefusesADoubledOpeningFence(t *testing.T) {
	tree := load(t, files{layout.PointerFile: "---\n---\nsection: a\nnext: b\n---\n"})
	wantProblem(t, tree.Pointer.Problems, 2, "two `---` lines")
	tree = load(t, files{layout.PointerFile: "---\n---\n# Progress\n\n---\n"})
	must(t, tree.Pointer.Problems.Err())
}

func TestLoad_TakesAKindWithCombiningMarks(t *testing.T) {
	must(t, load(t, files{layout.RegistryFile: "**\tre\u0301sume\u0301\tA note\n"}).Registry.Problems.Err())
}
