package importer

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

// load reads the record and the ledger, and finds what earlier runs wrote.
func (w *writer) load(ctx context.Context) (err error) {
	var mutex sync.Mutex
	stamped := make(map[string]stamp)
	w.tree, err = record.LoadVisiting(ctx, w.root, func(file *record.File, text []byte) {
		for _, kind := range []string{sectionKind, decisionKind} {
			if file.Path != homeOf(kind, slugOf(kind, file.Path)) {
				continue
			}
			if mark, ok := readStamp(w.source.tool, kind, text); ok {
				mutex.Lock()
				stamped[file.Path] = mark
				mutex.Unlock()
			}
		}
	})
	if err != nil {
		return err
	}
	if w.ledger, err = readLedger(w.root, w.source.tool); err == nil {
		w.ledger.locate(w.tree, stamped)
	}
	return err
}

// place gives each item its home: the one that it has, or a new one.
func (w *writer) place() {
	names := make(namer)
	for _, file := range w.tree.Files {
		names.reserve(file.Path)
	}
	names.reserve(layout.DecisionsMap)
	known, readerNotes := make(map[string]bool), w.report.Notes
	w.report.Notes = []Remark{}
	settle := func(kind string, item *item, name string) {
		if item.isNew() {
			item.home = names.home(w.source.stamp(kind, item), name)
		} else {
			item.home, known[w.source.show(item.path)] = item.earlier.home, true
			w.noteEarlier(kind, item)
		}
	}

	var works, decisions, files []*item
	for _, task := range w.works {
		works = append(works, &task.item)
	}
	w.ledger.match(w.source, sectionKind, works)
	for _, task := range w.works {
		settle(sectionKind, &task.item, task.name)
		// A section that is imported afresh takes all its files again.
		for _, file := range task.beside {
			if !task.isNew() && !task.interrupted() {
				files = append(files, &file.item)
			}
		}
	}
	for _, decision := range w.decisions {
		decisions = append(decisions, &decision.item)
	}
	w.ledger.match(w.source, decisionKind, decisions)
	for _, decision := range w.decisions {
		settle(decisionKind, &decision.item, strings.Join(words(stem(decision.path)), " "))
	}

	// What the reader had to say of an item was said when it was imported.
	readerNotes = slices.DeleteFunc(readerNotes, func(note Remark) bool { return known[note.Path] })
	w.report.Notes = append(w.report.Notes, readerNotes...)

	for _, file := range w.loose {
		files = append(files, &file.item)
	}
	w.ledger.match(w.source, fileKind, files)
	listed := w.ledger.fileNames()
	for _, task := range w.works {
		if task.home == "" { // deleted, and its files with it
			task.beside = nil
		} else if len(task.beside) > 0 {
			names.reserve(layout.ClosesDir(slugOf(sectionKind, task.home)))
			w.placeFiles(names, path.Dir(task.home), task.beside, func(name string) bool {
				return name != path.Base(task.home) && (task.interrupted() || !listed[path.Join(task.id, name)])
			})
		}
	}
	w.placeFiles(names, importedDir+"/"+w.source.tool.kind, w.loose, func(name string) bool { return !listed[name] })
}

// placeFiles names the files below a folder. An unfinished run may have written
// some of them, and those names are given out again.
func (w *writer) placeFiles(names namer, folder string, files []*file, unfinished func(name string) bool) {
	given := make(map[string]bool)
	for _, file := range files {
		if file.isNew() {
			file.home = names.file(folder, file.name, func(home string) bool {
				return !given[home] && w.tree.File(home) != nil && unfinished(strings.TrimPrefix(home, folder+"/"))
			})
			given[file.home] = true
			continue
		}
		if home := folder + "/" + file.earlier.name; w.tree.File(home) != nil {
			file.home = home
		}
		w.noteEarlier(fileKind, &file.item)
	}
}

// noteEarlier counts an item that is not imported again, and says if the source has moved on.
func (w *writer) noteEarlier(kind string, item *item) {
	w.report.Counts.Earlier++
	// What the user deleted is of no more interest.
	if item.earlier.digest == item.digest || item.home == "" || !strings.HasPrefix(item.earlier.digest, digestMark) {
		return
	}
	home := item.home
	if kind == sectionKind {
		home = path.Dir(home)
	}
	w.source.note(item.path, 0, "the "+kind+" "+item.id+" has changed since it was imported; "+
		"to take the new version, delete "+home+" and its row in "+w.ledger.path)
}
