package search_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/search"
)

func searchIn(t *testing.T, files hermetic.Files) func(search.Query) search.Matches {
	t.Helper()
	tree, err := hermetic.New(files)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	root, err := store.Open(tree.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return func(query search.Query) search.Matches {
		matches, err := search.Run(t.Context(), root, query)
		if err != nil {
			t.Fatal(err)
		}
		return matches
	}
}

// Search stops parsing once no other page could be listed. That must never show.
func TestSearch_ALimitOnlyCutsTheList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	files := hermetic.Files{}
	for i := range 40 {
		slug := fmt.Sprint("s", i)
		page := func() string {
			return "# " + pick("Cache", "Caching layer", "Other") + "\n\n" +
				strings.Repeat(pick("a cache\n", "see a/b.go\n", "## Cache\n"), random.IntN(3))
		}
		files[layout.CardFile(slug)] = page() + "\n## Session 1\n\nStatus: " + pick("open", "dropped") +
			"\n\n### Changes\n\n- `" + pick("a/b.go", "a/**", "c") + "`\n"
		files[layout.SectionsDir+"/"+slug+"/spec.md"] = page()
		files[layout.DecisionFile(slug)] = "---\ndate: 2026-01-01\n" +
			pick("", "status: rejected\n", "paths: [a/b.go]\n", fmt.Sprintf("supersedes: s%d\n", i+1)) +
			"---\n" + page()
	}
	searchXX := searchIn(t, files)
	for _, query := range []search.Query{{Words: "cache"}, {Path: "a/b.go"}, {Words: "cache", Path: "a/b.go"}} {
		query.Limit = len(files)
		all := searchXX(query)
		if all.Total != len(all.Hits) || all.Total < 30 {
			t.Fatalf("%+v lists %d of %d", query, len(all.Hits), all.Total)
		}
		for _, query.Limit = range []int{1, 2, 7, 30} {
			want := all
			want.Hits = all.Hits[:query.Limit]
			if diff := cmp.Diff(want, searchXX(query), cmpopts.IgnoreUnexported(search.Hit{})); diff != "" {
				t.Errorf("%+v (-want +got):\n%s", query, diff)
			}
		}
	}
}

func TestSearch_WeighsTitlesAndWholeIDs(t *testing.T) {
	searchXX := searchIn(t, hermetic.Files{
		layout.CardFile("a"): "---\nimported-id: tidy-archive\n---\n# Tidy\n",
		layout.CardFile("b"): "```sh\n# archive\n## archive\n```\n# Code\n",
		layout.CardFile("c"): "Archive\n=======\n",
		layout.CardFile("d"): "---\nimported-from: changes/archive/d\n---\n# Tidy archive\n",
		layout.CardFile("e"): "---\nimported-from: changes/archive/e\n---\n# Unrelated\n",
		layout.CardFile("f"): "# Plain\n\n## The archive\n",
	})
	for words, want := range map[string][]string{
		"archive":      {"c:1 ", "d:4 ", "f:3 The archive", "b:2 archive", "a:2 imported-id: tidy-archive"},
		"tidy-archive": {"a:2 imported-id: tidy-archive", "d:4 "},
	} {
		var got []string
		for _, hit := range searchXX(search.Query{Words: words, Limit: 9}).Hits {
			got = append(got, fmt.Sprintf("%s:%d %s", hit.Slug, hit.Line, hit.Text))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", words, diff)
		}
	}
}
