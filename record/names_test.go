package record_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

func TestSlug_KeepsLettersAndStaysDistinct(t *testing.T) {
	for title, want := range map[string]string{
		"Rate limiting": "rate-limiting", "Fix: the user's login!": "fix-the-users-login", "../x": "x",
		"検索の改善": "検索の改善", "Новый отчёт": "новый-отчёт", "Cafe\u0301": "café", "हिन्दी खोज": "हिन्दी-खोज",
	} {
		equal(t, layout.Slug(title), want)
	}
	seen := make(map[string]string)
	for _, title := range []string{"???", "!!!", "C", "C++", "C#", "CON", "nul", "Map", "🚀", "🎉", strings.Repeat("é", 200), strings.Repeat("é", 201)} {
		slug := layout.Slug(title)
		if seen[slug] != "" || slug == "map" || layout.IsReservedName(slug) {
			t.Errorf("%q gives %q, which is reserved or is that of %q", title, slug, seen[slug])
		}
		seen[slug] = title
	}
}

func TestSlug_IsAlwaysPortable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slug := layout.Slug(rapid.String().Draw(t, "title"))
		if !layout.IsSlug(slug) || len(slug) > 80 || slug[0] == '-' || phrase.ShellWord(slug) != slug || strings.ContainsAny(slug, `. <>:"|?*`) {
			t.Fatalf("%q is not portable", slug)
		}
	})
}

func TestParseDate_ReadsSpellingsAndRefusesGuesses(t *testing.T) {
	for _, typed := range []string{
		"2026-12-14", "2026/12/14", "20261214", "14.12.2026", "12/14/2026", "14 Dec 2026", "14-DEC-26", "December 14th, 2026",
		"Monday, 14 December 2026", "2026-12-14T23:30:00-08:00", "2026-12-14 09:00", "2026年12月14日",
	} {
		if got, err := record.ParseDate(typed); got != "2026-12-14" {
			t.Errorf("%q reads as %q, %v", typed, got, err)
		}
	}
	for typed, cause := range map[string]string{"01/02/2027": "2027-02-01 or 2027-01-02", "14/12/26": "four-digit", "2026-02-30": "not a day", "soon": "not a day"} {
		if _, err := record.ParseDate(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", typed, err, cause)
		}
	}
}

func TestCoversAndOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b            string
		covers, overlap bool
	}{
		{"server/**", "server/a/größe notes.md", true, true},
		{"server", "server/a.go", true, true},
		{"server", "serverless/a.go", false, false},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true, true},
		{"app/[id]/**", "app/[id]/page.tsx", true, true},
		{"*.go", "server/a.go", false, false},
		{"**/*.go", "server/**", false, true},
		{"**/*.go", "server/*.md", false, false},
		{"server/*.go", "server", false, true},
		{"server/**", "client/**", false, false},
	} {
		if covers, overlap := glob.Covers(c.a, c.b), glob.Overlap(c.a, c.b); covers != c.covers || overlap != c.overlap || overlap != glob.Overlap(c.b, c.a) {
			t.Errorf("%s and %s: covers %v, overlap %v", c.a, c.b, covers, overlap)
		}
	}
}
