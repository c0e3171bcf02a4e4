// Package board says where every section stands. It only reads.
package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// A Column is where an unfinished section stands on the board.
type Column string

// The columns. A section is in the first that applies.
const (
	ActiveColumn  Column = "active"  // the pointer names it
	TakenColumn   Column = "taken"   // another worktree is at work on it
	BlockedColumn Column = "blocked" // its last handoff has blockers
	StubColumn    Column = "stub"    // it is not planned far enough to build
	WaitingColumn Column = "waiting" // it needs unfinished sections
	ReadyColumn   Column = "ready"
)

// A View is the record at a glance.
type View struct {
	Sections  []Section         `json:"sections"` // the unfinished ones: by column, the most pressing first
	Finished  FinishedCount     `json:"finished"`
	Malformed []problem.Problem `json:"malformed"` // the first problem of each file that the board could not go by
	Notes     []string          `json:"notes"`
}

// A Section is one unfinished section. Its lists are filled in whatever its column.
type Section struct {
	Slug     string   `json:"slug"`
	Title    string   `json:"title"`
	Path     string   `json:"path"`
	Column   Column   `json:"state"`
	Session  int      `json:"session"` // the one to take up; 0 if the card has none
	Sessions int      `json:"sessions"`
	Goal     string   `json:"goal"`
	Ticked   int      `json:"ticked"` // of the steps of all sessions but dropped ones
	Steps    int      `json:"steps"`
	Unblocks int      `json:"unblocks"` // how many sections wait for this one
	Waits    []string `json:"waits"`
	Blockers []string `json:"blockers"`
	Lacks    []string `json:"lacks"`
	TakenBy  []string `json:"taken_by"` // the top folders of other worktrees
}

// A FinishedCount counts finished sections, each once.
type FinishedCount struct {
	Done     int `json:"done"`
	Imported int `json:"imported"` // some session is done on another tool's word, unverified
	Dropped  int `json:"dropped"`  // every session was dropped
}

// Read reads every section, and the state of the other worktrees. It writes
// nothing. With readyOnly it lists only the sections that can be started now.
func Read(ctx context.Context, root *store.Root, readyOnly bool) (View, error) {
	sifted, err := record.Sift(ctx, root, func(name string, _ func() ([]byte, error)) bool {
		return name == layout.PointerFile || strings.HasPrefix(name, layout.SectionsDir+"/")
	})
	if err != nil {
		return View{}, err
	}
	tree := sifted.Tree
	view := View{Sections: []Section{}, Malformed: boardProblems(tree), Notes: []string{}}
	taken, err := history.TakenElsewhere(ctx, tree)
	if ctx.Err() != nil {
		return View{}, ctx.Err()
	} else if err != nil {
		view.Notes = append(view.Notes, "other worktrees were not checked: "+err.Error())
	}
	waitedFor := make(map[string]int)
	for _, card := range tree.Cards {
		switch {
		case len(card.Problems) > 0:
		case card.Finished():
			view.Finished.add(tree, card)
		default:
			section := boardSection(tree, card, taken[card.Slug])
			for _, slug := range section.Waits {
				waitedFor[slug]++
			}
			if !readyOnly || section.obstacle() == ReadyColumn {
				view.Sections = append(view.Sections, section)
			}
		}
	}
	for i := range view.Sections {
		view.Sections[i].Unblocks = waitedFor[view.Sections[i].Slug]
	}
	slices.SortStableFunc(view.Sections, morePressing)
	return view, nil
}

func boardSection(tree *record.Tree, plan *card.Card, takenBy []string) Section {
	handoff := handoffOf(tree, plan)
	next := cmp.Or(history.OpenSessionOf(plan, handoff), plan.Session(0))
	section := Section{
		Slug: plan.Slug, Title: plan.Title, Path: plan.Path, Sessions: len(plan.Sessions),
		Waits: lists.OrEmpty(tree.Waits(plan)), Blockers: lists.OrEmpty(handoff.Blockers), Lacks: lists.OrEmpty(plan.Lacks()), TakenBy: lists.OrEmpty(takenBy),
	}
	if next != nil {
		section.Session, section.Goal, section.Lacks = next.Number, next.Goal, lists.OrEmpty(next.Lacks())
	}
	for _, session := range plan.Sessions {
		switch session.Status {
		case card.StatusOpen:
			section.Ticked, section.Steps = section.Ticked+session.Ticked(), section.Steps+len(session.Steps)
		case card.StatusDone:
			section.Ticked, section.Steps = section.Ticked+len(session.Steps), section.Steps+len(session.Steps)
		case card.StatusDropped:
		}
	}
	if section.Column = section.obstacle(); plan.Slug == tree.Pointer.Section {
		section.Column = ActiveColumn
	}
	return section
}

// obstacle returns the column that the section would have if it were not active.
func (s *Section) obstacle() Column {
	switch {
	case len(s.TakenBy) > 0:
		return TakenColumn
	case len(s.Blockers) > 0:
		return BlockedColumn
	case len(s.Lacks) > 0:
		return StubColumn
	case len(s.Waits) > 0:
		return WaitingColumn
	}
	return ReadyColumn
}

// morePressing orders the columns for reading and, within one, puts first the
// work that is begun, then the work that most sections wait for.
func morePressing(a, b Section) int {
	columns := []Column{ActiveColumn, TakenColumn, ReadyColumn, BlockedColumn, WaitingColumn, StubColumn}
	return cmp.Or(
		slices.Index(columns, a.Column)-slices.Index(columns, b.Column),
		min(b.Ticked, 1)-min(a.Ticked, 1),
		b.Unblocks-a.Unblocks,
	)
}

// handoffOf returns where a card's work stands, as start would take it up: at the
// pointer if it is active, and otherwise at its last handoff to an open session.
func handoffOf(tree *record.Tree, card *card.Card) record.Handoff {
	if card.Slug == tree.Pointer.Section {
		return tree.Pointer.Handoff
	}
	for _, entry := range slices.Backward(tree.ClosesOf(card.Slug)) {
		if len(entry.Problems) == 0 && history.OpenSessionOf(card, entry.Handoff) != nil {
			return entry.Handoff
		}
	}
	return record.Handoff{}
}

func (c *FinishedCount) add(tree *record.Tree, card *card.Card) {
	switch history.FinishedAs(tree, card) {
	case record.Imported:
		c.Imported++
	case record.Dropped:
		c.Dropped++
	default:
		c.Done++
	}
}

func boardProblems(tree *record.Tree) []problem.Problem {
	problems := []problem.Problem{}
	note := func(source problem.Source) {
		if len(source.Problems) > 0 {
			problems = append(problems, source.Problems[0])
		}
	}
	note(tree.Pointer.Source)
	if slug := tree.Pointer.Section; slug != "" && tree.Card(slug) == nil {
		problems = append(problems, problem.Problem{
			Path: layout.PointerFile, Line: tree.Pointer.Line("section"),
			Message: "there is no section " + phrase.Quote(slug), Fix: "name one that exists, or delete the line",
		})
	}
	for _, card := range tree.Cards {
		note(card.Source)
	}
	for _, entry := range tree.Closes {
		note(entry.Source)
	}
	return problems
}
