package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// An Outcome is what a close record says happened.
type Outcome string

// The outcomes. Only Done rests on checks that Coldstart ran.
const (
	Done     Outcome = "done"
	Dropped  Outcome = "dropped"
	Paused   Outcome = "paused"
	Planned  Outcome = "planned"  // the pointer was set, as after planning; nothing was marked done
	Imported Outcome = "imported" // finished in another tool, and never verified
)

// A Close is the record of one close or pause. It is written once and never edited.
type Close struct {
	problem.Source `json:"-"`

	Format   int       `json:"format"`
	Outcome  Outcome   `json:"outcome"`
	Section  string    `json:"section"` // a reader takes this from the folder, which may be renamed
	Session  int       `json:"session"`
	At       time.Time `json:"at"`
	Previous string    `json:"previous,omitempty"` // the pointer's last-close until this one
	Origin   string    `json:"origin,omitempty"`   // where imported work came from

	Handoff Handoff           `json:"handoff,omitzero"` // where the pointer went
	Parked  bool              `json:"parked,omitempty"` // the handoff's session must be replanned, so the pointer went to no section
	Ticked  int               `json:"ticked,omitempty"` // the handoff session's steps that were done
	Seen    map[string]string `json:"seen,omitempty"`   // fingerprints of the handoff's reading list

	// Replaces names the records beside it whose handoff this one follows, so that
	// two which were written on different branches can be told from two in a row.
	// Without the list, it replaces all that are older.
	Replaces []string `json:"replaces,omitzero"`

	Baseline *Baseline         `json:"baseline,omitempty"` // a pause carries it to other checkouts
	Changed  map[string]string `json:"changed,omitempty"`  // fingerprints of the files that the session changed

	Evidence
}

// Evidence is what a close proved, what it took on trust, and why.
type Evidence struct {
	Terms    string          `json:"terms,omitempty"` // a digest of the block that was judged
	Commands []CommandResult `json:"commands,omitempty"`
	NotRun   []string        `json:"not-run,omitempty"` // manual checks, confirmed
	Scope    string          `json:"scope,omitempty"`
	Outside  []string        `json:"outside,omitempty"` // changed files that Changes does not cover
	Widened  []string        `json:"widened,omitempty"` // entries added to Changes since the baseline
	Amended  []string        `json:"amended,omitempty"` // steps and checks removed or reworded since
	Receipt  *ReceiptSummary `json:"receipt,omitempty"`
	Reasons  Reasons         `json:"reasons,omitzero"`
}

// A CommandResult is one check that ran. Its output is never kept.
type CommandResult struct {
	Run    string `json:"run"`
	Exit   int    `json:"exit"`
	Millis int64  `json:"ms"`
}

// A ReceiptSummary is what strict verification said.
type ReceiptSummary struct {
	Runner     string `json:"runner"`
	Tree       string `json:"tree"`
	Applicable int    `json:"applicable"`
	Registered int    `json:"registered"`
	Exit       int    `json:"exit"`
}

// Reasons are the words given for each departure.
type Reasons struct {
	Outside string `json:"outside,omitempty"`
	Amend   string `json:"amend,omitempty"`
	Drop    string `json:"drop,omitempty"`
}

// File names the record, in its Path, and returns the change that writes it.
// Names sort by time; their random ending keeps branches from colliding.
func (c *Close) File() (store.Change, error) {
	c.Format, c.At = Format, c.At.UTC().Truncate(time.Millisecond)
	if c.Path == "" {
		withinMinute := strconv.FormatInt(c.At.Sub(c.At.Truncate(time.Minute)).Milliseconds(), 36)
		c.Path = fmt.Sprintf("%s/%s-%04s%s.json", layout.ClosesDir(c.Section), c.At.Format("20060102T1504Z"), withinMinute, layout.RandomWord(4))
	}
	return jsonFile(c.Path, c)
}

func jsonFile[T Close | Baseline | Checkout](name string, value *T) (store.Change, error) {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return store.Change{}, fmt.Errorf("write %s: %w", name, err)
	}
	if content.Len() > store.MaxTextBytes {
		return store.Change{}, problem.Refuse(name, 0, "so many files are changed or untracked that the list would pass the size limit", "commit them, or add them to .gitignore")
	}
	return store.Change{Path: name, Content: content.Bytes()}, nil
}

// ReadClose reads one close record. A missing file gives fs.ErrNotExist; a malformed one, Problems.
func ReadClose(r *store.Root, name string) (*Close, error) {
	text, err := r.ReadText(name)
	if err != nil {
		return nil, err
	}
	entry := &Close{Source: problem.Source{Path: name}}
	entry.parse(text)
	return entry, entry.Problems.Err()
}

// CloseFiles returns the paths of a section's close records, oldest first.
func CloseFiles(r *store.Root, slug string) ([]string, error) {
	entries, err := r.List(layout.ClosesDir(slug))
	var names []string
	for _, entry := range entries {
		name := layout.ClosesDir(slug) + "/" + entry.Name()
		if role, _ := layout.RoleOf(name); role == layout.CloseRole && !entry.IsDir() {
			names = append(names, name)
		}
	}
	return names, err
}

func (c *Close) parse(text []byte) {
	const fix = "restore it from git; close records are never edited"
	err := json.Unmarshal(text, c)
	line := 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte{'\n'})
	}
	_, folder := layout.RoleOf(c.Path)
	if c.Handoff.Section == c.Section {
		c.Handoff.Section = folder
	}
	c.Section = folder
	switch {
	case c.Format > Format:
		c.Add(1, fmt.Sprintf("the close record has format %d, and this Coldstart reads up to %d", c.Format, Format), "upgrade Coldstart")
	case err != nil:
		c.Add(line, "the close record does not parse: "+err.Error(), fix)
	case c.Format < 1 || !slices.Contains([]Outcome{Done, Dropped, Paused, Planned, Imported}, c.Outcome):
		c.Add(1, "the close record lacks its format or a known outcome", fix)
	case c.Handoff.Section != "" && !layout.IsSlug(c.Handoff.Section):
		c.Add(1, "the close record hands off to a path, not a section", fix)
	case c.Outcome == Done && (c.Receipt == nil || c.Receipt.Exit != 0 || len(c.Commands)+len(c.NotRun) == 0 ||
		slices.ContainsFunc(c.Commands, func(command CommandResult) bool { return command.Exit != 0 })):
		c.Add(1, "the close record says done without passing checks and a passing receipt", fix)
	}
}

// Unproved names what a session that this record marked done asks for now, and
// the close did not see: a merge or an edit can add to a block after its close.
func (c *Close) Unproved(session *card.Session) []string {
	if c.Outcome != Done {
		return nil
	}
	var unproved []string
	for _, step := range session.Steps {
		if !step.Done {
			unproved = append(unproved, "the step "+phrase.Quote(step.Text))
		}
	}
	for _, check := range session.Checks {
		ran := slices.ContainsFunc(c.Commands, func(command CommandResult) bool { return command.Run == check.Text })
		// Words may be mended afterwards; a command is what was proved.
		if check.Kind == card.CommandCheck && !ran {
			unproved = append(unproved, "the check "+phrase.Quote(check.Text))
		}
	}
	return unproved
}
