package projections_test

import (
	"flag"
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
)

// sample returns the authored files of testdata/maps.txtar, and the maps that it expects.
func sample(t *testing.T) (authored, maps hermetic.Files) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/maps.txtar")
	if err != nil {
		t.Fatal(err)
	}
	authored, maps = hermetic.Files{}, hermetic.Files{}
	for _, file := range archive.Files {
		if layout.IsMap(file.Name) {
			maps[file.Name] = string(file.Data)
		} else {
			authored[file.Name] = string(file.Data)
		}
	}
	return authored, maps
}

func TestMaps_ShowEveryKindOfFile(t *testing.T) {
	authored, want := sample(t)
	if diff := cmp.Diff(want, mapsOf(t, authored)); diff != "" {
		t.Errorf("maps (-want +got):\n%s", diff)
	}
}

func TestMaps_IgnoreWhatChangesWithinASession(t *testing.T) {
	authored, want := sample(t)
	ticked, windows := hermetic.Files{}, hermetic.Files{}
	for name, text := range authored {
		ticked[name] = strings.ReplaceAll(text, "- [ ]", "- [x]")
		windows[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	for name, layer := range map[string]hermetic.Files{
		"ticks":              ticked,
		"a Windows checkout": windows,
		"a moved pointer":    {layout.PointerFile: "---\nsection: bucket\nmode: build\nblockers: [db down]\n---\n"},
		"a broken pointer":   {layout.PointerFile: ""},
		"a pause": {
			layout.ClosesDir("bucket") + "/9.json": `{"format": 1, "outcome": "paused", "session": 2}`,
		},
		"a private note": {layout.SectionsDir + "/bucket/mine.md": "# Mine\n"},
	} {
		if diff := cmp.Diff(want, mapsOf(t, authored, layer)); diff != "" {
			t.Errorf("%s changed a map:\n%s", name, diff)
		}
	}
}

func TestMaps_LinkOnlyToWhatExists(t *testing.T) {
	authored, maps := sample(t)
	tree := loadTree(t, asFiles(projections.Mount(nil)), authored, maps)
	for name, text := range maps {
		for _, link := range frontmatter.FactsOf([]byte(text)).Links {
			target, fragment, _ := strings.Cut(link.Target, "#")
			file := tree.File(path.Join(path.Dir(name), strings.ReplaceAll(target, "%20", " ")))
			if file == nil || fragment != "" && !slices.Contains(file.Anchors, fragment) {
				t.Errorf("%s:%d: dead link %s", name, link.Line, link.Target)
			}
		}
	}
}

func TestMaps_OrderDecisionsOfOneDayBySlug(t *testing.T) {
	files := hermetic.Files{}
	var want []string
	for i := range 12 {
		want = append(want, fmt.Sprintf("d%02d.md", i))
		files[layout.DecisionsDir+"/"+want[i]] = fmt.Sprintf("---\ndate: 2027-01-02\n---\n# Title %d\n", 12-i)
	}
	var got []string
	for _, link := range frontmatter.FactsOf([]byte(mapsOf(t, files)[layout.DecisionsMap])).Links {
		got = append(got, link.Target)
	}
	if !slices.Equal(got, want) {
		t.Errorf("order %v, want %v", got, want)
	}
}

func TestMaps_BoundTheGraph(t *testing.T) {
	for name, test := range map[string]struct {
		needs        func(slugs []string) []string
		nodes, edges int
		leftOut      string
	}{
		"a chain": {func(slugs []string) []string { return slugs[max(len(slugs)-1, 0):] }, 40, 39, "20 dependencies"},
		"a web":   {func(slugs []string) []string { return slugs }, 14, 80, "1,690 dependencies"},
	} {
		files := hermetic.Files{}
		var slugs []string
		for i := range 60 {
			slug := fmt.Sprintf("s%02d", i)
			files[layout.CardFile(slug)] = readyCard(slug, test.needs(slugs)...)
			slugs = append(slugs, slug)
		}
		page := mapsOf(t, files)[layout.SectionsMap]
		nodes, edges := strings.Count(page, `["`), strings.Count(page, " --> ")
		if nodes != test.nodes || edges != test.edges || !strings.Contains(page, "leaves out "+test.leftOut) {
			t.Errorf("%s: %d nodes and %d edges, want %d and %d, with %s left out", name, nodes, edges, test.nodes,
				test.edges, test.leftOut)
		}
	}
}

func TestMaps_KeepTitlesAsText(t *testing.T) {
	tree := loadTree(t, hermetic.Files{layout.CardFile("a"): readyCard("A", "b"), layout.CardFile("b"): readyCard("B")})
	pieces := []string{
		"|", "`", "[", "]", "(x)", "\"", "<b>", "-->", "%%", "#35;", "&amp;", "*", "\\", "$", " ", "検",
		"!", "end",
	}
	node := regexp.MustCompile(`(?m)^  s2\["((?:[^"<>&%$#;*\\` + "`" + `\[\]]|#\d+;)*)"\]$`)
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // a number always parses
	}
	rapid.Check(t, func(t *rapid.T) {
		title := "A" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 7).Draw(t, "pieces"), "") + "z"
		tree.Card("a").Title = title
		page := asFiles(projections.Maps(tree))[layout.SectionsMap]

		label := node.FindStringSubmatch(page)
		if label == nil || html.UnescapeString(strings.ReplaceAll(label[1], "#", "&#")) != title {
			t.Fatalf("the graph does not hold %q as text:\n%s", title, page)
		}
		_, row, _ := strings.Cut(page, "--- |\n| ")
		first, _, _ := strings.Cut(row, " | [1: Do it]")
		spans := markdown.Inline(strings.ReplaceAll(first, `\|`, "|")) // as a table does, before all else
		if strings.Count(first, "|") != strings.Count(first, `\|`) || spans.Text() != title ||
			spans[0].Link != "a/PLAN.md" {
			t.Fatalf("the cell %q reads as %q, want a link titled %q", first, spans.Text(), title)
		}
	})
}

func BenchmarkMaps(b *testing.B) {
	tree := loadTree(b, hermetic.Files{
		layout.CardFile("a"):     readyCard("Limit the rate of requests", "s000000"),
		layout.DecisionFile("a"): "---\ndate: 2027-01-02\npaths: [server/**]\n---\n# Keep the limits per tenant\n",
	})
	for i := range 50_000 {
		card, decision := *tree.Cards[0], *tree.Decisions[0]
		card.Slug, decision.Slug = fmt.Sprintf("s%06d", i), fmt.Sprintf("d%06d", i)
		tree.Cards, tree.Decisions = append(tree.Cards, &card), append(tree.Decisions, &decision)
	}
	for b.Loop() {
		projections.Maps(tree)
	}
}
