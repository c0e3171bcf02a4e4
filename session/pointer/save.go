package pointer

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
	"github.com/coldstart/coldstart/session/history"
)

// At returns the position at a session of any section. Words in the pointer that
// have no section to be filed with come along.
func (p *Position) At(section *history.Section, session *card.Session) *Position {
	at := &Position{
		Root: p.Root, Branch: p.Branch, Mode: p.Mode, Chosen: true, file: p.file, shelved: p.shelved,
		Section: section, Session: session, Handoff: section.Handoff(session), Fault: section.Problems.Err(),
	}
	switch {
	case p.Section == nil && !p.filedElsewhere(section):
		at.Handoff = history.Join(at.Handoff, p.Handoff)
	case p.SameSession(at):
		at.Handoff = p.Handoff
	}
	return at
}

// filedElsewhere reports whether the pointer's words went with a section that
// was deleted. If it was only renamed to this one, its records are here.
func (p *Position) filedElsewhere(section *history.Section) bool {
	if p.Fault == nil || len(p.file.LastClose) == 0 {
		return false
	}
	last := path.Base(p.file.LastClose[0])
	return !slices.ContainsFunc(section.Records, func(entry *record.Close) bool { return entry.Name() == last })
}

// SameSession reports whether two positions are at the same session of the same section.
func (p *Position) SameSession(other *Position) bool {
	return p.Slug() == other.Slug() && p.Handoff.Session == other.Handoff.Session
}

// Add puts a next action after any that is there.
func (p *Position) Add(next string) { p.Handoff = history.Join(p.Handoff, record.Handoff{Next: next}) }

// Unsaved reports whether the pointer holds words for its section that no record does.
func (p *Position) Unsaved() bool {
	return p.Section != nil && !history.For(p.Session, p.Handoff).SameWords(p.Section.Handoff(p.Session))
}

// Source returns the file that holds the handoff.
func (p *Position) Source() string {
	if p.Section != nil && !p.Unsaved() && len(p.Section.Heads(p.Session)) == 1 {
		return p.Section.Heads(p.Session)[0].Path
	} else if p.Section != nil && !p.Unsaved() {
		return layout.ClosesDir(p.Slug())
	}
	return layout.PointerFile
}

// Lags reports whether the file is at a record's section, and was written before that record.
func (p *Position) Lags(entry *record.Close) bool {
	return p.file.Section == entry.Section && !slices.Contains(p.file.LastClose, entry.Path)
}

// Saved reports whether the file already holds the position, as this checkout's on this branch.
func (p *Position) Saved() bool {
	header := p.asHeader(p.file.Checkout)
	return p.file.WrittenIn(p.Root) && header.Branch == p.file.Branch && header.Mode == p.file.Mode &&
		!p.file.TypedOver() && header.WrittenFor == p.file.WrittenFor &&
		slices.Equal(header.LastClose, p.file.LastClose)
}

func (p *Position) asHeader(checkout string) record.Header {
	header := record.Header{
		Handoff: p.Handoff, Mode: p.Mode, Branch: cmp.Or(p.Branch, p.file.Branch), Checkout: checkout,
	}
	switch {
	case p.Fault != nil && p.file.Section == header.Section: // which records are its session's cannot be told
		header.LastClose, header.WrittenFor = p.file.LastClose, p.file.WrittenFor
	case p.Session != nil:
		header.LastClose = pathsOf(p.Section.Heads(p.Session))
		header.MarkFor(p.Session.Key())
	case p.Section != nil:
		header.LastClose = pathsOf(p.Section.Heads(nil))
		header.MarkFor("")
	}
	return header
}

// Preview returns the pointer's file as it would be at this position, and writes nothing.
func (p *Position) Preview() (store.Change, error) { return p.file.Edit(p.asHeader("")) }

// File returns the change that saves the position. First it gives the checkout an
// id if it has none, and puts another branch's place aside.
func (p *Position) File(w store.Writer) (store.Change, error) {
	id, err := w.ReadPrivate(record.CheckoutFile)
	if err != nil {
		id = []byte("c" + layout.RandomWord(7))
		err = w.WritePrivate(record.CheckoutFile, id)
	}
	if err == nil && p.shelved != nil {
		content, _ := textfile.EncodeJSON(p.shelved) // plain data always encodes
		err = w.WritePrivate(shelf(p.shelved.Branch), content)
	}
	if err != nil {
		return store.Change{}, err
	}
	p.unclaimed = false
	return p.file.Edit(p.asHeader(string(id)))
}

// Tidy forgets this branch's shelved place, once the file holds a newer one.
func (p *Position) Tidy() {
	if p.Branch != p.file.Branch {
		p.Root.RemovePrivate(shelf(p.Branch))
	}
}

// shelf returns the private file that keeps a branch's header while another branch is checked out.
func shelf(branch string) string { return "branches/" + store.Digest([]byte(branch)) + ".json" }

// unshelve returns the header that was put aside for a branch, if it still leads
// anywhere: the branch's name may have been given to new work since.
func unshelve(root *store.Root, branch string) (header record.Header, found bool) {
	content, err := root.ReadPrivate(shelf(branch))
	if err != nil || json.Unmarshal(content, &header) != nil {
		return header, false
	}
	if header.Section == "" {
		return header, header.HasWords() || header.Mode == record.Plan
	}
	plan, err := card.Read(root, header.Section)
	return header, err == nil && !plan.Finished() || problem.From(err) != nil
}
