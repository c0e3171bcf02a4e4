package hook

import (
	"path"
	"time"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// Where hooks keep their marks, under layout.LocalDir.
const (
	saidDir  = "hooks/said"
	notesDir = "hooks/notes"
	swept    = "hooks/swept"
)

// compacted is the fact that a conversation has lost its orientation.
const compacted = "compacted"

// A memory is what hooks know of one conversation. Where nothing can be
// written, markOnce never succeeds: a remark is better lost than made every time.
type memory struct {
	root         *store.Root
	conversation string
}

// name is a digest, since both parts come from outside.
func (m memory) name(dir, fact string) string {
	return path.Join(dir, store.Digest([]byte(m.conversation+"\x00"+fact)))
}

// markOnce marks a fact, and reports whether it is new.
func (m memory) markOnce(fact string) bool { return m.root.Mark(m.name(saidDir, fact)) }

// unmark takes a mark away, and reports whether it was there.
func (m memory) unmark(fact string) bool { return m.root.Unmark(m.name(saidDir, fact)) }

func (m memory) isMarked(fact string) bool { return !m.root.Marked(m.name(saidDir, fact)).IsZero() }

// keepNote saves text for the first event that can carry it to the model.
func (m memory) keepNote(text string) {
	if text != "" {
		name := path.Join(layout.LocalDir, m.name(notesDir, "")+"-"+store.Digest([]byte(text)))
		_ = m.root.WriteLocal(name, []byte(text)) // only a warning is lost
	}
}

func (m memory) takeNotes() []string {
	var notes []string
	for _, name := range m.list(notesDir) {
		if mine, _ := path.Match(m.name(notesDir, "")+"-*", name); mine {
			if text, err := m.root.Read(path.Join(layout.LocalDir, name)); err == nil && m.root.Unmark(name) {
				notes = append(notes, string(text))
			}
		}
	}
	return notes
}

// forgetOld drops the marks of conversations that are surely over. It looks at
// every mark, so it runs once a day.
func (m memory) forgetOld() {
	const day = 24 * time.Hour
	const lifetime = 14 * day
	if time.Since(m.root.Marked(swept)) < day {
		return
	}
	m.root.Stamp(swept)
	for _, name := range append(m.list(saidDir), m.list(notesDir)...) {
		if time.Since(m.root.Marked(name)) > lifetime {
			m.root.Unmark(name)
		}
	}
}

// list follows no link, since what it returns may be deleted.
func (m memory) list(dir string) []string {
	folder := path.Join(layout.LocalDir, dir)
	if target, _ := m.root.Resolve(folder); target != folder {
		return nil
	}
	entries, _ := m.root.List(folder) // what cannot be listed is forgotten
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = path.Join(dir, entry.Name())
	}
	return names
}
