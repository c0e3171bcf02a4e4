package importer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
	"github.com/coldstart/coldstart/session/history"
)

// A writer works out the changes that bring a model into a record.
type writer struct {
	model
	source *source
	root   *store.Root
	report *Report

	tree    *record.Tree
	ledger  *ledger
	linker  *linker
	changes []store.Change
	maps    []projections.Comparison // those among the changes
	rows    []*ledgerRow             // for the ledger

	innerNames func() map[string]bool
}

// plan returns the changes, in the order in which to make them. A card comes
// before its other files, and the ledger after all of them. A run that stops
// anywhere in between leaves stamps without rows, from which the next one goes on.
func (w *writer) plan(ctx context.Context) (_ []store.Change, err error) {
	if err := w.load(ctx); err != nil {
		return nil, err
	}
	w.place()
	w.innerNames = sync.OnceValue(func() map[string]bool { return listInnerNames(w.root.FS()) })
	if w.linker, err = newLinker(w.source, w.root); err != nil {
		return nil, err
	}
	defer w.linker.top.Close() //nolint:errcheck // read only
	w.registerPages()
	w.draft()
	w.relateWorks()
	w.relateDecisions()
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	for _, task := range w.works {
		if err := w.addWork(task); err != nil {
			return nil, err
		}
	}
	for _, d := range w.decisions {
		if d.page != nil {
			d.page.text = d.draft.Bytes()
			w.add(decisionKind, &d.item, slugOf(decisionKind, d.home), w.linker.relink(d.page))
			w.report.Counts.Decisions++
		}
	}
	w.addFiles(importedDir+"/"+w.source.tool.kind, w.loose)
	if err := w.addLedger(); err != nil {
		return nil, err
	}
	if err := w.withinLimits(); err != nil {
		return nil, err
	}
	w.tree.Apply(w.changes...)
	for _, task := range w.works {
		if err := w.count(task); err != nil {
			return nil, err
		}
	}
	err = w.addMaps()
	return w.changes, err
}

func (w *writer) withinLimits() error {
	if len(w.tree.Files)+len(w.changes) > store.MaxFiles {
		return problem.Refuse(w.report.Source, 0,
			"the record would pass its limit of "+phrase.Count(store.MaxFiles, "file"), "import a part of the source")
	}
	for _, change := range w.changes {
		if len(change.Content) > store.MaxTextBytes && layout.IsMarkdown(change.Path) {
			return problem.Refuse(change.Path, 0, "with its links rewritten "+tooLarge, "split its source")
		}
	}
	return nil
}

// registerPages tells the linker where everything goes, and has it undo the dead links of what is new.
func (w *writer) registerPages() {
	var written []*page
	addText := func(item *item, text *document) *page {
		added := &page{home: item.home, source: text}
		if item.isNew() {
			item.page, written = added, append(written, added)
		}
		return added
	}
	addFiles := func(files []*file) {
		for _, file := range files {
			if file.home == "" {
				continue
			}
			if w.linker.addFile(file); file.text != nil {
				w.linker.pages[file.path] = addText(&file.item, file.text)
			}
		}
	}
	for _, task := range w.works {
		if task.home == "" {
			continue
		}
		if added := addText(&task.item, task.plan); task.plan.line == 0 {
			w.linker.pages[task.plan.path] = added
		}
		if task.folder != "" {
			w.linker.pages[task.folder] = &page{home: task.home, isFolder: true}
		}
		addFiles(task.beside)
	}
	for _, d := range w.decisions {
		if d.home != "" {
			w.linker.pages[d.path] = addText(&d.item, d.text)
		}
	}
	addFiles(w.loose)
	for _, page := range written {
		w.linker.unlinkDead(page)
		page.text = []byte(page.source.head + page.source.body)
	}
}

