package markdown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record/markdown"
)

func facts(text string) markdown.Facts { return markdown.Parse([]byte(text), 1).Facts() }

func TestFacts_AnchorsAreGitHubs(t *testing.T) {
	got := facts("# The `run_all` flag\n## Café\n## Notes\n## Notes\n## Notes 1\n" +
		"### _Very_ [good](x.md) ![logo](l.png)!\n" +
		"A & B <b>c</b>\n---\n> ## 検索 の改善 İ\n\n<a name=\"Old-Name\"></a>\n").Anchors
	want := []string{
		"the-run_all-flag", "café", "notes", "notes-1", "notes-1-1", "very-good-", "a--b-c", "検索-の改善-i\u0307",
		"old-name",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFacts_LinksAreThoseThatRender(t *testing.T) {
	got := markdown.Parse([]byte(strings.Join([]string{
		"See [a](a.md#x) and", "![b](<b c.png>), [c][ref], note[^1].", "", "`[no](code.md)` \\[no](escaped.md)", "",
		"```", "[no](fenced.md)", "```", "", "<!-- <a href=\"comment.md\"> -->", "", "<p>",
		"<img src=\"d&amp;.png\"></p>", "",
		"| [e](e\\_.md) |", "|---|", "", "- item", "  - [f](f.md) <a href='g.md'>g</a>", "", "[ref]: c.md",
		"[unused]: unused.md", "[^1]: word",
	}, "\n")), 11).Facts().Links
	want := []markdown.Link{
		{"a.md#x", 11}, {"b c.png", 12}, {"c.md", 12}, {"d&.png", 23}, {"e_.md", 25}, {"f.md", 29}, {"g.md", 29},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFacts_MathHoldsNoLink(t *testing.T) {
	for text, links := range map[string]int{
		"It is $f[i](x)$ here.":               0,
		"($f[i](x)$), and $$ g[j](y) $$":      0,
		"$$\nf[i](x) \\\\\n= g[j](y)\n$$":     0,
		"> $$\n> f[i](x)\n> $$\n> and [a](b)": 1,
		`$\$ f[i](x)$`:                        0,
		"$a$ [a](b) $c$":                      1,
		"costs $5, see [a](b) or $6":          1,
		"costs 5$, see [a](b) or 6$":          1,
		"$HOME/[a](b)/$USER":                  1,
		"$5 for [a](b), or `x$`":              1,
		"[$x$](b)":                            1,
		"$a\n[a](b)$":                         1,
		"$$ never closed [a](b)\n\n[a](b) $$": 2,
		`\$f[i](x)$`:                          1,
	} {
		if got := facts(text).Links; len(got) != links {
			t.Errorf("%q: got %v, want %d links", text, got, links)
		}
	}
	if got, want := markdown.Inline("Plot $a*b*c[i](x)$").Text(), "Plot $a*b*c[i](x)$"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFacts_DeepNestingIsReportedNotFollowed(t *testing.T) {
	for _, marker := range []string{">", "- ", "> 1. "} {
		if line := facts("fine\n\n" + strings.Repeat(marker, 100_000) + "x\n").TooDeep; line != 3 {
			t.Errorf("%q: too deep on line %d, want 3", marker, line)
		}
		if line := facts(strings.Repeat(marker, 50) + "x\n").TooDeep; line != 0 {
			t.Errorf("%q: 50 levels were refused", marker)
		}
	}
}

func oneSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func checkEscapeReadsBack(t interface{ Fatalf(string, ...any) }, text string) {
	want := oneSpaced(markdown.OneLine(text))
	if want == "" {
		return
	}
	for _, context := range []string{"%s", "# %s", "- %s"} {
		source := fmt.Sprintf(context, markdown.Escape(text))
		page := markdown.Parse([]byte(source), 1)
		blocks := slices.Collect(page.Blocks())
		if len(blocks) != 1 || oneSpaced(blocks[0].Spans().Text()) != want || len(page.Facts().Links) != 0 {
			t.Fatalf("%q does not read back as %q", source, want)
		}
	}
}

func TestEscape_ReadsBackAsTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkEscapeReadsBack(t,
			rapid.StringOf(rapid.RuneFrom([]rune("ab1 \n\\`*_[]()<>&#;!|~$-+=.:é\x1b"))).Draw(t, "text"))
	})
}

func TestEscape_SpellsAddressesAsMarkdownlintAsks(t *testing.T) {
	for text, want := range map[string]string{
		"See (https://a.example/b_c?d&e).": "See (<https://a.example/b_c?d&e>).",
		"www.a.example  or me@a.example":   `www\.a.example or me\@a.example`,
		"lib@1.2, `https://a  b`":          "lib@1.2, `https://a  b`",
	} {
		if got := markdown.Escape(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		checkEscapeReadsBack(t, text)
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("1. `a` [b](c) <d> &amp; *e* #")
	f.Fuzz(func(t *testing.T, text string) { checkEscapeReadsBack(t, text) })
}

func ExampleEscape() {
	fmt.Println(markdown.Escape("Fix `a[0]` in [urgent] snake_case *files*"))
	// Output: Fix `a[0]` in \[urgent\] snake_case \*files\*
}
