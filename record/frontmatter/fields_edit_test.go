package frontmatter_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/recordtest"
)

func readHeader(text []byte) (frontmatter.Fields, int, error) {
	var source problem.Source
	document := frontmatter.Split(&source, text)
	return document.Fields, document.HeaderEnd, source.Problems.Err()
}

func TestSetField_GivesALongListALineAnItem(t *testing.T) {
	long := strings.Repeat("x", 70)
	items, below := []string{long, `say "no"`, "007"}, "\n  - "+long+"\n  - say \"no\"\n  - \"007\"\n"
	for before, want := range map[string]string{
		"---\nb: c\n---\n":                   "---\nb: c\na:" + below + "---\n",
		"---\na: [d] # why\nb: c\n---\n":     "---\na: # why" + below + "b: c\n---\n",
		"---\na:\n  - d\n  - e\nb: c\n---\n": "---\na:" + below + "b: c\n---\n",
	} {
		got, err := frontmatter.SetField([]byte(before), "a", frontmatter.YAMLList(items), readHeader)
		recordtest.Must(t, err)
		recordtest.Equal(t, string(got), want)
	}
}