// draft lays out what is new, and reads each card back. One that does not read
// as it was laid out is left out, rather than imported wrong.
func (w *writer) draft() {
	// Most of an import's parsing is here, and no card depends on another.
	faults := make([]string, len(w.works))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, task := range w.works {
		if task.isNew() {
			group.Go(func() error {
				steps := w.draftCard(task)
				task.page.text = task.card.Bytes()
				faults[i] = readBackFault(task, steps)
				return nil
			})
		}
	}
	_ = group.Wait() // none of them fails
	for i, task := range w.works {
		if fault := faults[i]; fault != "" {
			w.withdraw(&task.item, task.plan, fault)
			for _, file := range task.beside {
				w.source.holdBack(task.plan.path, file.path)
			}
			task.beside = nil
		}
	}
	for _, d := range w.decisions {
		if !d.isNew() {
			continue
		}
		w.draftDecision(d)
		d.page.text = d.draft.Bytes()
		if head, _ := cutHead(d.page.text); head == "" || len(d.page.text) > mostDraftBytes {
			w.withdraw(&d.item, d.text, tooLarge)
		}
	}
}

// mostDraftBytes leaves room for needs, and for links that grow.
const mostDraftBytes = store.MaxTextBytes / 2

const tooLarge = "it would be too large for the record"

func readBackFault(task *work, steps int) string {
	if len(task.page.text) > mostDraftBytes {
		return tooLarge
	}
	plan, err := card.Parse(slugOf(sectionKind, task.home), task.page.text)
	if err != nil {
		return "it does not make a card: " + problem.From(err)[0].Message
	}
	if task.parsed = plan; len(plan.Sessions) != len(task.card.Sessions) || len(plan.Lacks()) > 0 {
		return "its text runs over the card's sessions"
	}
	for i, session := range plan.Sessions {
		draft := task.card.Sessions[i]
		steps -= len(session.Steps) - len(draft.Steps)
		if len(session.Checks) != len(draft.Checks) || session.Status != cmp.Or(draft.Status, card.StatusOpen) {
			return "its text would be read as a check or a status"
		}
	}
	if steps != 0 {
		return "its checkboxes would not all be steps"
	}
	return ""
}

// withdraw leaves an item out after all. Links to it then lead to the source.
func (w *writer) withdraw(item *item, text *document, fault string) {
	w.source.malformed(text.path, problem.Refuse(text.path, text.line, fault, "shorten it, or simplify its Markdown"))
	for name, page := range w.linker.pages {
		isBeside := path.Base(item.home) == "PLAN.md" && strings.HasPrefix(page.home, path.Dir(item.home)+"/")
		if page.home == item.home || isBeside {
			delete(w.linker.pages, name)
		}
	}
	item.home, item.page = "", nil
}

// add writes an item's file, and its row.
func (w *writer) add(kind string, item *item, name string, content []byte) {
	mark := w.source.stamp(kind, item)
	w.changes = append(w.changes, store.Change{Path: item.home, Content: content})
	w.rows = append(w.rows, &ledgerRow{stamp: mark, name: name})
	w.report.Imported = append(w.report.Imported, Import{kind, mark.id, w.source.show(item.path), item.home})
}

func (w *writer) addWork(task *work) error {
	if task.home == "" {
		return nil
	}
	slug := slugOf(sectionKind, task.home)
	if task.isNew() {
		if len(task.card.Needs) > 0 { // which it was drafted without
			task.page.text = task.card.Bytes()
		}
		w.add(sectionKind, &task.item, slug, w.linker.relink(task.page))
	} else if task.interrupted() && task.earlier.digest == task.digest {
		w.draftCard(task)
		task.parsed = w.tree.Card(slug)
	}
	for _, entry := range w.closeRecords(task) {
		change, err := entry.File()
		if err != nil {
			return err
		}
		if w.tree.File(change.Path) == nil {
			w.changes = append(w.changes, change)
		}
	}
	w.addFiles(path.Dir(task.home), task.beside)
	return nil
}

