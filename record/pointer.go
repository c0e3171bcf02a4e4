package record

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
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
	Source
	Handoff
	Mode      Mode
	LastClose string // the path of a close record, or empty

	fields Fields
	raw    []byte
}

// pointerKeys are the keys that Coldstart keeps, in the order in which it writes them.
var pointerKeys = []string{"section", "session", "mode", "next", "blockers", "reading", "last-close"}

// FreshPointer is the PROGRESS.md of a record with no work yet.
const FreshPointer = "---\nmode: idle\nblockers: []\nreading: []\n---\n# Progress\n\nColdstart keeps the header above. The text from here on is yours.\n"

// Pointer reads the pointer. A missing file gives fs.ErrNotExist; a malformed one, Problems.
func (r *Root) Pointer() (*Pointer, error) {
	raw, err := r.Read(PointerFile)
	if err != nil {
		return nil, err
	}
	return ParsePointer(raw)
}

// ParsePointer reads the bytes of a PROGRESS.md. A malformed one gives Problems.
func ParsePointer(raw []byte) (*Pointer, error) {
	text, err := Decode(PointerFile, raw)
	if err != nil {
		return nil, err
	}
	pointer := &Pointer{Source: Source{Path: PointerFile}, raw: raw}
	pointer.parse(splitPointer(&pointer.Source, text))
	return pointer, pointer.Problems.Err()
}

// splitPointer minds a conflict only in the header: the text below is the
// user's, and trouble there must not cost the handoff.
func splitPointer(source *Source, text []byte) Document {
	document := SplitDocument(source, text)
	if line := ConflictLine(text); line > 0 && (line < document.HeaderEnd || document.HeaderEnd == 0) {
		source.Problems = Problems{ConflictProblem(PointerFile, line)}
	}
	return document
}

func (p *Pointer) parse(document Document) {
	if !document.requireHeader("start the file with three lines: `---`, `mode: idle`, `---`") {
		return
	}
	p.fields = document.Fields
	p.Mode = choice(p.fields, "mode", Idle, Plan, Build)
	p.Section = p.fields.slug("section", p.fields.Text("section"))
	p.Session = p.fields.number("session")
	p.Next = p.fields.Text("next")
	p.Blockers = p.fields.List("blockers")
	for _, name := range p.fields.List("reading") {
		if !IsURL(name) {
			name = CleanPath(name)
		}
		if Escapes(name) {
			p.fields.complain("reading", "reading names "+Quote(name)+", which leaves the project", "use a path relative to the root")
		}
		p.Reading = append(p.Reading, name)
	}
	if text := p.fields.Text("last-close"); text != "" {
		p.LastClose = CleanPath(text)
		if role, _ := roleOf(p.LastClose); role != closeRole {
			p.fields.complain("last-close", "last-close is not the path of a close record", "delete the line")
		}
	}
	if p.Session != 0 && !p.fields.Has("section") {
		p.fields.complain("session", "there is a session but no section", "add `section:`, or delete the session line")
	}
}

// slug checks that a field's value can only name a file or folder in its own place.
func (f Fields) slug(key, value string) string {
	if value != "" && !IsSlug(value) {
		f.complain(key, key+" is "+Quote(value)+", which is a path", "give the name alone, without folders")
		return ""
	}
	return value
}

// Line returns the line of one of the pointer's keys.
func (p *Pointer) Line(key string) int { return p.fields.Line(key) }

// SameFile reports whether two pointers were read from the same bytes.
func (p *Pointer) SameFile(other *Pointer) bool { return bytes.Equal(p.raw, other.raw) }

// Edit returns the change that gives the pointer's file these values. Only
// fields that differ are touched: comments, unknown keys and the user's text stay.
func (p *Pointer) Edit(handoff Handoff, mode Mode, lastClose string) (Change, error) {
	session := ""
	if handoff.Session != 0 {
		session = strconv.Itoa(handoff.Session)
	}
	edits := []struct {
		key, value string
		same       bool
	}{
		{"section", yamlText(handoff.Section), handoff.Section == p.Section},
		{"session", session, handoff.Session == p.Session},
		{"mode", string(mode), mode == p.Mode},
		{"next", yamlText(strings.TrimSpace(handoff.Next)), handoff.Next == p.Next},
		{"blockers", yamlList(handoff.Blockers), slices.Equal(handoff.Blockers, p.Blockers)},
		{"reading", yamlList(handoff.Reading), slices.Equal(handoff.Reading, p.Reading)},
		{"last-close", yamlText(lastClose), lastClose == p.LastClose},
	}
	raw := p.raw
	for _, edit := range edits {
		if edit.same {
			continue
		}
		var err error
		if raw, err = setField(raw, edit.key, edit.value, readPointerHeader, pointerKeys[slices.Index(pointerKeys, edit.key)+1:]...); err != nil {
			return Change{}, err
		}
	}
	_, err := ParsePointer(raw)
	return Change{Path: PointerFile, Content: raw}, err
}

func readPointerHeader(text []byte) (Fields, int, error) {
	source := &Source{Path: PointerFile}
	document := splitPointer(source, text)
	return document.Fields, document.HeaderEnd, source.Problems.Err()
}
