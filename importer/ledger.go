package importer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// importedDir holds each tool's ledger, and a folder for its files that belong to no card.
const importedDir = layout.Dir + "/imported"

// The kinds of item.
const (
	sectionKind  = "section"
	decisionKind = "decision"
	fileKind     = "file"
)

// A stamp identifies one import of one item. Cards and decisions carry theirs
// in front matter, so that they are found after a rename or an interrupted run.
type stamp struct{ kind, id, from, digest string }

func (s stamp) fields(tool *tool) []frontmatter.Field {
	return []frontmatter.Field{
		{Key: "imported", Value: tool.kind},
		{Key: "imported-id", Value: s.id},
		{Key: "imported-from", Value: s.from},
		{Key: "imported-digest", Value: s.digest},
	}
}

// readStamp returns the stamp of a card or decision, if tool imported it.
func readStamp(tool *tool, kind string, text []byte) (stamp, bool) {
	fields := frontmatter.Split(&problem.Source{}, text).Fields
	return stamp{kind, fields.Text("imported-id"), fields.Text("imported-from"), fields.Text("imported-digest")},
		fields.Text("imported") == tool.kind
}

// A ledgerRow says that an item was imported, and where it went.
type ledgerRow struct {
	stamp
	name string // a slug or, for a file, its path from its owner's folder

	home       string // where a card or decision is now; empty if it was deleted
	unrecorded bool   // it is in the record, and the run that wrote it never wrote its row
	claimed    bool
}

// A ledger lists what one tool's imports have brought in. It outlives the files
// themselves, so that what the user deleted does not come back.
type ledger struct {
	path string
	rows []*ledgerRow
}

const ledgerHeader = `# What was imported. An item listed here is never imported again, even if it was deleted.
# To import a section or decision afresh, delete both it and its row.
kind	id	from	digest	name
`

func readLedger(root *store.Root, tool *tool) (*ledger, error) {
	l := &ledger{path: importedDir + "/" + tool.kind + ".tsv"}
	raw, err := root.ReadUpTo(l.path, store.MaxGeneratedBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(l.path, raw)
	if err != nil {
		return nil, err
	}
	if line := textfile.ConflictLine(text); line > 0 {
		return nil, problem.Refuse(l.path, line, "the file holds an unfinished merge",
			"keep the rows of both sides and delete the markers")
	}
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma, rows.Comment, rows.FieldsPerRecord, rows.LazyQuotes = '\t', '#', -1, true
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return l, nil
		} else if err != nil {
			return nil, problem.Refuse(l.path, 0, "the rows do not parse: "+err.Error(), "restore the file from git")
		}
		if cells[0] == "kind" || strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		if len(cells) != 5 || !slices.Contains([]string{sectionKind, decisionKind, fileKind}, cells[0]) {
			line, _ := rows.FieldPos(0)
			return nil, problem.Refuse(l.path, line, "the row is not a kind and four more cells",
				"restore it from git, or delete it")
		}
		l.rows = append(l.rows, &ledgerRow{stamp: stamp{cells[0], cells[1], cells[2], cells[3]}, name: cells[4]})
	}
}

// locate finds each card and decision: by its stamp, or else under the name
// that it was given. Stamped holds the stamps in the record, by path.
func (l *ledger) locate(tree *record.Tree, stamped map[string]stamp) {
	byStamp := make(map[stamp]*ledgerRow, len(l.rows))
	for _, row := range l.rows {
		byStamp[row.stamp] = row
	}
	for _, file := range tree.Files {
		mark, ok := stamped[file.Path]
		if !ok {
			continue
		}
		row := byStamp[mark]
		if row == nil {
			row = &ledgerRow{stamp: mark, name: slugOf(mark.kind, file.Path), unrecorded: true}
			byStamp[mark], l.rows = row, append(l.rows, row)
		}
		// Of a card and its copies, the original is the one with the recorded name.
		if row.home == "" || file.Path == homeOf(row.kind, row.name) {
			row.home = file.Path
		}
	}
	for _, row := range l.rows {
		home := homeOf(row.kind, row.name)
		_, isAnother := stamped[home]
		if row.kind != fileKind && row.home == "" && !isAnother && tree.File(home) != nil {
			row.home = home
		}
	}
}

// homeOf returns the file of a section or decision.
func homeOf(kind, slug string) string {
	if kind == sectionKind {
		return layout.CardFile(slug)
	}
	return layout.DecisionFile(slug)
}

// slugOf is the inverse of homeOf.
func slugOf(kind, home string) string {
	if kind == sectionKind {
		return path.Base(path.Dir(home))
	}
	return stem(home)
}

// match pairs items with their rows. An id alone will not do: a source may use
// one twice, and two folders of one project may both count from 1. So the surest
// signs go first, and no row is given out twice.
func (l *ledger) match(s *source, kind string, items []*item) {
	byID := make(map[string][]*ledgerRow)
	for _, row := range l.rows {
		if row.kind == kind {
			byID[row.id] = append(byID[row.id], row)
		}
	}
	for _, same := range []func(row *ledgerRow, now stamp) bool{
		func(row *ledgerRow, now stamp) bool { return row.stamp == now },
		func(row *ledgerRow, now stamp) bool { return row.digest == now.digest },
		func(row *ledgerRow, now stamp) bool { return row.from == now.from },
		func(row *ledgerRow, _ stamp) bool { return s.only == "" && strings.HasPrefix(row.from, s.origin+"/") },
	} {
		for _, item := range items {
			now := s.stamp(kind, item)
			rows := byID[now.id]
			i := slices.IndexFunc(rows, func(row *ledgerRow) bool { return !row.claimed && same(row, now) })
			if item.isNew() && i >= 0 {
				item.earlier, rows[i].claimed = rows[i], true
			}
		}
	}
}

// fileNames returns the files' paths, each from its owner's folder and after the owner's id.
func (l *ledger) fileNames() map[string]bool {
	names := make(map[string]bool)
	for _, row := range l.rows {
		if segments := strings.Split(row.id, "/"); row.kind == fileKind {
			owner := segments[:max(len(segments)-1-strings.Count(row.name, "/"), 0)]
			names[path.Join(path.Join(owner...), row.name)] = true
		}
	}
	return names
}

// file returns the ledger with its rows sorted and each listed once.
func (l *ledger) file() (store.Change, error) {
	var rows [][]string
	for _, row := range l.rows {
		rows = append(rows, []string{row.kind, row.id, row.from, row.digest, row.name})
	}
	slices.SortFunc(rows, func(a, b []string) int { return cmp.Or(-cmp.Compare(a[0], b[0]), slices.Compare(a, b)) })
	content := bytes.NewBufferString(ledgerHeader)
	table := csv.NewWriter(content)
	table.Comma = '\t'
	err := table.WriteAll(slices.CompactFunc(rows, slices.Equal))
	return store.Change{Path: l.path, Content: content.Bytes()}, err
}