// closeRecords returns a record for each session that the source has finished or dropped, and a pause that holds
// the blockers of the first open one. The draft decides, not the card: a session marked by hand has earned no record.
func (w *writer) closeRecords(task *work) (records []record.Close) {
	slug, blockers := slugOf(sectionKind, task.home), task.blockers
	for i, session := range task.card.Sessions {
		entry := record.Close{Section: slug, Session: i + 1, At: w.source.now}
		entry.Origin = w.source.tool.kind + " " + task.id
		// The name sorts before that of any close made here.
		entry.Path = fmt.Sprintf("%s/00000000-imported-%03d.json", layout.ClosesDir(slug), i+1)
		if written := task.parsed.Session(i + 1); written != nil {
			entry.Key = written.Key()
		}
		switch {
		case session.Status == card.StatusDone:
			entry.Outcome = record.Imported
		case session.Status == card.StatusDropped:
			entry.Outcome, entry.Reasons.Drop = record.Dropped, "it was abandoned in "+w.source.tool.name
		case blockers != nil:
			entry.Handoff = record.Handoff{Section: slug, Session: i + 1, Blockers: blockers}
			entry.Outcome, blockers = record.Paused, nil
		default:
			continue
		}
		records = append(records, entry)
	}
	return records
}

// count reads a new card back from the tree, and adds it to the report.
func (w *writer) count(task *work) error {
	if task.page == nil {
		return nil
	}
	plan := w.tree.Card(slugOf(sectionKind, task.home))
	if len(plan.Problems) > 0 || len(plan.Sessions) != len(task.card.Sessions) {
		return fmt.Errorf("import %s: its card does not read back", task.id)
	}
	if w.report.Ready == "" && !plan.Finished() && task.blockers == nil &&
		len(history.In(w.tree, plan.Slug).WaitsIn(w.tree)) == 0 {
		w.report.Ready = plan.Slug
	}
	counts := &w.report.Counts
	counts.Sections++
	counts.Sessions += len(plan.Sessions)
	counts.Needs += len(plan.Needs)
	switch {
	case !plan.Finished():
		counts.Open++
		if task.blockers != nil {
			counts.Blocked++
		}
	case task.status == card.StatusDropped:
		counts.Dropped++
	default:
		counts.Done++
	}
	for i, session := range plan.Sessions {
		added := len(task.card.Sessions[i].Steps)
		counts.AddedSteps += added
		counts.Steps += len(session.Steps) - added
		counts.Ticked += session.Ticked()
		if session.Status == card.StatusDone {
			counts.Unticked += len(session.Steps) - session.Ticked()
		}
		for _, check := range session.Checks {
			if check.Kind == card.CommandCheck {
				w.report.Commands = append(w.report.Commands, Remark{plan.Path, check.Line, check.Text})
			}
		}
	}
	return nil
}

func (w *writer) addFiles(folder string, files []*file) {
	for _, file := range files {
		if !file.isNew() {
			continue
		}
		content := file.content
		if file.page != nil {
			content = w.linker.relink(file.page)
		}
		if w.tree.File(file.home) != nil {
			present, _ := w.root.Read(file.home) // one that cannot be read is another
			if !bytes.Equal(textfile.Normalize(present), textfile.Normalize(content)) {
				w.source.leaveOut(file.path, 0, "another file is at "+file.home+"; move that one and import again")
				continue
			}
			content = present
		}
		w.add(fileKind, &file.item, strings.TrimPrefix(file.home, folder+"/"), content)
		w.report.Counts.Files++
	}
}

func (w *writer) addLedger() error {
	if len(w.rows) == 0 && !slices.ContainsFunc(w.ledger.rows, func(row *ledgerRow) bool { return row.unrecorded }) {
		return nil
	}
	// The files of a section that was imported afresh have new rows.
	renewed := make(map[[2]string]bool)
	for _, row := range w.rows {
		renewed[[2]string{row.id, row.from}] = row.kind == fileKind
	}
	w.ledger.rows = append(slices.DeleteFunc(w.ledger.rows, func(row *ledgerRow) bool {
		return row.kind == fileKind && renewed[[2]string{row.id, row.from}]
	}), w.rows...)
	change, err := w.ledger.file()
	w.changes = append(w.changes, change)
	return err
}

func (w *writer) addMaps() error {
	var err error
	w.maps, err = projections.Stale(w.tree, projections.Maps(w.tree))
	for _, page := range w.maps {
		w.changes = append(w.changes, page.File)
		w.report.Maps = append(w.report.Maps, page.Path)
	}
	return err
}
