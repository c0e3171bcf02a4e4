// Package card reads, writes and edits plan cards: a section's sessions and their terms.
package card

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A Card is a section's plan.
type Card struct {
	problem.Source
	Slug      string
	Title     string
	Needs     []string // slugs of the sections that come first
	NeedsLine int
	Sessions  []*Session
	Checksum  uint64 // of its text
}

var checksumSeed = maphash.MakeSeed()

// New returns an empty card, which is to be read from text. Its Checksum means nothing to another process.
func New(source problem.Source, slug string, text []byte) *Card {
	return &Card{Source: source, Slug: slug, Checksum: maphash.Bytes(checksumSeed, text)}
}

// A Status is how far a session is.
type Status string

// The statuses.
const (
	StatusOpen    Status = "open"
	StatusDone    Status = "done"
	StatusDropped Status = "dropped"
)

// A Session is one block of a card. Its texts are flattened as markdown.Spans.Text does.
type Session struct {
	Number  int
	Name    string
	Heading string // as rendered, from which its anchor is made
	Goal    string
	OneJob  string // why a goal with "and" is one job all the same
	Status  Status
	Read    []PathItem
	Steps   []Step
	Changes []PathItem
	Checks  []Check

	NoProof      string // why no check can fail without the work
	ChangesTests string // why earlier tests must change
	Retired      string // why the checks of a done session need no longer hold

	Line, GoalLine, StatusLine int // 0 where there is none
	statusAfter                int // the line below which a new Status line goes
	unclear                    problem.List
}

// A PathItem is an entry of a Read or Changes list, cleaned by CleanPath.
type PathItem struct {
	Path string
	Line int
}

// A Step is a checkbox.
type Step struct {
	Text string
	Done bool
	Line int
}

// A CheckKind says what close does with a check.
type CheckKind string

// The kinds of check.
const (
	CommandCheck   CheckKind = "command"   // run
	ManualCheck    CheckKind = "manual"    // confirmed
	AmbiguousCheck CheckKind = "ambiguous" // neither: it must be rewritten
)

// A Check is one proof that a session is done. A command's Text is its command line.
type Check struct {
	Kind CheckKind `json:"kind"`
	Text string    `json:"text"`
	Line int       `json:"-"`

	// Meant is for an ambiguous check: the commands that it can only mean, each on a line.
	Meant string `json:"-"`
}

// Read reads one section's card. A missing file gives fs.ErrNotExist; a malformed one, Problems.
func Read(r *store.Root, slug string) (*Card, error) {
	raw, err := r.Read(layout.CardFile(slug))
	if err != nil {
		return nil, err
	}
	return Parse(slug, raw)
}

// Parse reads the bytes of a PLAN.md. A malformed one gives Problems.
func Parse(slug string, raw []byte) (*Card, error) {
	name := layout.CardFile(slug)
	text, err := textfile.Decode(name, raw)
	if err != nil {
		return nil, err
	}
	card := New(problem.Source{Path: name}, slug, text)
	document := frontmatter.SplitAuthored(&card.Source, text)
	card.ReadFrom(document, document.Page())
	return card, card.Problems.Err()
}

// Session returns the block with that number, or for 0 the first open one. It may be nil.
func (c *Card) Session(number int) *Session {
	for _, session := range c.Sessions {
		if session.Number == number || number == 0 && session.Status == StatusOpen {
			return session
		}
	}
	return nil
}

// Finished reports whether the card has sessions and all are done or dropped.
func (c *Card) Finished() bool {
	return len(c.Problems) == 0 && len(c.Sessions) > 0 && c.Session(0) == nil
}

// Lacks names what keeps the card a stub, and is empty when it is not one.
func (c *Card) Lacks() []string {
	if len(c.Sessions) == 0 {
		return []string{"a session"}
	}
	if first := c.Session(0); first != nil {
		return first.Lacks()
	}
	return nil
}

