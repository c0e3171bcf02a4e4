package record_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

const typedPointer = `---
# Mine, too
section: rate-limit
Session: 2
mode:   Idle   # keep this
owner: {name: "Ops", id: 007}
next: >
  Return Retry-After
  # with the 429
blockers:
  - staging   # Fridays
  # - the certificate
reading: server\router.go
---
# Progress

mode: idle
`

func TestPointer_ReadsAsPeopleTypeAndSaveIt(t *testing.T) {
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			pointer, err := record.ParsePointer([]byte(save(typedPointer)))
			must(t, err)
			equal(t, pointer.Mode, record.Idle)
			equal(t, pointer.Handoff, record.Handoff{
				Section: "rate-limit", Session: 2, Next: "Return Retry-After # with the 429",
				Blockers: []string{"staging"}, Reading: []string{"server/router.go"},
			})
		})
	}
}

func TestPointer_SettingTheModeChangesOneWord(t *testing.T) {
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			raw := []byte(save(typedPointer))
			for _, mode := range []record.Mode{record.Build, record.Plan, record.Build} {
				pointer, err := record.ParsePointer(raw)
				must(t, err)
				change, err := pointer.Edit(record.Header{Handoff: pointer.Handoff, Mode: mode})
				must(t, err)
				raw = change.Content
			}
			equal(t, string(raw), save(strings.Replace(typedPointer, "Idle", "build", 1)))
		})
	}
}

func TestPointer_EditKeepsCommentsAndUnknownKeys(t *testing.T) {
	pointer, err := record.ParsePointer([]byte(typedPointer))
	must(t, err)
	change, err := pointer.Edit(record.Header{
		Handoff: record.Handoff{Next: "cap at $1", Blockers: []string{"db:5432 down", "no"}},
		Mode:    record.Idle, LastClose: []string{".coldstart/sections/a/closes/b.json"},
	})
	must(t, err)
	equal(t, string(change.Content), `---
# Mine, too
mode:   Idle   # keep this
owner: {name: "Ops", id: 007}
next: cap at $1
blockers: ["db:5432 down", "no"]
  # Fridays
  # - the certificate
reading: []
last-close: .coldstart/sections/a/closes/b.json
---
# Progress

mode: idle
`)
}

func TestPointer_AnyTextReadsBackAsTyped(t *testing.T) {
	tricky := rapid.SampledFrom([]string{
		"cap at $1", "db:5432 down", "[urgent] cert", "see #4", "*.go", "a---b", "no", "null", "~",
		"007", "1e3", "2027-01-02",
		"a\n---\nb", "a\n<<<<<<< x\n>>>>>>> y", "- a", "? a", "a: b", `"a"`, "'", "\x1b[2J",
		"a\u2028b", "a\u0085b", "<<", "é", "a\\",
	})
	text := rapid.Map(rapid.OneOf(tricky, rapid.String()), strings.TrimSpace).
		Filter(func(s string) bool { return s != "" })
	rapid.Check(t, func(t *rapid.T) {
		raw := []byte(rapid.SampledFrom([]string{typedPointer, record.FreshPointer, "---\n---\n"}).Draw(t, "file"))
		for range 2 {
			want := record.Handoff{
				Section: "007", Next: text.Draw(t, "next"), Blockers: rapid.SliceOfN(text, 1, 3).Draw(t, "blockers"),
			}
			pointer, _ := record.ParsePointer(raw)
			change, err := pointer.Edit(record.Header{Handoff: want, Mode: record.Build})
			if err != nil {
				t.Fatal(err)
			}
			raw = change.Content
			if pointer, err = record.ParsePointer(raw); err != nil || !reflect.DeepEqual(pointer.Handoff, want) {
				t.Fatalf("%s\nreads as %+v, %v", raw, pointer, err)
			}
		}
	})
}

func TestPointer_MalformedNamesItsLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"", 1, "no front matter"},
		{"---\nmode: idle\n", 1, "never ends"},
		{"---\nmode: busy\n---\n", 2, `"busy"`},
		{"---\nmode: idle\nMode: plan\n---\n", 3, "repeated"},
		{"---\nmode: idle\nnext: fix: this\n---\n", 3, "does not parse"},
		{"---\nmode: idle\nnext: see #4\n---\n", 3, "as a comment"},
		{"---\nnext: !urgent fix\n---\n", 2, "drops from the text"},
		{"---\nblockers:\n- db: down\n---\n", 3, "where text is expected"},
		{"---\na: &x [1]\nb: *x\n---\n", 3, "aliases"},
		{"---\nsection: ../x\n---\n", 2, "is a path"},
		{"---\nsection: a\nsession: two\n---\n", 3, "whole number"},
		{"---\nsession: 2\n---\n", 2, "no section"},
		{"---\nreading: [/etc/passwd]\n---\n", 2, "leaves the project"},
		{"---\nlast-close: ../../x.json\n---\n", 2, "close record"},
		{"---\n<<<<<<< a\nmode: idle\n=======\nmode: plan\n>>>>>>> b\n---\n", 2, "unfinished merge"},
		{"---\nnext: " + strings.Repeat("x", frontmatter.MaxBytes) + "\n---\n", 1, "64 KiB"},
		{"---\nnext: caf\xe9\n---\n", 2, "not UTF-8"},
		{"\xff\xfe-\x00-\x00-\x00", 1, "UTF-16"},
	} {
		_, err := record.ParsePointer([]byte(c.text))
		wantProblem(t, err, c.line, c.cause)
	}
}

func TestPointer_EditRefusesWhatItCannotSplice(t *testing.T) {
	pointer, err := record.ParsePointer([]byte("---\n{section: a, mode: idle, next: b}\n---\n"))
	must(t, err)
	_, err = pointer.Edit(record.Header{Handoff: pointer.Handoff, Mode: record.Build})
	wantProblem(t, err, 2, "cannot be changed alone")
}

func FuzzPointerEdit(f *testing.F) {
	f.Add([]byte(typedPointer), "see #4")
	f.Add([]byte("---\r\n  next: 'a\r\n   # b'\r\n  mode: plan\r\n---"), "x")
	f.Fuzz(func(t *testing.T, raw []byte, next string) {
		before, err := record.ParsePointer(raw)
		if err != nil {
			return
		}
		want := before.Handoff
		want.Next = strings.TrimSpace(strings.ToValidUTF8(next, "\uFFFD"))
		change, err := before.Edit(record.Header{Handoff: want, Mode: before.Mode, LastClose: before.LastClose})
		if err != nil {
			return
		}
		after, err := record.ParsePointer(change.Content)
		must(t, err)
		equal(t, after.Handoff, want)
		equal(t, after.Mode, before.Mode)
		body := func(raw []byte) []byte { return frontmatter.Split(&problem.Source{}, textfile.Normalize(raw)).Body }
		if !bytes.Equal(body(raw), body(change.Content)) {
			t.Errorf("the user's text changed:\n%q", change.Content)
		}
	})
}
