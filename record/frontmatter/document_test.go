package frontmatter_test

import (
	"testing"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/recordtest"
)

func TestSplit_RefusesADoubledOpeningFence(t *testing.T) {
	var doubled, empty problem.Source
	frontmatter.Split(&doubled, []byte("---\n---\nsection: a\nnext: b\n---\n"))
	recordtest.WantProblem(t, doubled.Problems, 2, "two `---` lines")
	frontmatter.Split(&empty, []byte("---\n---\n# Progress\n\n---\n"))
	recordtest.Must(t, empty.Problems.Err())
}
