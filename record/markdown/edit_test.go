package markdown_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/markdown"
)

// moveOrBury moves links to "old", buries those to "dead", and leaves the rest.
func moveOrBury(link markdown.Link) (string, bool) {
	return strings.Replace(link.Target, "old", "new (1)", 1), !strings.Contains(link.Target, "dead")
}

var relinked = map[string]string{
	`[a](old "t") ![b](<old>) [c](kept) [d]()`:  `[a](new%20%281%29 "t") ![b](new%20%281%29) [c](kept) [d]()`,
	"[*a*](dead 't') ![](<dead end>)":           "*a* (`dead` 't') (`dead end`)",
	"[![a](dead)](old)":                         "[a (`dead`)](new%20%281%29)",
	"- [1. Intro](dead)\n- [1.5 times](dead)":   "- 1\\. Intro (`dead`)\n- 1.5 times (`dead`)",
	"> [a\n> b](\n> old)":                       "> [a\n> b](\n> new%20%281%29)",
	"`[a](old)`\n\n    [a](dead)":               "`[a](old)`\n\n    [a](dead)",
	"[a] [b]\n\n[a]: dead\n[b]: old\n":          "[a] [b]\n\n\\[a]: dead\n\n[b]: new%20%281%29\n",
	"[^1]\n\n[^1]: dead\n[//]: dead (a remark)": "[^1]\n\n[^1]: dead\n[//]: dead (a remark)",
	`x <a href=old>a</a> <IMG src="dead">`:      `x <a href="new (1)">a</a> &lt;IMG src="dead">`,
	"<p>\n<img src='old'>\n</p>":                "<p>\n<img src=\"new (1)\">\n</p>",
}

func TestRelink_ChangesOnlyTheLinks(t *testing.T) {
	for source, want := range relinked {
		if got := markdown.Parse([]byte(source), 1).Relink(moveOrBury); got != want {
			t.Errorf("%q gave\n%q, want\n%q", source, got, want)
		}
	}
}

func TestSeal_ClosesWhatIsLeftOpen(t *testing.T) {
	for source, closer := range map[string]string{
		"text": "", "```\n```": "", "- ```\n  code": "", "<div>": "",
		" ~~~~go\n~~~": "\n~~~~", "<!-- a": "\n-->", "<SCRIPT>": "\n</script>", "<pre>": "\n</pre>", "<?php": "\n?>",
	} {
		if got := markdown.Seal(source); got != source+closer {
			t.Errorf("%q gave %q", source, got)
		}
	}
}

func TestAddress_ReadsBackAsItWasWritten(t *testing.T) {
	for _, address := range []markdown.Address{
		{}, {Path: "a b/c#d?.md", Query: "plain=1", Fragment: "café 100%"}, {Path: "c:d"},
	} {
		if got, relative := markdown.ParseAddress(address.String()); got != address || !relative {
			t.Errorf("%+v came back from %q as %+v", address, address, got)
		}
	}
}

func FuzzRelink(f *testing.F) {
	for source := range relinked {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if !utf8.ValidString(source) || strings.ContainsAny(source, "\r\x00") {
			t.Skip("not decoded text")
		}
		page := markdown.Parse([]byte(source), 1)
		if got := page.Relink(func(link markdown.Link) (string, bool) { return link.Target, true }); got != source {
			t.Errorf("with no link changed, %q became %q", source, got)
		}
		moved := page.Relink(func(markdown.Link) (string, bool) { return "moved", true })
		for _, link := range markdown.Parse([]byte(moved), 1).Facts().Links {
			if link.Target != "moved" && link.Target != "" {
				t.Errorf("%q became %q, which still links to %q", source, moved, link.Target)
			}
		}
		page.Relink(func(markdown.Link) (string, bool) { return "", false })
		if sealed := markdown.Seal(source) +
			"\n\n# below"; len(markdown.Parse([]byte(sealed), 1).Targets()) <= len(page.Targets()) {
			t.Errorf("%q still swallows what is below it", sealed)
		}
	})
}

func TestEscapeInline_LeavesWhatOpensNoBlockThere(t *testing.T) {
	for text, want := range map[string]string{
		"4. DNS": "4. DNS", "- a": "- a", "": "", "#": `\#`, "_a_ [b]": `\_a\_ \[b\]`,
	} {
		got := markdown.EscapeInline(text)
		if title := markdown.Parse([]byte("# "+got), 1).Facts().Title; got != want || title != text {
			t.Errorf("%q is written %q and reads as %q; want %q", text, got, title, want)
		}
	}
}
