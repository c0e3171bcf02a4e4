package record

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A Mode is what a session declared that it is doing.
type Mode string

// The modes.
const (
	Idle  Mode = "idle"
	Plan  Mode = "plan"
	Build Mode = "build"
)

// A Handoff is where work stands, and what the next session needs to go on.
type Handoff struct {
	Section  string   `json:"section,omitempty"` // empty: no active section
	Session  int      `json:"session,omitempty"` // 0: the card's first open session
	Next     string   `json:"next,omitempty"`
	Blockers []string `json:"blockers,omitempty"`
	Reading  []string `json:"reading,omitempty"` // empty: the session's Read list
}

// A Pointer is the front matter of PROGRESS.md.
type Pointer struct {
	problem.Source
	Handoff
	Mode      Mode
	LastClose string // the path of a close record, or empty

	fields frontmatter.Fields
	raw    []byte
}

// pointerKeys are the keys that Coldstart keeps, in the order in which it writes them.
var pointerKeys = []string{"section", "session", "mode", "next", "blockers", "reading", "last-close"}

// FreshPointer is the PROGRESS.md of a record with no work yet.
const FreshPointer = "---\nmode: idle\nblockers: []\nreading: []\n---\n# Progress\n\nColdstart keeps the header above. The text from here on is yours.\n"

// ReadPointer reads the pointer. A missing file gives fs.ErrNotExist; a malformed one, Problems.
func ReadPointer(r *store.Root) (*Pointer, error) {
	raw, err := r.Read(layout.PointerFile)
	if err != nil {
		return nil, err
	}
	return ParsePointer(raw)
}

// ParsePointer reads the bytes of a PROGRESS.md. A malformed one gives Problems.
func ParsePointer(raw []byte) (*Pointer, error) {
	text, err := textfile.Decode(layout.PointerFile, raw)
	if err != nil {
		return nil, err
	}
	pointer := &Pointer{Source: problem.Source{Path: layout.PointerFile}, raw: raw}
	pointer.parse(splitPointer(&pointer.Source, text))
	return pointer, pointer.Problems.Err()
}

// splitPointer minds a conflict only in the header: the text below is the
// user's, and trouble there must not cost the handoff.
func splitPointer(source *problem.Source, text []byte) frontmatter.Document {
	document := frontmatter.Split(source, text)
	if line := textfile.ConflictLine(text); line > 0 && (line < document.HeaderEnd || document.HeaderEnd == 0) {
		source.Problems = problem.List{frontmatter.ConflictProblem(layout.PointerFile, line)}
	}
	return document
}

func (p *Pointer) parse(document frontmatter.Document) {
	if !document.RequireHeader("start the file with three lines: `---`, `mode: idle`, `---`") {
		return
	}
	p.fields = document.Fields
	p.Mode = frontmatter.Choice(p.fields, "mode", Idle, Plan, Build)
	p.Section = p.fields.Slug("section", p.fields.Text("section"))
	p.Session = p.fields.Number("session")
	p.Next = p.fields.Text("next")
	p.Blockers = p.fields.List("blockers")
	for _, name := range p.fields.List("reading") {
		if !glob.IsURL(name) {
			name = glob.Clean(name)
		}
		if glob.Escapes(name) {
			p.fields.Reject("reading", "reading names "+phrase.Quote(name)+", which leaves the project", "use a path relative to the root")
		}
		p.Reading = append(p.Reading, name)
	}
	if text := p.fields.Text("last-close"); text != "" {
		p.LastClose = glob.Clean(text)
		if role, _ := layout.RoleOf(p.LastClose); role != layout.CloseRole {
			p.fields.Reject("last-close", "last-close is not the path of a close record", "delete the line")
		}
	}
	if p.Session != 0 && !p.fields.Has("section") {
		p.fields.Reject("session", "there is a session but no section", "add `section:`, or delete the session line")
	}
}

// Line returns the line of one of the pointer's keys.
func (p *Pointer) Line(key string) int { return p.fields.Line(key) }

// SameFile reports whether two pointers were read from the same bytes.
func (p *Pointer) SameFile(other *Pointer) bool { return bytes.Equal(p.raw, other.raw) }

// Edit returns the change that gives the pointer's file these values. Only
// fields that differ are touched: comments, unknown keys and the user's text stay.
func (p *Pointer) Edit(handoff Handoff, mode Mode, lastClose string) (store.Change, error) {
	session := ""
	if handoff.Session != 0 {
		session = strconv.Itoa(handoff.Session)
	}
	edits := []struct {
		key, value string
		same       bool
	}{
		{"section", frontmatter.YAMLText(handoff.Section), handoff.Section == p.Section},
		{"session", session, handoff.Session == p.Session},
		{"mode", string(mode), mode == p.Mode},
		{"next", frontmatter.YAMLText(strings.TrimSpace(handoff.Next)), handoff.Next == p.Next},
		{"blockers", frontmatter.YAMLList(handoff.Blockers), slices.Equal(handoff.Blockers, p.Blockers)},
		{"reading", frontmatter.YAMLList(handoff.Reading), slices.Equal(handoff.Reading, p.Reading)},
		{"last-close", frontmatter.YAMLText(lastClose), lastClose == p.LastClose},
	}
	raw := p.raw
	for _, edit := range edits {
		if edit.same {
			continue
		}
		var err error
		if raw, err = frontmatter.SetField(raw, edit.key, edit.value, readPointerHeader, pointerKeys[slices.Index(pointerKeys, edit.key)+1:]...); err != nil {
			return store.Change{}, err
		}
	}
	_, err := ParsePointer(raw)
	return store.Change{Path: layout.PointerFile, Content: raw}, err
}

func readPointerHeader(text []byte) (frontmatter.Fields, int, error) {
	source := &problem.Source{Path: layout.PointerFile}
	document := splitPointer(source, text)
	return document.Fields, document.HeaderEnd, source.Problems.Err()
}
