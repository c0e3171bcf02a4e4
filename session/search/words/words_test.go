package words_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coldstart/coldstart/session/search/words"
)

func TestMatch(t *testing.T) {
	for _, test := range []struct {
		query, line string
		want        words.Fit
	}{
		{"LIMIT", "A Limit.", words.Whole},
		{"limit", "unlimited, then a limit", words.Whole},
		{"port", "the report", words.None},
		{"auth", "authentication", words.Prefix},
		{"go", "the goal", words.None},
		{"go", "main.go", words.Whole},
		{"limits", "rate limiting", words.Inflected},
		{"caching", "it is cached", words.Inflected},
		{"retries", "retry", words.Inflected},
		{"running", "Run the job", words.Inflected},
		{"run", "it is running", words.Inflected},
		{"logs", "the log", words.Inflected},
		{"retry", "two retries", words.Inflected},
		{"hope", "hoping", words.Inflected},
		{"using", "we use it", words.Inflected},
		{"configuration", "configured", words.Inflected},
		{"rate-limits", "rate limiting", words.Inflected},
		{"news", "new", words.None},
		{"logs", "login", words.None},
		{"states", "the status", words.None},
		{"string", "str", words.None},

		{"cafe", "Café", words.Whole},
		{"café", "cafe\u0301", words.Whole},
		{"GROSSE", "Größe", words.Whole},
		{"istanbul", "İstanbul", words.Whole},
		{"lodz", "Łódź", words.Whole},
		{"οδοσ", "ΟΔΌΣ οδός", words.Whole},
		{"отчет", "Новый Отчёт", words.Whole},
		{"don't", "don’t", words.Whole},

		{"改善", "検索の改善について", words.Whole},
		{"検", "全文検索", words.Whole},
		{"api", "新しいＡＰＩを使う", words.Whole},
		{"ｻｰﾊﾞ", "サーバー", words.Whole},
		{"かき", "かぎ", words.None},
		{"검색", "전문검색을 개선", words.Whole},
		{"하", "한", words.None},

		{"rate-limit", "the rate limit", words.Whole},
		{"run_all", `run\_all`, words.Whole},
		{"all", "run_all", words.Whole},
		{"c++", "in C++20", words.Whole},
		{"c++", "in C", words.None},
		{".env", "read app.env", words.Whole},
		{"--force", "push --force", words.Whole},
		{`"limit?"`, "limit", words.Whole},
		{"task-1", "TASK-1.", words.Whole},
		{"task-1", "task-1.2", words.Prefix},
		{"task-1", "task-12", words.None},
	} {
		terms, folded := words.Terms(test.query), words.Fold(nil, []byte(test.line))
		if got, _ := terms[0].Match(folded); got != test.want || len(terms) != 1 {
			t.Errorf("%q in %q: fit %v of %d terms, want %v of one", test.query, test.line, got, len(terms), test.want)
		}
	}
}

func TestTerms_DropRepeatsAndBarePunctuation(t *testing.T) {
	if got := len(words.Terms("Rate -- rate ... (limit)\u3000検索")); got != 3 {
		t.Errorf("%d terms, want 3", got)
	}
}

func TestExcerpt_ShowsTheMatchInALongLine(t *testing.T) {
	line := []byte(strings.Repeat("größe ", 100) + "Needle " + strings.Repeat("語", 200))
	_, offset := words.Terms("needle")[0].Match(words.Fold(nil, line))
	want := "…größe größe größe Needle " + strings.Repeat("語", 135) + "…"
	if got := words.Excerpt(line, offset); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("café task-1", "Le CAFÉ\nTask 1.2 ﷺ")
	f.Add("\xff か", "\xe3\x81 が\\")
	f.Fuzz(func(t *testing.T, query, text string) {
		folded := words.Fold(nil, []byte(text))
		if bytes.Count(folded, []byte{'\n'}) != strings.Count(text, "\n") {
			t.Fatalf("folding %q changed its lines: %q", text, folded)
		}
		for _, term := range words.Terms(query) {
			fit, offset := term.Match(folded)
			if fit > words.None && !term.MayMatch(folded) {
				t.Fatalf("the quick test loses a match of %q in %q", query, text)
			}
			if excerpt := words.Excerpt([]byte(text), offset); utf8.ValidString(text) && !utf8.ValidString(excerpt) {
				t.Fatalf("the excerpt %q splits a character", excerpt)
			}
		}
	})
}
