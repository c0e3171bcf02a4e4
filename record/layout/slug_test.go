package layout_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/recordtest"
)

func TestSlug_KeepsLettersAndStaysDistinct(t *testing.T) {
	for title, want := range map[string]string{
		"Rate limiting": "rate-limiting", "Fix: the user's login!": "fix-the-users-login", "../x": "x",
		"検索の改善": "検索の改善", "Новый отчёт": "новый-отчёт", "Cafe\u0301": "café", "हिन्दी खोज": "हिन्दी-खोज",
	} {
		recordtest.Equal(t, layout.Slug(title), want)
	}
	seen := make(map[string]string)
	for _, title := range []string{
		"???", "!!!", "C", "C++", "C#", "CON", "nul", "Map", "🚀", "🎉",
		strings.Repeat("é", 200), strings.Repeat("é", 201),
	} {
		slug := layout.Slug(title)
		if seen[slug] != "" || slug == "map" || layout.NameFault(slug) != "" {
			t.Errorf("%q gives %q, which is reserved or is that of %q", title, slug, seen[slug])
		}
		seen[slug] = title
	}
}

func TestSlug_IsAlwaysPortable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slug := layout.Slug(rapid.String().Draw(t, "title"))
		if !layout.IsSlug(slug) || len(slug) > 80 || slug[0] == '-' || phrase.ShellWord(slug) != slug ||
			strings.ContainsAny(slug, `. <>:"|?*`) {
			t.Fatalf("%q is not portable", slug)
		}
	})
}
