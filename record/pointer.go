package record

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A Mode is what a checkout declared that it is doing.
type Mode string

// The modes.
const (
	Idle  Mode = "idle"
	Plan  Mode = "plan"
	Build Mode = "build"
)

// A Handoff is what someone left for the next session.
type Handoff struct {
	Section  string   `json:"section,omitempty"`
	Session  int      `json:"session,omitempty"` // 0: the card's first open session
	Next     string   `json:"next,omitempty"`
	Blockers []string `json:"blockers,omitempty"`
	Reading  []string `json:"reading,omitempty"` // empty: the session's Read list
}

// HasWords reports whether the handoff says more than where the work is.
func (h Handoff) HasWords() bool { return h.Next != "" || len(h.Blockers)+len(h.Reading) > 0 }

// SameWords reports whether two handoffs say the same, wherever each is.
func (h Handoff) SameWords(other Handoff) bool {
	return h.Next == other.Next && slices.Equal(h.Blockers, other.Blockers) && slices.Equal(h.Reading, other.Reading)
}

// A Header is one checkout's place in the records: the front matter of PROGRESS.md.
type Header struct {
	Handoff
	Mode Mode `json:"mode"`

	// The rest says when and where Coldstart wrote the header. Format 1 has only LastClose.
	LastClose  []string `json:"last_close"`  // the paths of the session's newest records
	WrittenFor string   `json:"written_for"` // SECTION/NUMBER/KEY of the session
	Branch     string   `json:"branch"`
	Checkout   string   `json:"checkout"` // an id
}

// MarkFor notes that the header is written for its section and session, which has this key.
func (h *Header) MarkFor(key card.Key) { h.WrittenFor = h.place() + string(key) }

func (h Header) place() string { return h.Section + "/" + strconv.Itoa(h.Session) + "/" }

// TypedOver reports whether a person pointed the header at its session, so that it has seen none of its records.
func (h Header) TypedOver() bool {
	if h.Checkout == "" {
		return len(h.LastClose) == 0
	}
	return !strings.HasPrefix(h.WrittenFor, h.place())
}

// SessionIn returns the session that the header is at, even if it has been renumbered since. It may be nil.
func (h Header) SessionIn(plan *card.Card) *card.Session {
	if key, found := strings.CutPrefix(h.WrittenFor, h.place()); found && key != "" {
		return plan.Find(card.Key(key), h.Session)
	}
	return plan.Session(h.Session)
}

// A Pointer is PROGRESS.md.
type Pointer struct {
	problem.Source
	Header

	fields frontmatter.Fields
	raw    []byte
}

// pointerKeys are the keys that Coldstart keeps, in the order in which it writes them.
var pointerKeys = []string{
	"section", "session", "mode", "next", "blockers", "reading", "last-close", "written-for", "branch", "checkout",
}

// FreshPointer is the PROGRESS.md of a checkout that has none yet, and FreshHeader is its front matter.
const (
	FreshHeader  = "---\nmode: idle\nblockers: []\nreading: []\n---\n"
	FreshPointer = FreshHeader + "\n# Progress\n\n" + freshText + "\n"
	freshText    = "The header above is this checkout's place in the work. " +
		"To tell the team something, run `coldstart note`."
)

// ReadPointer reads the pointer; an absent one reads as fresh. A malformed one gives problems.
func ReadPointer(root *store.Root) (*Pointer, error) {
	raw, err := root.Read(layout.PointerFile)
	if errors.Is(err, fs.ErrNotExist) {
		return absentPointer(), nil
	} else if err != nil {
		return nil, err
	}
	return ParsePointer(raw)
}

func absentPointer() *Pointer {
	return &Pointer{
		Source: problem.Source{Path: layout.PointerFile}, Header: Header{Mode: Idle}, raw: []byte(FreshPointer),
	}
}

