package importer

import (
	"regexp"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
)

// A model is what a reader found. Its paths are relative to the source folder.
type model struct {
	works     []*work
	decisions []*decision
	loose     []*file // documents and assets that belong to no one card
}

// An item is anything that is imported as a whole, and at most once.
type item struct {
	id     string // as the source spells it
	path   string
	digest string // of everything that it brings

	// The writer fills these in.
	earlier *ledgerRow // its row in the ledger, if a run before this one imported it
	home    string     // its file in the record; empty if it has none
	page    *page      // its text, if that is being written
}

func (i *item) isNew() bool { return i.earlier == nil }

// interrupted reports whether a run wrote the item and was stopped before the ledger.
func (i *item) interrupted() bool { return i.earlier != nil && i.earlier.unrecorded }

// A grouping says how a work's checkboxes are divided into sessions.
type grouping int

const (
	oneSession grouping = iota
	byHeading
	byNumberedTask // as in `- [ ] 2. Add the form`; 2.1 belongs to it
)

// A work is a feature, change, plan or task. It becomes a section.
type work struct {
	item
	name    string // what its slug is made from
	title   string
	goal    string // of its one session; empty for the title
	summary string // plain text, repeated from a file beside the card

	// status is the source's verdict on the whole. Where it gives none, a
	// session is done once all its boxes are ticked.
	status   card.Status
	blockers []string // why the source would not offer it as ready, apart from its needs

	plan     *document // becomes the card's text
	sessions grouping
	marker   *regexp.Regexp // matches the HTML comments in plan that only its tool reads; may be nil
	fields   string         // the source's metadata, as YAML
	checks   []card.Check   // of its one session

	needs         []string // ids
	parent        string   // the id of the work that this is a part of
	keepsBlocking bool     // it is dropped, and the source keeps whatever needs it blocked

	read       []string // paths in the project
	changes    []string
	allChanges bool // changes is complete, so the steps are not searched for more

	folder string  // the folder that is all its own, if it has one
	beside []*file // the files that go beside its card, those to read first in front

	card   card.Adopted
	parsed *card.Card // card, as the record reads it
}

// A decision is an architecture decision record, or the like.
type decision struct {
	item
	title  string
	date   record.Date
	status record.DecisionStatus
	text   *document
	fields string

	// Other decisions, each by its id or the path of its file.
	supersedes, supersededBy []string

	draft record.DecisionDraft
}

// A file is copied: Markdown with its links rewritten, anything else byte for byte.
type file struct {
	item
	name    string // relative to its owner's folder
	text    *document
	content []byte // when text is nil
	primary bool   // on the reading list of its card's open sessions
}
