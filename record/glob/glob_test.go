package glob_test

import (
	"testing"

	"github.com/coldstart/coldstart/record/glob"
)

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
		covers, overlap := glob.Covers(c.a, c.b), glob.Overlap(c.a, c.b)
		if covers != c.covers || overlap != c.overlap || overlap != glob.Overlap(c.b, c.a) {
			t.Errorf("%s and %s: covers %v, overlap %v", c.a, c.b, covers, overlap)
		}
	}
}

func TestCovers_BracketsAlsoMatchThemselves(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"app/[id]/*.tsx", "app/[id]/page.tsx", true},
		{"app/**/[...slug]/*.{ts,tsx}", "app/(shop)/[...slug]/page.tsx", true},
		{"app/[[...slug]]/*", "app/[[...slug]]/page.tsx", true},
		{"pages/*/[user-id].vue", "pages/a/[user-id].vue", true},
		{"app/*/[a-z]*.tsx", "app/[id]/page.tsx", true},
		{"app/[id]/*.tsx", "app/[slug]/page.tsx", false},
		{"app/[id]/*.tsx", "app/[id]/page.css", false},
	} {
		if got := glob.Covers(c.pattern, c.name); got != c.want {
			t.Errorf("%s covers %s: got %t", c.pattern, c.name, got)
		}
	}
}
