package record

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// AssetKind is the one kind with a meaning: its files are not read as text.
const AssetKind = "asset"

// The Registry says what each file of the record is for.
type Registry struct {
	problem.Source
	Rows []Row // the well-formed ones
}

// A Row classifies the files that its pattern matches.
type Row struct {
	Pattern, Kind, Purpose string
	Line                   int

	head, tail string // what any match begins and ends with
}

// Classify returns the first row that matches a file, or nil.
func (r *Registry) Classify(name string) *Row {
	for i := range r.Rows {
		row := &r.Rows[i]
		if strings.HasPrefix(name, row.head) && strings.HasSuffix(name, row.tail) &&
			doublestar.MatchUnvalidated(row.Pattern, name) {
			return row
		}
	}
	// A registry from format 1 has no row for notes.
	if role, _ := layout.RoleOf(name); role == layout.NoteRole {
		return &Row{Kind: "note"}
	}
	return nil
}

func (r *Registry) parse(text []byte) {
	if line := textfile.ConflictLine(text); line > 0 {
		r.Problems = problem.List{frontmatter.ConflictProblem(r.Path, line)}
		return
	}
	// A spreadsheet quotes cells as CSV does, even between tabs.
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma, rows.Comment, rows.FieldsPerRecord, rows.LazyQuotes = '\t', '#', -1, true
	lines := make(map[string]int)
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			r.Add(0, "the rows do not parse: "+err.Error(), "close the quotes, or delete them")
			return
		}
		line, _ := rows.FieldPos(0)
		r.addRow(cells, line, lines)
	}
}

// addRow keeps a well-formed row; lines holds the line of each pattern so far.
func (r *Registry) addRow(cells []string, line int, lines map[string]int) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	// Empty cells are tabs typed to line the columns up.
	cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
	if len(cells) == 0 || strings.EqualFold(strings.Join(cells, " "), "pattern kind purpose") {
		return
	}
	if strings.EqualFold(strings.Join(slices.Sorted(slices.Values(cells)), " "), "kind pattern purpose") {
		r.Add(line, "the columns are in another order", "keep them in the order pattern, kind, purpose")
		return
	}
	if len(cells) != 3 || strings.Contains(strings.Join(cells, ""), "\n") {
		r.Add(line, "the row is not three cells on one line",
			"write pattern, kind and purpose with a tab between them, and close any quotes")
		return
	}
	pattern := glob.Clean(cells[0])
	fault, fix := glob.Fault(pattern)
	endsWord := func(c rune) bool { return !phrase.IsWordRune(c) && !unicode.IsMark(c) && c != '-' }
	switch first, repeated := lines[pattern]; {
	case fault != "":
		r.Add(line, fault, fix)
	case strings.ContainsFunc(cells[1], endsWord):
		r.Add(line, "the kind "+phrase.Quote(cells[1])+" is not one word",
			"keep the columns in the order pattern, kind, purpose")
	case repeated:
		r.Add(line, fmt.Sprintf("the pattern %s is already on line %d", phrase.Quote(pattern), first),
			"delete one of the rows")
	default:
		lines[pattern] = line
		r.Rows = append(r.Rows, Row{
			Pattern: pattern, Kind: strings.ToLower(cells[1]), Purpose: cells[2], Line: line,
			head: strings.TrimSuffix(glob.FixedHead(pattern), "/"),
			tail: strings.TrimPrefix(glob.FixedTail(pattern), "/"),
		})
	}
}
