package session

import (
	"context"
	"strings"
	"time"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/projections/edits"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/reading"
)

// A batch gathers the files that one verb writes, in order, and the first
// failure to make one. Nothing is written unless all of them could be made.
type batch struct {
	changes []store.Change
	maps    []projections.Comparison // those among the changes
	later   []func() error           // changes to private files, which follow the rest
	err     error
}

func (b *batch) add(change store.Change, err error) {
	if b.err == nil {
		b.changes, b.err = append(b.changes, change), err
	}
}

func (b *batch) afterwards(change func() error) { b.later = append(b.later, change) }

// addMaps adds the maps that are out of date for the tree, which it only reads.
func (b *batch) addMaps(tree *record.Tree) {
	if b.err != nil {
		return
	}
	onDisk := &record.Tree{Root: tree.Root}
	stale, err := projections.Stale(onDisk, projections.Maps(tree))
	for _, file := range stale {
		b.add(file.File, nil)
	}
	b.maps, b.err = append(b.maps, stale...), err
}

// addPointer adds the pointer, which goes last.
func (b *batch) addPointer(w store.Writer, at *pointer.Position) {
	if b.err == nil {
		b.add(at.File(w))
		b.afterwards(func() error { at.Tidy(); return nil })
	}
}

// switchTo leaves one position for another, which it returns. The session that it
// leaves is paused, and gets a record only if there is a handoff or work to save.
func (b *batch) switchTo(ctx context.Context, from, to *pointer.Position) *pointer.Position {
	if from.Section == nil || from.SameSession(to) {
		return to
	}
	var pause proof.Pause
	running := from.Session != nil && proof.Running(subjectAt(from))
	if running || from.Unsaved() {
		pause = b.pauseBaseline(ctx, from)
	}
	if from.Unsaved() || running && len(pause.Changed) > 0 {
		b.addHandoff(ctx, from, record.Paused, pause)
	}
	return to
}

// pauseBaseline pauses the baseline of the session at a position, if it has one.
func (b *batch) pauseBaseline(ctx context.Context, at *pointer.Position) proof.Pause {
	if at.Session == nil {
		return proof.Pause{}
	}
	subject := subjectAt(at)
	pause := proof.NewPause(ctx, subject)
	b.afterwards(func() error { return pause.Save(subject, false) })
	return pause
}

// addHandoff adds the record of a position's handoff, and returns its path.
func (b *batch) addHandoff(
	ctx context.Context, at *pointer.Position, outcome record.Outcome, pause proof.Pause,
) string {
	entry := at.Section.NewRecord(outcome, at.Session, at.Branch)
	entry.Handoff, entry.Start, entry.Work = at.Handoff, pause.Start, pause.Work
	if at.Session == nil {
		linkByNumber(entry, at)
	} else {
		entry.Handoff = history.For(at.Session, at.Handoff)
		entry.Seen = fingerprints(ctx, at.Root, readingAt(at).Own(), pause.Work)
	}
	entry.Handoff.Reading = withoutIgnored(ctx, at.Root, entry.Handoff.Reading)
	return b.addRecord(at, entry)
}

// addRecord adds a record to the section at a position, unless a run that was killed has written it.
// It returns its path.
func (b *batch) addRecord(at *pointer.Position, entry *record.Close) string {
	if written := at.Section.Repeats(entry); written != nil && at.Lags(written) {
		return written.Path
	}
	b.add(entry.File())
	at.Section = at.Section.With(entry)
	return entry.Path
}

// addNote files a handoff that has no section as a note. Otherwise it would stay in this checkout.
func (b *batch) addNote(texts ...string) {
	if text := strings.Join(lists.Trimmed(texts), "\n\n"); text != "" {
		b.add(record.NewNote(text, time.Now()).File())
	}
}

// linkByNumber is for a card that cannot be read, where only the pointer says which session is meant.
func linkByNumber(entry *record.Close, at *pointer.Position) {
	entry.Session, entry.Parents = at.Handoff.Session, nil
	for _, head := range at.Section.Heads(nil) {
		if head.Session == entry.Session {
			entry.Parents = append(entry.Parents, head.Name())
			entry.Key, entry.Start, entry.Work = head.Key, head.Start, head.Work
		}
	}
}

func (b *batch) write(w store.Writer) error {
	if b.err == nil {
		b.err = edits.Keep(w, b.maps...)
	}
	if b.err == nil {
		b.err = w.WriteAll(b.changes...)
	}
	for _, change := range b.later {
		if b.err == nil {
			b.err = change()
		}
	}
	return b.err
}

// subjectAt names the open session at a position, for its baseline.
func subjectAt(at *pointer.Position) proof.Subject {
	return proof.Subject{Root: at.Root, Section: at.Section, Session: at.Session}
}

func readingAt(at *pointer.Position) reading.Subject {
	return reading.Subject{Section: at.Slug(), Session: at.Session, Listed: at.Handoff.Reading}
}
