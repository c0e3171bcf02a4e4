package markdown

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
	"pgregory.net/rapid"
)

func TestParse_FindsWhatGoldmarkFindsInOnePass(t *testing.T) {
	onePass := parser.New(parser.WithInlineParsers(util.Prioritized[parser.InlineParser](mathParser{}, 600)))
	anyPiece := rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", " ", "  ", "    ", "\t", "word", "- ", "1. ", "> ", "# ", "---", "===", "-", "```", "`",
		"*", "_", "**", "\\", "[a](b)", "[c]", "[c]: d", "[", "![", "]", ":", "(e)", "<a id=f>", "<div>", "<!--", "-->",
		"<?", "?>", "<x:y>", "$", "$$", "&amp;", "`g`", "``", "[ ] ", "[x]", "!", "(", ")", "\"",
	})
	// Most of these make a plain block, which is read without a tree.
	plainPiece := rapid.SampledFrom([]string{
		"\n", "\n\n", " ", "  ", "word", "é", strings.Repeat("long ", 50), "# ", "- ", "- [ ] ", "[x] ", "> ", "`",
		"`a*b`",
		"`[c](d)`", "[e](f)", "[g](h \"i\")", "[j](\nk)", "]", ")", "!", "*", "[", "\\", "<a href=l>",
		"\nword", "\n|", "\n~~~", "\n___", "\n===", "\n  word", "[m]: n", "[m]",
		" *o*", " **p q:**", " _r_", "__s__", "t_u", "_", "**", ".", ":", "[v_w *x*](y)", "[ z ](<a b>)", "[](c)",
		"&lt;",
	})
	pieces := rapid.OneOf(rapid.SliceOfN(anyPiece, 0, 40), rapid.SliceOfN(plainPiece, 0, 20))
	type reading struct {
		Spans    []Spans
		Sources  []string
		Lines    []int
		Facts    Facts
		Code     []Snippet
		Relinked string
	}
	read := func(page *Page) reading {
		r := reading{Facts: page.Facts(), Code: page.Code()}
		r.Relinked = page.Relink(func(Link) (string, bool) { return "z", true })
		for block := range page.Blocks() {
			r.Sources, r.Lines = append(r.Sources, block.Source()), append(r.Lines, block.Line, block.LastLine())
			r.Spans = append(r.Spans, joined(block.Spans()))
		}
		return r
	}
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(strings.Join(pieces.Draw(t, "pieces"), ""))
		whole := newPage(text, 1)
		whole.root = onePass.Parse(whole.source)
		if diff := cmp.Diff(read(whole), read(Parse(text, 1))); diff != "" {
			t.Fatalf("%q: %s", text, diff)
		}
	})
}

// joined makes one span of each run of words, since it does not matter where they are cut.
func joined(spans Spans) Spans {
	var all Spans
	for _, span := range spans {
		if last := len(all) - 1; last >= 0 && span.Kind == Words && all[last].Kind == Words &&
			all[last].Link == span.Link && all[last].Line == span.Line {
			all[last].Text += span.Text
		} else {
			all = append(all, span)
		}
	}
	return all
}
