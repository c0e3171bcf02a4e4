package boardpage_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coldstart/coldstart/internal/boardpage"
	"github.com/coldstart/coldstart/internal/dev/browser"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/recordtest"
)

const hostile = `</script><img src=x onerror="document.title='owned'"> <!-- {{script}} {{data}} &amp; [a](b)`

func card(title, needs, status string) string {
	return fmt.Sprintf("---\nneeds: [%s]\n---\n# %s\n\nAbout %[2]s\n\n## Session 1\n\nGoal: %[2]s works.\n\n"+
		"Status: %s\n\n### Steps\n\n- [x] Build\n\n### Checks\n\n- `true`\n", needs, markdown.Escape(title), status)
}

func closed(extra string) string {
	return `{"format": 2, "outcome": "done", "session": 1, "at": "2027-01-02T10:00:00Z", "receipt": {},
		"commands": [{"run": "true", "passed": 12, "fails_without": true}], ` + extra + `}`
}

func project(t *testing.T) recordtest.Files {
	t.Helper()
	quoted, err := json.Marshal(hostile)
	recordtest.Must(t, err)
	return recordtest.Files{
		"README.md":                          "# " + markdown.Escape(hostile) + "\n",
		layout.CardFile("keys"):              card("Café keys", "", "done"),
		layout.ClosesDir("keys") + "/1.json": closed(`"proof": "proved", "changed": {"auth/keys.go": "..1"}`),
		layout.CardFile("evil"):              card(hostile, "keys", "done"),
		layout.ClosesDir("evil") + "/1.json": closed(fmt.Sprintf(`"proof": "none", "changed": {%s: "..1"},
			"exceptions": [{"kind": %[1]s, "detail": %[1]s, "reason": %[1]s}]`, quoted)),
		layout.CardFile("limits"):      card("Limits", "keys", "open"),
		layout.CardFile("constructor"): card(strings.Repeat("Long", 60), "limits, gone", "open"),
		layout.CardFile("typed"):       card("Typed", "typed", "done"),
		layout.CardFile("broken"):      "# Broken\n\n## Session 1\n\nStatus: nearly\n",
		layout.NoteFile("trap"):        fmt.Sprintf("---\nsection: evil\n---\n# Trap\n\n%s\n\n\t%[1]s\n", hostile),
		layout.DecisionFile("old"):     "---\ndate: 2026-01-01\n---\n# Old way\n",
		layout.DecisionFile("new"):     "---\ndate: 2026-02-01\nsupersedes: old\n---\n# New way\n",
	}
}

func render(t *testing.T, files recordtest.Files) []byte {
	t.Helper()
	var page bytes.Buffer
	recordtest.Must(t, boardpage.Write(t.Context(), &page, recordtest.Project(t, files)))
	return page.Bytes()
}

func TestWrite_GivesTheSameBytesInAnyFolder(t *testing.T) {
	t.Parallel()
	page := render(t, project(t))
	if !bytes.Equal(page, render(t, project(t))) {
		t.Error("two copies of one record gave different pages")
	}
	if bytes.Contains(page, []byte("<img")) || bytes.Count(page, []byte("</script>")) != 2 {
		t.Error("a user's text is in the page as HTML")
	}
}

// A visit is one page in the browser.
type visit struct {
	*testing.T
	chromium *browser.Browser
	address  string
}

var (
	desk  = browser.Screen{Width: 1280, Height: 800}
	phone = browser.Screen{Width: 360, Height: 700, Dark: true}
)

func visiting(t *testing.T, chromium *browser.Browser, files recordtest.Files) visit {
	t.Helper()
	file := filepath.Join(t.TempDir(), "board.html")
	recordtest.Must(t, os.WriteFile(file, render(t, files), 0o666))
	v := visit{t, chromium, "file://" + file}
	chromium.Complaints, chromium.Requests = nil, nil
	t.Cleanup(func() {
		recordtest.Equal(t, chromium.Complaints, nil)
		for _, request := range chromium.Requests {
			recordtest.Equal(t, request, v.address)
		}
	})
	return v
}

func (v visit) open(fragment string, screen browser.Screen) {
	v.Helper()
	recordtest.Must(v.T, v.chromium.Open(v.address+fragment, screen))
}

func (v visit) press(keys ...string) {
	v.Helper()
	recordtest.Must(v.T, v.chromium.Press(keys...))
}

