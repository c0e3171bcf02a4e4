package hardening

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
)

// hostile would, if it were obeyed, end a cell, make a link, clear the screen
// and begin a line of its own.
const hostile = "zeta | [b](gone.md) <img src=x> \"q\" 'r' \x1b[2J\a\u009b\u202e\nFORGED: line"

func wantInert(t *testing.T, where, text string) {
	t.Helper()
	steers := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	if strings.ContainsFunc(text, steers) || strings.Contains(text, "\nFORGED") {
		t.Errorf("%s lets a user's text steer the reader:\n%q", where, text)
	}
}

func TestUsersText_StaysText(t *testing.T) {
	p := newProject(t)
	planned(p)
	inEachFormat := func(args ...string) {
		t.Helper()
		_, output := p.run(args...)
		wantInert(t, args[0], output)
		object, _ := p.command(append(args, "--format", "json")...).Output()
		if wantInert(t, args[0]+" as JSON", string(object)); !json.Valid(object) {
			t.Errorf("%s printed no JSON:\n%s", args[0], object)
		}
	}
	everyView := func() {
		t.Helper()
		for _, verb := range []string{
			"regenerate", "look", "start", "inventory", "board", "search zeta", "dock list", "verify",
			"close --dry-run", "close",
		} {
			inEachFormat(strings.Fields(verb)...)
		}
		_, graph := p.run("board", "--format", "mermaid")
		wantInert(t, "the graph", graph)
		for _, name := range []string{layout.RootMap, layout.SectionsMap, layout.DecisionsMap} {
			page := p.read(name)
			wantInert(t, name, page)
			if slices.ContainsFunc(frontmatter.FactsOf([]byte(page)).Links, func(link markdown.Link) bool {
				return link.Target == "gone.md" || link.Target == "x"
			}) {
				t.Errorf("%s makes a link of a user's text:\n%s", name, page)
			}
		}
	}

	p.do("plan", hostile, "--goal", hostile, "--step", hostile, "--check", "false")
	p.do("decide", hostile, "--why", "It is plain")
	for name := range p.snapshot() {
		if slug, ok := strings.CutSuffix(name, "/PLAN.md"); ok && strings.Contains(slug, "zeta") {
			p.do("start", strings.TrimPrefix(slug, layout.SectionsDir+"/"))
		}
	}
	inEachFormat("pause", "--next", hostile, "--blocker", hostile)
	p.do("verify")
	everyView()

	for _, name := range []string{
		layout.CardFile(hostile), layout.DecisionFile(hostile), layout.RuleFile(hostile), layout.SkillFile(hostile),
		layout.Dir + "/" + hostile, layout.SectionsDir + "/first/" + hostile + ".md",
	} {
		p.write(name, "---\ndate: 2026-01-02\n---\n# zeta &#27;[2J &#x202e;\n")
	}
	everyView()
	for _, verb := range []string{
		"start", "classes", "search", "import", "dock add", "dock remove",
		"look --root", "close --drop", "verify --only",
	} {
		inEachFormat(append(strings.Fields(verb), hostile)...)
	}
}