// Lacks names what the session needs before it can be built.
func (s *Session) Lacks() []string {
	var lacks []string
	if s.Goal == "" {
		lacks = append(lacks, "a goal")
	}
	if len(s.Steps) == 0 {
		lacks = append(lacks, "a step")
	}
	if len(s.Checks) == 0 {
		lacks = append(lacks, "a check")
	}
	return lacks
}

// Ticked counts the steps that are done.
func (s *Session) Ticked() int {
	ticked := 0
	for _, step := range s.Steps {
		if step.Done {
			ticked++
		}
	}
	return ticked
}

// FirstOpenStep returns the text of the first step that is not done, if there is one.
func (s *Session) FirstOpenStep() (text string, ok bool) {
	if i := slices.IndexFunc(s.Steps, func(step Step) bool { return !step.Done }); i >= 0 {
		return s.Steps[i].Text, true
	}
	return "", false
}

// ChangesOnlyProject reports whether the session has Changes, and all of them lie outside the record.
func (s *Session) ChangesOnlyProject() bool {
	inRecord := func(item PathItem) bool { return layout.InRecord(item.Path) }
	return len(s.Changes) > 0 && !slices.ContainsFunc(s.Changes, inRecord)
}

// TwoJobs applies the "and" test: a goal with that word outside code is probably
// two sessions, unless the block says why it is one.
func (s *Session) TwoJobs() bool {
	if s.OneJob != "" || !strings.Contains(strings.ToLower(s.Goal), "and") {
		return false
	}
	var prose strings.Builder
	for _, span := range markdown.Inline(markdown.Escape(s.Goal)) {
		if span.Kind == markdown.Code {
			span.Text = " "
		}
		prose.WriteString(span.Text)
	}
	// A hyphen joins, so drag-and-drop is one word.
	words := strings.FieldsFunc(prose.String(), func(r rune) bool { return !phrase.IsWordRune(r) && r != '-' })
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, "and") })
}

// Paths returns the paths of a Read or Changes list.
func Paths(items []PathItem) []string {
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path)
	}
	return paths
}

// SetStatus returns the change that gives one session of a card a status, and
// leaves every other line of raw, the card's present bytes, as it is.
func SetStatus(slug string, raw []byte, number int, status Status) (store.Change, error) {
	card, err := Parse(slug, raw)
	if err != nil {
		return store.Change{}, err
	}
	session := card.Session(number)
	if session == nil {
		return store.Change{}, problem.Refuse(card.Path, 0, fmt.Sprintf("there is no session %d", number),
			"restore its block")
	}
	editor := textfile.NewEditor(raw)
	switch {
	case session.Status == status:
	case session.StatusLine != 0:
		editor.Set(session.StatusLine, withStatus(editor.Line(session.StatusLine), session.Status, status))
	case strings.TrimSpace(editor.Line(session.statusAfter+1)) == "":
		editor.InsertAfter(session.statusAfter, "", "Status: "+string(status))
	default:
		editor.InsertAfter(session.statusAfter, "", "Status: "+string(status), "")
	}
	edited := editor.Bytes()
	if after, err := Parse(slug, edited); err != nil || after.Session(session.Number) == nil ||
		after.Session(session.Number).Status != status {
		return store.Change{}, problem.Refuse(card.Path, max(session.StatusLine, session.Line),
			"the session's status cannot be changed in place",
			"write `Status: open` as a paragraph of its own below the goal")
	}
	return store.Change{Path: card.Path, Content: edited}, nil
}

// withStatus swaps the word on a Status line, inside whatever emphasis it has.
func withStatus(line string, old, status Status) string {
	for i := strings.IndexByte(line, ':') + 1; i+len(old) <= len(line); i++ {
		if strings.EqualFold(line[i:i+len(old)], string(old)) {
			return line[:i] + string(status) + line[i+len(old):]
		}
	}
	return strings.TrimRight(line, " \t") + " " + string(status)
}
