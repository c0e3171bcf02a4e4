package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// An Outcome is what a close record says happened.
type Outcome string

// The outcomes. Only Done rests on checks that Coldstart ran.
const (
	Done     Outcome = "done"
	Dropped  Outcome = "dropped"
	Imported Outcome = "imported" // finished in another tool, and never verified
	Paused   Outcome = "paused"
	Planned  Outcome = "planned" // a handoff for a session that is yet to start
)

// Ends reports whether the outcome finishes a session. The others hand it over.
func (o Outcome) Ends() bool { return o == Done || o == Dropped || o == Imported }

// A Close is the record of one close or pause of one session. It is written once and never edited.
type Close struct {
	problem.Source `json:"-"`

	Format  int       `json:"format"`
	Outcome Outcome   `json:"outcome"`
	Section string    `json:"section"` // a reader takes this from the folder, which may be renamed
	Session int       `json:"session"`
	Key     card.Key  `json:"key,omitempty"` // finds the session again once it is renumbered
	At      time.Time `json:"at"`
	Branch  string    `json:"branch,omitempty"`
	Parents []string  `json:"parents,omitempty"` // the names of the session's records that this one replaces
	Origin  string    `json:"origin,omitempty"`  // where imported work came from

	Handoff Handoff           `json:"handoff,omitzero"`
	Seen    map[string]string `json:"seen,omitempty"` // fingerprints of the files to read next

	Start *Start `json:"start,omitempty"` // lets another checkout judge the session
	Work
	Evidence

	// Only format 1 has these.
	Replaces []string     `json:"replaces,omitzero"` // earlier handoffs; without the list, all of them
	Baseline *OldBaseline `json:"baseline,omitempty"`
}

// A Start is what may be published of how a session began.
type Start struct {
	Head      string `json:"head,omitempty"`
	Unchecked string `json:"unchecked,omitempty"` // why its changes are not known, if they are not
	Terms     string `json:"terms"`               // a short hash of each, with spaces between
	Replanned string `json:"replanned,omitempty"` // likewise, of those that were weakened before the start
	Unplanned bool   `json:"unplanned,omitempty"` // it took in commits from before its plan was committed
}

// An OldBaseline is how format 1 kept a session's start.
type OldBaseline struct {
	At    time.Time         `json:"at"`
	Git   bool              `json:"git"`
	Head  string            `json:"head"`
	Dirty map[string]string `json:"dirty"` // fingerprints, by name or by "/" and the name's digest
	Gates []string          `json:"gates"`
	card.Terms
}

// MostListed bounds each list of files in a record.
const MostListed = 100

// Work is the files that a session has changed.
type Work struct {
	// Changed gives each file's versions as OLD..NEW: git's short ids, of which
	// one is empty for a file that was added or deleted. Format 1 has fingerprints.
	Changed  map[string]string `json:"changed,omitempty"`
	Unlisted int               `json:"unlisted,omitempty"` // how many more there were than MostListed
}

// Name returns the record's file name, by which its children know it.
func (c *Close) Name() string { return path.Base(c.Path) }

// File names the record, in its Path, and returns the change that writes it.
// A name begins with the time, for people; its random ending keeps branches from colliding.
func (c *Close) File() (store.Change, error) {
	c.Format, c.At = Format, c.At.UTC().Truncate(time.Millisecond)
	if c.Path == "" {
		withinMinute := strconv.FormatInt(c.At.Sub(c.At.Truncate(time.Minute)).Milliseconds(), 36)
		c.Path = fmt.Sprintf("%s/%s-%04s%s.json",
			layout.ClosesDir(c.Section), c.At.Format("20060102T1504Z"), withinMinute, layout.RandomWord(4))
	}
	content, err := textfile.EncodeJSON(c)
	if err == nil && len(content) > store.MaxTextBytes {
		err = problem.Refuse(c.Path, 0,
			"the record would be larger than the limit of "+phrase.ByteSize(store.MaxTextBytes),
			"shorten the handoff, and keep long text in a file beside the card")
	}
	return store.Change{Path: c.Path, Content: content}, err
}

// ReadCloses reads a section's close records, in order of name. A malformed one is there with its problems.
func ReadCloses(root *store.Root, slug string) ([]*Close, error) {
	entries, err := root.List(layout.ClosesDir(slug))
	if problems := problem.From(err); problems != nil {
		source := problem.Source{Path: layout.ClosesDir(slug), Problems: problems}
		return []*Close{{Source: source}}, nil //nolint:nilerr // the problems are the result
	}
	var closes []*Close
	for _, entry := range entries {
		name := layout.ClosesDir(slug) + "/" + entry.Name()
		if role, _ := layout.RoleOf(name); role != layout.CloseRole || entry.IsDir() {
			continue
		}
		text, err := root.ReadText(name)
		switch {
		case err == nil:
			closes = append(closes, ParseClose(name, text))
		case problem.From(err) != nil:
			source := problem.Source{Path: name, Problems: problem.From(err)}
			closes = append(closes, &Close{Source: source, Section: slug})
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return closes, err
}

// ParseClose reads the decoded text of a close record. A malformed one has problems.
func ParseClose(name string, text []byte) *Close {
	const fix = "restore it from git; close records are never edited"
	c := &Close{Source: problem.Source{Path: name}}
	err := json.Unmarshal(text, c)
	line := 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte{'\n'})
	}
	_, folder := layout.RoleOf(name)
	if c.Handoff.Section == c.Section {
		c.Handoff.Section = folder
	}
	c.Section = folder
	switch {
	case c.Format > Format:
		c.Add(1, fmt.Sprintf("the close record has format %d, and this Coldstart reads up to %d", c.Format, Format),
			"upgrade Coldstart")
	case err != nil:
		c.Add(line, "the close record does not parse: "+err.Error(), fix)
	case c.Format < 1 || !slices.Contains([]Outcome{Done, Dropped, Paused, Planned, Imported}, c.Outcome):
		c.Add(1, "the close record lacks its format or a known outcome", fix)
	case c.Handoff.Section != "" && !layout.IsSlug(c.Handoff.Section):
		c.Add(1, "the close record hands off to a path, not a section", fix)
	case c.Outcome == Done && !c.passed():
		c.Add(1, "the close record says done without passing checks and a passing receipt", fix)
	case c.Format == 1:
		c.Exceptions = c.oldExceptions()
	}
	return c
}