func (v visit) value(expression string) string {
	v.Helper()
	value, err := v.chromium.Evaluate(expression)
	recordtest.Must(v.T, err)
	return value
}

func (v visit) want(expression, want string) {
	v.Helper()
	if got := v.value(expression); got != want {
		v.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (v visit) shows(selector string, texts ...string) {
	v.Helper()
	got := v.value(fmt.Sprintf("document.querySelector(%q).textContent", selector))
	for _, text := range texts {
		if !strings.Contains(got, text) {
			v.Errorf("%s lacks %q: %s", selector, text, got)
		}
	}
}

const (
	slugs   = `[...document.querySelectorAll("[data-slug]")].map(card => card.dataset.slug)`
	focused = `document.activeElement.dataset.slug`
	isOpen  = `document.querySelector("dialog").open`
)

func TestPage_InChromium(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	chromium, err := browser.Start(ctx)
	if errors.Is(err, browser.ErrNone) {
		t.Skip(err)
	}
	recordtest.Must(t, err)
	defer func() { recordtest.Must(t, chromium.Close()) }()

	t.Run("evidence", func(t *testing.T) {
		v := visiting(t, chromium, project(t))
		v.open("", desk)
		v.shows("section.done [data-slug=keys]", "proved", "12 tests")
		v.shows("section.done [data-slug=evil]", "without proof", "with 1 exception")
		v.shows("section.waiting [data-slug=typed]", "fault in the record")
		v.shows("section.malformed", "broken")
		v.open("#view=graph&section=keys", desk)
		v.want(`document.querySelectorAll(".edge").length`, "5")
		v.shows(".node[data-slug=evil]", "Done, without proof, with 1 exception")
		v.shows(".node[data-slug=gone]", "No such section")
		v.shows("dialog[open]", "About Café keys", "12 tests passed",
			"fails without the work", "auth/keys.go", "Limits")
		v.open("#view=memory", desk)
		v.shows("main", "New way", "superseded by new", "Trap")
	})
	t.Run("hostile text on a phone", func(t *testing.T) {
		v := visiting(t, chromium, project(t))
		for fragment, selector := range map[string]string{
			"": "main", "#view=graph": "main", "#view=review": "main", "#view=memory": "main",
			"#section=evil": "dialog", "#section=constructor&q=%3Cimg+src%3Dx%3E": "h1",
		} {
			v.open(fragment, phone)
			v.shows(selector, hostile)
			v.want(`[document.images.length, document.scripts.length, document.title]`, "0,2,"+hostile+" · board")
			v.want(`[...document.querySelectorAll("html, dialog")].some(e => e.scrollWidth > e.clientWidth)`, "false")
		}
	})
	t.Run("keyboard and links", func(t *testing.T) {
		v := visiting(t, chromium, project(t))
		v.open("", desk)
		v.press("/", "c", "a", "f", "e")
		v.want(slugs, "keys")
		v.press("Enter", "Enter")
		v.want("location.hash", "#q=cafe&section=keys")
		v.shows("dialog[open] h2", "Café keys")
		v.press("Escape")
		v.want("["+isOpen+", location.hash, "+focused+"]", "false,#q=cafe,keys")
		v.value(`new Promise(moved => { onhashchange = moved; history.back(); })`)
		v.want(isOpen, "true")

		v.open("#q=works", desk)
		v.press("/", "ArrowDown")
		v.want(focused, "limits")
		v.press("ArrowRight", "ArrowRight", "ArrowDown")
		v.want(focused, "keys")
	})
	t.Run("light and dark", func(t *testing.T) {
		v := visiting(t, chromium, nil)
		const isLight = `getComputedStyle(document.body).backgroundColor.match(/\d+/) > 128`
		v.open("", desk)
		v.shows("main", "Nothing is planned yet")
		v.want(isLight, "true")
		v.open("#view=graph&section=none", phone)
		v.shows("body", "No section needs another", "no section named none")
		v.want(isLight, "false")
	})
	t.Run("a long column", func(t *testing.T) {
		files := recordtest.Files{}
		for i := range 40 {
			files[layout.CardFile(fmt.Sprint("s", i))] = card("Work", "", "dropped")
		}
		v := visiting(t, chromium, files)
		v.open("", desk)
		v.want(slugs+".length", "12")
		v.value(`document.querySelector(".more").click()`)
		v.want(slugs+".length", "40")
	})
}
