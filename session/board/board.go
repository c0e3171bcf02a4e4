// Package board says where every section stands. It only reads.
package board

import (
	"context"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/queue"
)

// A Column is where an unfinished section stands on the board: Active, or else its state in the queue.
type Column = queue.State

// Active is the column of the section that the pointer is at.
const Active Column = "active"

// A View is the record at a glance.
type View struct {
	Sections  []Section         `json:"sections"` // the unfinished ones: by column, the most pressing first
	Finished  FinishedCount     `json:"finished"`
	Caveats   []Caveat          `json:"caveats"`   // of every section that has any, by slug
	Malformed []problem.Problem `json:"malformed"` // the first problem of each file that the board could not go by
	Notes     []string          `json:"notes"`

	All history.Sections `json:"-"` // what the view was made from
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
	Next     string   `json:"next"`
	Ticked   int      `json:"ticked"` // of the steps of all sessions but dropped ones
	Steps    int      `json:"steps"`
	Unblocks int      `json:"unblocks"` // how many sections wait for this one
	Waits    []string `json:"waits"`
	Blockers []string `json:"blockers"`
	Lacks    []string `json:"lacks"`
	TakenBy  []string `json:"taken_by"` // the top folders of other worktrees, and the names of branches
}

// A FinishedCount counts finished sections, each once.
type FinishedCount struct {
	Done     int `json:"done"`
	Imported int `json:"imported"` // some session is done on another tool's word, unverified
	Dropped  int `json:"dropped"`  // every session was dropped
}

// A Caveat is what must be said of a section's done sessions, such as "without proof".
type Caveat struct {
	Slug string `json:"slug"`
	Text string `json:"text"`
}

// Read reads every section, and what other worktrees and branches have begun. It
// writes nothing. With readyOnly it lists only the sections that can be started now.
func Read(ctx context.Context, root *store.Root, readyOnly bool) (View, error) {
	tree, err := record.LoadSections(ctx, root)
	if err != nil {
		return View{}, err
	}
	return Of(ctx, tree, readyOnly)
}

// Of is Read for sections that are loaded already.
func Of(ctx context.Context, tree *record.Tree, readyOnly bool) (View, error) {
	here, q, err := pointer.LocateIn(ctx, tree)
	if err != nil {
		return View{}, err
	}
	view := View{
		Sections: []Section{}, Caveats: []Caveat{}, Malformed: lists.OrEmpty(problem.From(here.Fault)), Notes: notes(q),
		All: q.All,
	}
	view.Malformed = view.Malformed[:min(len(view.Malformed), 1)]
	for _, section := range q.All {
		if section.Finished() {
			view.Finished.add(section)
		}
		if caveats := section.Caveats(); caveats != "" {
			view.Caveats = append(view.Caveats, Caveat{section.Slug, caveats})
		}
		view.noteFaults(section.Problems, section.Malformed, section.Unlinked)
	}
	for _, item := range q.Items {
		if !readyOnly || item.State() == queue.Ready {
			view.Sections = append(view.Sections, describe(item, item.Section.Slug == here.Slug()))
		}
	}
	columns := []Column{Active, queue.Taken, queue.Ready, queue.Blocked, queue.Waiting, queue.Stub}
	slices.SortStableFunc(view.Sections, func(a, b Section) int {
		return slices.Index(columns, a.Column) - slices.Index(columns, b.Column)
	})
	return view, nil
}

func notes(q *queue.Queue) []string {
	notes := []string{}
	for _, slug := range slices.Sorted(maps.Keys(q.Elsewhere)) {
		notes = append(notes, slug+" is not planned here, and is begun in "+phrase.List(q.Elsewhere[slug], 2))
	}
	if q.Unchecked != nil {
		notes = append(notes, "other branches were not checked: "+q.Unchecked.Error())
	}
	return notes
}

// noteFaults keeps the first problem of each file.
func (v *View) noteFaults(faults ...problem.List) {
	for _, fault := range slices.Concat(faults...) {
		if !slices.ContainsFunc(v.Malformed, func(known problem.Problem) bool { return known.Path == fault.Path }) {
			v.Malformed = append(v.Malformed, fault)
		}
	}
}

func describe(item *queue.Item, active bool) Section {
	plan := item.Section
	section := Section{
		Slug: plan.Slug, Title: plan.Title, Path: plan.Path, Column: item.State(), Sessions: len(plan.Sessions),
		Unblocks: item.Unblocks, Waits: lists.OrEmpty(item.Waits), Blockers: lists.OrEmpty(item.Handoff.Blockers),
		Lacks: lists.OrEmpty(history.Lacks(item.Session)), TakenBy: lists.OrEmpty(item.TakenBy),
		Next: item.Handoff.Next,
	}
	if active {
		section.Column = Active
	}
	if item.Session != nil {
		section.Session, section.Goal = item.Session.Number, item.Session.Goal
	}
	for _, session := range plan.Sessions {
		if plan.IsOpen(session) {
			section.Ticked, section.Steps = section.Ticked+session.Ticked(), section.Steps+len(session.Steps)
		} else if session.Status == card.StatusDone {
			section.Ticked, section.Steps = section.Ticked+len(session.Steps), section.Steps+len(session.Steps)
		}
	}
	return section
}

func (c *FinishedCount) add(section *history.Section) {
	switch section.Outcome() {
	case record.Imported:
		c.Imported++
	case record.Dropped:
		c.Dropped++
	default:
		c.Done++
	}
}
