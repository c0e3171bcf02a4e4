package show

import (
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/problem"
)

// A Report is what happened in the sections that were asked for. What needs a person's eye comes first.
type Report struct {
	Since string `json:"since,omitempty"` // as it was typed
	Base  string `json:"base,omitempty"`  // the commit at which HEAD parted from that

	Exceptions []Exception       `json:"exceptions"`
	Unproved   []Unproved        `json:"unproved"`
	Faults     []problem.Problem `json:"faults"` // malformed files, and claims that no record bears out

	Sections  []Section `json:"sections"`
	Decisions []Memo    `json:"decisions"` // that belong to none of those sections
	Notes     []Memo    `json:"notes"`     // likewise

	Omitted            int `json:"omitted"`              // sessions that were left out to keep the report short
	OmittedWithCaveats int `json:"omitted_with_caveats"` // those of them that are done with exceptions or without proof
}

// A Place is one close of one session.
type Place struct {
	Section string `json:"section"`
	Session int    `json:"session"`
	Record  string `json:"record"`
	Earlier bool   `json:"earlier"` // the session was reopened or removed after this close
}

// An Exception is a record's exception, and where it was made.
type Exception struct {
	Place
	record.Exception
}

// An Unproved close says done, with no check that was shown to fail without the work.
type Unproved struct {
	Place
	Proof  record.Proof `json:"proof"`
	Detail string       `json:"detail"`
}

// A Section is a card, and what happened in it.
type Section struct {
	Slug    string `json:"slug"`
	Title   string `json:"title"`
	Path    string `json:"path"`
	State   string `json:"state"`             // its column on the board, or done, imported, dropped or malformed
	Caveats string `json:"caveats,omitempty"` // of its done sessions
	About   string `json:"about,omitempty"`   // the start of the card's own text, in the form of Memo.Text

	// Of an unfinished section, as on the board.
	Session int `json:"session,omitempty"`
	Ticked  int `json:"ticked,omitempty"`
	Steps   int `json:"steps,omitempty"`

	Needs   []string `json:"needs,omitempty"`
	Waits   []string `json:"waits,omitempty"`    // those of them that are unfinished
	TakenBy []string `json:"taken_by,omitempty"` // branches, and "another worktree"

	Sessions  []Session `json:"sessions"`
	Decisions []Memo    `json:"decisions,omitempty"`
	Notes     []Memo    `json:"notes,omitempty"`
}

// A Verdict is where a session stands.
type Verdict string

// The verdicts.
const (
	Done       = Verdict(record.Done)
	Dropped    = Verdict(record.Dropped)
	Imported   = Verdict(record.Imported)
	Paused     = Verdict(record.Paused)
	Open       = Verdict(card.StatusOpen)
	Blocked    = Verdict("blocked")
	Unrecorded = Verdict("unrecorded") // the card says done, and no record does
	Removed    = Verdict("removed")    // it has records, and is not on the card
)

// A Session is one block of a card, and its records.
type Session struct {
	Number  int     `json:"number"`
	Name    string  `json:"name,omitempty"`
	Goal    string  `json:"goal"`
	Verdict Verdict `json:"verdict"`
	Caveats string  `json:"caveats,omitempty"` // what must be said with "done"

	Steps        []Step       `json:"steps,omitempty"`
	Checks       []card.Check `json:"checks,omitempty"`        // as the card has them now
	ChangesTests string       `json:"changes_tests,omitempty"` // why the plan lets earlier tests change
	Retired      string       `json:"retired,omitempty"`

	Next     string   `json:"next,omitempty"` // of the handoff that stands
	Blockers []string `json:"blockers,omitempty"`

	Events []Event `json:"events"` // each after those that it replaces
}

// A Step is a checkbox of the card.
type Step struct {
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// An Event is one record: a close, a drop, a pause or a handoff.
type Event struct {
	Record  string         `json:"record"`
	Outcome record.Outcome `json:"outcome"`
	At      time.Time      `json:"at"`
	Branch  string         `json:"branch,omitempty"`
	Origin  string         `json:"origin,omitempty"`  // where imported work came from
	Earlier bool           `json:"earlier,omitempty"` // it ended the session, which no longer rests on it
	Old     bool           `json:"old,omitempty"`     // the report's base has it already
	Caveats string         `json:"caveats,omitempty"`

	Checks       []record.CommandResult `json:"checks,omitempty"`
	Manual       []string               `json:"manual,omitempty"` // checks that were confirmed, not run
	Proof        record.Proof           `json:"proof,omitempty"`
	ProofDetail  string                 `json:"proof_detail,omitempty"`
	Changed      []string               `json:"changed,omitempty"`
	Unlisted     int                    `json:"unlisted,omitempty"` // how many more files changed
	ChangedTests []string               `json:"changed_tests,omitempty"`
	Exceptions   []record.Exception     `json:"exceptions,omitempty"`

	Next     string   `json:"next,omitempty"`
	Blockers []string `json:"blockers,omitempty"`
}

// A Memo is a decision or a note.
type Memo struct {
	Slug         string      `json:"slug"`
	Title        string      `json:"title"`
	Path         string      `json:"path"`
	Date         record.Date `json:"date,omitempty"`
	Status       string      `json:"status,omitempty"` // of a decision
	SupersededBy []string    `json:"superseded_by,omitempty"`
	Paths        []string    `json:"paths,omitempty"`

	// Text is how the file begins below its title, as plain text with one block on each line.
	// A heading starts with "# ", an item with "- ", and a line of code with a tab.
	Text string `json:"text,omitempty"`
}
