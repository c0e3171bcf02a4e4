// Package reading works out a session's reading list: its own files, then the
// standing decisions and the notes that bear on it.
package reading

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// mostOfEach bounds the decisions, and the notes, that join a list.
const mostOfEach = 5

// A Subject is the session that a list is for.
type Subject struct {
	Section string
	Session *card.Session
	Listed  []string // by a handoff, in place of the card's Read list
}

// Own returns the files that the handoff or the card names.
func (s Subject) Own() []string {
	if len(s.Listed) > 0 {
		return s.Listed
	}
	return slices.DeleteFunc(card.Paths(s.Session.Read), glob.Escapes)
}

// List returns the reading list. It writes nothing.
func List(ctx context.Context, root *store.Root, subject Subject) ([]string, error) {
	if saved, holds := readSaved(root, subject); holds {
		return saved.Files, nil
	}
	tree, err := record.LoadMemory(ctx, root)
	if err != nil {
		return subject.Own(), err
	}
	return listIn(tree, subject), nil
}

// Keep is List, and also saves the answer so that later calls need not read every decision.
func Keep(ctx context.Context, root *store.Root, subject Subject) ([]string, error) {
	if saved, holds := readSaved(root, subject); holds {
		return saved.Files, nil
	}
	return Renew(ctx, root, subject)
}

// Renew is Keep at the cost of a look at each decision and note, so it also sees one that was edited in place.
func Renew(ctx context.Context, root *store.Root, subject Subject) ([]string, error) {
	list := savedList{Folders: foldersStamp(root, subject), All: stampOfAll(root)}
	if saved, holds := readSaved(root, subject); holds && saved.All == list.All {
		return saved.Files, nil
	}
	tree, err := record.LoadMemory(ctx, root)
	if err != nil {
		return subject.Own(), err
	}
	list.Files = listIn(tree, subject)
	list.Listed = stamp(root, list.Files...)
	content, _ := textfile.EncodeJSON(list) // plain data always encodes
	_ = root.WriteLocal(savedFile, content) // it only saves time
	return list.Files, nil
}

const savedFile = layout.LocalDir + "/reading.json"

// A savedList is a reading list, with stamps of what it was worked out from.
type savedList struct {
	Folders string   `json:"folders"`
	Listed  string   `json:"listed"`
	All     string   `json:"all"`
	Files   []string `json:"files"`
}

func readSaved(root *store.Root, subject Subject) (list savedList, holds bool) {
	if content, err := root.Read(savedFile); err != nil || json.Unmarshal(content, &list) != nil {
		return list, false
	}
	return list, list.Folders == foldersStamp(root, subject) && list.Listed == stamp(root, list.Files...)
}

// foldersStamp changes with the subject, and when a decision or note is added,
// removed or replaced, as git and most editors do it.
func foldersStamp(root *store.Root, subject Subject) string {
	return store.Digest(fmt.Appendf(nil, "%q %q %q %s", subject.Section, subject.Own(),
		card.Paths(subject.Session.Changes), stamp(root, layout.DecisionsDir, layout.NotesDir)))
}

func stampOfAll(root *store.Root) string {
	var stamps []byte
	for _, folder := range []string{layout.DecisionsDir, layout.NotesDir} {
		entries, _ := root.List(folder) // one that cannot be listed cannot be loaded either
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				stamps = fmt.Appendln(stamps, entry.Name(), info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return store.Digest(stamps)
}

// stamp changes when one of the names that lie in the record is written.
func stamp(root *store.Root, names ...string) string {
	var stamps []byte
	for _, name := range names {
		if !layout.InRecord(name) {
			continue
		}
		if info, err := root.Stat(name); err == nil {
			stamps = fmt.Appendln(stamps, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return store.Digest(stamps)
}

// listIn is List for a tree that is already loaded.
func listIn(tree *record.Tree, subject Subject) []string {
	changes := card.Paths(subject.Session.Changes)
	var decisions, notes []match
	lapsed := make(map[string]bool)
	for _, decision := range tree.Decisions {
		if lapsed[decision.Path] = !decision.Standing(); decision.Standing() {
			fit := subject.fit(decision.Section, decision.Paths, changes)
			decisions = append(decisions, match{decision.Path, decision.Date, fit})
		}
	}
	touched := slices.Concat(changes, subject.Own())
	for _, note := range tree.Notes {
		notes = append(notes, match{note.Path, note.Date, subject.fit(note.Section, note.Paths, touched)})
	}
	own := subject.Own()
	if len(subject.Listed) > 0 { // format 1 copied the decisions of the day into each handoff
		own = slices.DeleteFunc(slices.Clone(own), func(name string) bool { return lapsed[name] })
	}
	return lists.Union(own, append(best(decisions), best(notes)...))
}

type match struct {
	path string
	date record.Date
	fit  int
}

// fit ranks a decision or note: those of the section first, then by how closely a path matches. Zero is no match.
func (s Subject) fit(section string, paths, touched []string) int {
	const ownSection = 1 << 16
	fit := 0
	for _, pattern := range paths {
		if slices.ContainsFunc(touched, func(name string) bool { return glob.Overlap(pattern, name) }) {
			fit = max(fit, 1+glob.Specificity(pattern))
		}
	}
	if section == s.Section {
		fit += ownSection
	}
	return fit
}

func best(matches []match) []string {
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.fit == 0 })
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(b.fit-a.fit, b.date.Compare(a.date)) })
	var files []string
	for _, m := range matches[:min(len(matches), mostOfEach)] {
		files = append(files, m.path)
	}
	return files
}
