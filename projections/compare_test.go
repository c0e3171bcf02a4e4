package projections_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func compare(t *testing.T, present string, wanted []byte) projections.Comparison {
	t.Helper()
	comparison, err := projections.Compare(loadTree(t, hermetic.Files{"f": present}),
		projections.File{Path: "f", Content: wanted})
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func TestCompare_States(t *testing.T) {
	for name, test := range map[string]struct {
		present string
		wanted  []byte
		want    projections.State
	}{
		"equal":               {"a\n", []byte("a\n"), projections.Same},
		"a Windows checkout":  {"\uFEFFa\r\nb\r\n", []byte("a\nb\n"), projections.Same},
		"a Windows generator": {"a\n", []byte("a\r\n"), projections.Same},
		"rightly absent":      {hermetic.Gone, nil, projections.Same},
		"absent":              {hermetic.Gone, []byte("a\n"), projections.Missing},
		"absent, not empty":   {hermetic.Gone, []byte{}, projections.Missing},
		"edited":              {"b\n", []byte("a\n"), projections.Differs},
		"binary with a CR":    {"\x00\r", []byte("\x00\n"), projections.Differs},
		"left behind":         {"", nil, projections.Orphaned},
	} {
		if got := compare(t, test.present, test.wanted).State; got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

func TestStale_RefusesAMapThatLinksToAnAuthoredFile(t *testing.T) {
	tree := loadTree(t, hermetic.Files{"README.md": "mine\n"})
	if err := os.Symlink("../README.md", tree.Root.Abs(layout.RootMap)); err != nil {
		t.Skip(err)
	}
	stale, err := projections.Stale(tree, projections.Maps(tree))
	if problems := problem.From(err); stale != nil || len(problems) != 1 || problems[0].Path != layout.RootMap {
		t.Errorf("stale %v, error %v", stale, err)
	}
}

func TestOrphans_AreOnlyPagesOfOurs(t *testing.T) {
	ours := mapsOf(t)[layout.DecisionsMap]
	files := hermetic.Files{
		".coldstart/old/MAP.md":          strings.ReplaceAll(ours, "\n", "\r\n"),
		".coldstart/sections/a/MAP.md":   "# My own map\n\n" + ours,
		".coldstart/sections/a/notes.md": ours,
		"docs/MAP.md":                    ours,
		"docs/reference/retired.md":      ours,
		"docs/reference/verbs.md":        ours,
		"docs/reference/mine.md":         "# Mine\n",
		layout.DecisionsMap:              ours,
	}
	for shape, want := range map[record.Shape][]projections.File{
		record.Mount:   {{Path: ".coldstart/old/MAP.md"}},
		record.Harness: {{Path: ".coldstart/old/MAP.md"}, {Path: "docs/reference/retired.md"}},
	} {
		got, err := projections.Orphans(loadTree(t, files,
			hermetic.Files{layout.ConfigFile: "format: 1\nshape: " + string(shape)}))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: error %v, orphans (-want +got):\n%s", shape, err, diff)
		}
	}
}

func numberedLines(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d\n", i+1)
	}
	return lines
}

func TestDiff(t *testing.T) {
	const header = "--- f (on disk)\n+++ f (regenerated)\n"
	long := numberedLines(10_000)
	edited := slices.Clone(long)
	edited[4999] = "mine\n"
	farApart := slices.Insert(slices.Clone(long), 9000, "second\n")
	farApart = slices.Insert(farApart, 2, "first\n")
	for name, test := range map[string]struct {
		present, wanted string
		line            int
		diff            string
	}{
		"deep in a file": {
			strings.Join(edited, ""), strings.Join(long, ""), 5000,
			header + "@@ -4998,5 +4998,5 @@\n line 4998\n line 4999\n-mine\n+line 5000\n line 5001\n line 5002",
		},
		"edits far apart": {
			strings.Join(farApart, ""), strings.Join(long, ""), 3,
			header + "@@ -1,5 +1,4 @@\n line 1\n line 2\n-first\n line 3\n line 4\n… the rest of the diff is left out",
		},
		"late in a long line": {
			strings.Repeat("é", 300) + "a\n", strings.Repeat("é", 300) + "b\n", 1,
			header + "@@ -1,1 +1,1 @@\n-…" + strings.Repeat("é", 40) + "a\n+…" + strings.Repeat("é", 40) + "b",
		},
		"a lost last line": {"a\n", "a\nb\n", 1, header + "@@ -1,1 +1,2 @@\n a\n+b"},
		"an empty file":    {"", "a\n", 0, header + "@@ -0,0 +1,1 @@\n+a"},
		"no last line end": {"a", "a\n", 1, header + "@@ -1,1 +1,1 @@\n-a\n\\ No newline at end of file\n+a"},
		"not text":         {"\xff\xfea\x00", "a", 0, "not text: 4 bytes on disk, 1 byte regenerated"},
		"no difference":    {"a\r\n", "a\n", 0, ""},
	} {
		if line, diff := compare(t, test.present, []byte(test.wanted)).Diff(); line != test.line || diff != test.diff {
			t.Errorf("%s: line %d, want %d; got\n%s\nwant\n%s", name, line, test.line, diff, test.diff)
		}
	}
}

func TestDiff_IsCapped(t *testing.T) {
	wanted := numberedLines(10_000)
	present := slices.Clone(wanted)
	for i := 0; i < len(present); i += 2 {
		present[i] = strings.Repeat("é", 500) + "\n"
	}
	_, diff := compare(t, strings.Join(present, ""), []byte(strings.Join(wanted, ""))).Diff()
	if lines := strings.Count(diff, "\n"); lines > 40 || len(diff) > 8<<10 || !strings.HasSuffix(diff, "left out") {
		t.Errorf("%d lines and %d bytes:\n%s", lines, len(diff), diff)
	}
}