// ParsePointer reads the bytes of a PROGRESS.md. A malformed one gives problems.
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
	p.Section, p.Session = sectionIn(document), p.fields.Number("session")
	p.Next, p.Blockers = p.fields.Text("next"), p.fields.List("blockers")
	p.WrittenFor = p.fields.Text("written-for")
	p.Branch, p.Checkout = p.fields.Text("branch"), p.fields.Text("checkout")
	for _, name := range p.fields.List("reading") {
		if !glob.IsURL(name) {
			name = glob.Clean(name)
		}
		if glob.Escapes(name) {
			p.fields.Reject("reading", "reading names "+phrase.Quote(name)+", which leaves the project",
				"use a path relative to the root")
		}
		p.Reading = append(p.Reading, name)
	}
	for _, name := range p.fields.List("last-close") {
		name = glob.Clean(name)
		if role, _ := layout.RoleOf(name); role != layout.CloseRole {
			p.fields.Reject("last-close", "last-close is not the path of a close record", "delete the line")
		}
		p.LastClose = append(p.LastClose, name)
	}
	if p.Session != 0 && !p.fields.Has("section") {
		p.fields.Reject("session", "there is a session but no section", "add `section:`, or delete the session line")
	}
}

// Line returns the line of one of the pointer's keys.
func (p *Pointer) Line(key string) int { return p.fields.Line(key) }

// Edit returns the change that gives the pointer's file another header. Only
// fields that differ are touched: comments, unknown keys and the user's text stay.
func (p *Pointer) Edit(header Header) (store.Change, error) {
	raw, was, now := p.raw, p.values(), header.values()
	for i, key := range pointerKeys {
		if now[i] == was[i] {
			continue
		}
		var err error
		if raw, err = frontmatter.SetField(raw, key, now[i], readPointerHeader, pointerKeys[i+1:]...); err != nil {
			return store.Change{}, err
		}
	}
	_, err := ParsePointer(raw)
	return store.Change{Path: layout.PointerFile, Content: raw}, err
}

// values returns the YAML for each of pointerKeys.
func (h Header) values() []string {
	session, lastClose := "", frontmatter.YAMLText(strings.Join(h.LastClose, ""))
	if h.Session != 0 {
		session = strconv.Itoa(h.Session)
	}
	if len(h.LastClose) > 1 {
		lastClose = frontmatter.YAMLList(h.LastClose)
	}
	return []string{
		frontmatter.YAMLText(h.Section), session, string(h.Mode), frontmatter.YAMLText(strings.TrimSpace(h.Next)),
		frontmatter.YAMLList(h.Blockers), frontmatter.YAMLList(h.Reading), lastClose,
		frontmatter.YAMLText(h.WrittenFor), frontmatter.YAMLText(h.Branch), frontmatter.YAMLText(h.Checkout),
	}
}

func readPointerHeader(text []byte) (frontmatter.Fields, int, error) {
	source := &problem.Source{Path: layout.PointerFile}
	document := splitPointer(source, text)
	return document.Fields, document.HeaderEnd, source.Problems.Err()
}

// CheckoutFile is the private file that holds a checkout's id.
const CheckoutFile = "checkout"

// WrittenIn reports whether this checkout wrote the header. A committed one may be a teammate's.
func (h Header) WrittenIn(root *store.Root) bool {
	if h.Checkout == "" {
		return false
	}
	id, _ := root.ReadPrivate(CheckoutFile) // without one, it has written nothing
	return h.Checkout == string(id)
}

// IsFor reports whether the header was written on a branch. A detached HEAD, as during a rebase, is on every branch.
func (h Header) IsFor(branch string) bool {
	return h.Branch == "" || branch == "" || h.Branch == branch
}

// AppliesTo reports whether the header is a checkout's place on its present
// branch. One that names no checkout, from format 1 or typed by hand, is anyone's.
func (h Header) AppliesTo(root *store.Root) bool {
	return h.Checkout == "" || h.WrittenIn(root) && h.IsFor(root.Branch())
}

// Text returns what the user wrote below the header, or nothing if it is still Coldstart's own.
func (p *Pointer) Text() string {
	text := string(frontmatter.Split(&problem.Source{}, textfile.Normalize(p.raw)).Body)
	for _, shipped := range []string{freshText, "Coldstart keeps the header above. The text from here on is yours."} {
		text = strings.Replace(text, shipped, "", 1)
	}
	if strings.TrimSpace(text) == "# Progress" {
		return ""
	}
	return strings.Replace(text, "\n\n\n\n", "\n\n", 1)
}

// WithoutText returns a pointer's file with a fresh one's text below its header.
func WithoutText(file store.Change) store.Change {
	text := textfile.Normalize(file.Content)
	header := text[:len(text)-len(frontmatter.Split(&problem.Source{}, text).Body)]
	file.Content = slices.Concat(header, []byte(strings.TrimPrefix(FreshPointer, FreshHeader)))
	return file
}
