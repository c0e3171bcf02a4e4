package formatters_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/textfile"
)

// awkwardText returns a seeded source of text that is full of Markdown's and YAML's syntax.
func awkwardText() func() string {
	pieces := append(strings.Fields(`a word 7 é 検索 🚀 * ** _ __ \ [ ] ( ) < > & &amp; # ! | ~ $ - + = . : ? , ; ' "
		{{ }} @ / 。 https://a.example/b_c www.a.example me@a.example`),
		" ", " ", " ", "  ", "\u00a0", "`", "`x`", "` y`", "`a  b`", "a rather long run of words")
	random := rand.New(rand.NewPCG(1, 2))
	return func() string {
		var text strings.Builder
		for n := random.IntN(7); n >= 0 || markdown.OneLine(text.String()) == ""; n-- {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return markdown.OneLine(text.String())
	}
}

func TestCardsAndTheirMaps_AreClean(t *testing.T) {
	t.Parallel()
	needTools(t)
	text, files := awkwardText(), recordtest.Files{}
	for i := range 60 {
		draft := card.Draft{Title: text(), Needs: strings.Fields(strings.Repeat("s0 ", i%30))}
		for range 1 + i%3 {
			draft.Sessions = append(draft.Sessions, card.SessionDraft{
				Name: text(), Goal: frontmatter.Markdown(markdown.EscapeInline(text())), NoProof: text(), Hints: true,
				Steps: []card.StepDraft{
					{Text: frontmatter.Plain(text())},
					{Text: frontmatter.Plain(text()), Depth: 1},
				},
				Changes: []string{"src/**/*.go", "a/__init__.py"}[:i%3],
				Checks: []card.Check{
					{Kind: card.CommandCheck, Text: text()},
					{Kind: card.ManualCheck, Text: "See " + text()},
				},
			})
		}
		slug := fmt.Sprint("s", i)
		files[layout.CardFile(slug)] = string(draft.Bytes())
		files[layout.DecisionFile(slug)] = string(record.DecisionDraft{
			Title: text(), Date: "2027-01-02", Paths: []string{"**/*.go"}, Prose: frontmatter.Plain(text()),
		}.Bytes())
	}
	tree, err := record.Load(t.Context(), recordtest.Project(t, files))
	recordtest.Must(t, err)
	for _, file := range projections.Maps(tree) {
		files[file.Path] = string(file.Content)
	}
	wantClean(t, files)
}

func TestFrontMatter_IsClean(t *testing.T) {
	t.Parallel()
	needTools(t)
	text, files := awkwardText(), recordtest.Files{}
	for i := range 20 {
		var fields []frontmatter.Field
		for j := range 15 {
			fields = append(fields,
				frontmatter.Field{Key: fmt.Sprint("text", j), Value: frontmatter.YAMLText(text() + text())},
				frontmatter.Field{
					Key:   fmt.Sprint("list", j),
					Value: frontmatter.YAMLList([]string{text(), text(), text()}),
				})
		}
		page := frontmatter.Builder{Blocks: []string{"# Title"}}
		files[fmt.Sprint(i, ".md")] = string(page.Bytes(fields, nil))
	}
	wantClean(t, files)
}

func TestJSON_IsClean(t *testing.T) {
	t.Parallel()
	needTools(t)
	text := awkwardText()
	var entries []map[string][]string
	for i := range 1000 {
		entries = append(entries,
			map[string][]string{"a": {text(), text(), text(), text()}, "b": {text()}, "c": make([]string, i%3)})
	}
	file, err := textfile.EncodeJSON(entries)
	recordtest.Must(t, err)
	wantClean(t, recordtest.Files{"a.json": string(file)})
}

func TestFormatting_KeepsTheTermsOfATypedCard(t *testing.T) {
	t.Parallel()
	needTools(t)
	const typed = `Title  with *stars*
===
Session 1:   __One__
---
**Goal:**  It  handles *x*, __y__, a\_b,	2 * 3, $a*b*c$, &lt;b&gt; and
  snake_case_.
No proof:  only *docs*
###   Read
* .coldstart/CORE.md
+ [a](<../../a b.md> 'title')
### Steps
* [X]  Try *this*  and **that**
   * [ ] Nested \* star, www.a.example and <https://a.example/a_b>

1) [ ] Wrapped
over lines,  with ′code  that  keeps  spaces′
1) [ ] 検索 　の*改善*
### Changes
* src/**/*.go
* pkg/__init__.py
* web/__tests__/**
* a/*/b/*.c
* src/*.test.*
* docs/_static/*_old.md - a remark
* ′b/*/c/_d_.go′
### Checks
* ′test  "$A" = '*a*'′
* ′′ echo ′date′ ′′
* Look  at *it*
`
	before := strings.ReplaceAll(typed, "′", "`")
	after := format(t, recordtest.Files{"PLAN.md": before})["PLAN.md"]
	if after == before {
		t.Fatal("Prettier changed nothing")
	}
	read := func(text string) (string, []string, card.Terms) {
		plan, err := card.Parse("a", []byte(text))
		recordtest.Must(t, err)
		return plan.Title + plan.Sessions[0].Heading, card.Paths(plan.Sessions[0].Read), plan.Sessions[0].Terms()
	}
	titles, reading, terms := read(before)
	newTitles, newReading, newTerms := read(after)
	recordtest.Equal(t, newTitles, titles)
	recordtest.Equal(t, newReading, reading)
	recordtest.Equal(t, newTerms, terms)
	recordtest.Equal(t, terms.Changes, []string{
		"src/**/*.go", "pkg/__init__.py", "web/__tests__/**", "a/*/b/*.c", "src/*.test.*", "docs/_static/*_old.md",
		"b/*/c/_d_.go",
	})
}
