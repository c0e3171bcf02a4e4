// Package show tells what happened: each session's verdict, evidence and handoffs,
// with the decisions and notes around it. It reads the records, and runs nothing.
//
// It believes them too. Package audit is the one that puts them to the test.
package show

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/board"
	"github.com/coldstart/coldstart/session/history"
)

// A Query says what to tell. The zero value asks for the latest sessions.
type Query struct {
	Section string // only this one, in full
	Since   string // only what has been recorded since HEAD parted from this commit
	All     bool   // every section in full, in the board's order
}

// With no section or commit named, a report has this many sessions, and as many loose decisions and notes.
const latest = 10

// Read makes a report. It writes nothing.
func Read(ctx context.Context, root *store.Root, query Query) (Report, error) {
	r := &reader{query: query, report: Report{Since: query.Since}}
	config, err := record.ReadConfig(root)
	if err != nil {
		return Report{}, err
	}
	if err := r.findBase(ctx, root); err != nil {
		return Report{}, err
	}
	if err := r.loadSections(ctx, root); err != nil {
		return Report{}, err
	}
	if query.Section != "" && r.tree.Card(query.Section) == nil {
		return Report{}, r.unknownSection()
	}
	var memory *record.Tree
	var loading errgroup.Group
	loading.Go(func() (err error) { memory, err = record.LoadMemory(ctx, root); return err })
	view, err := board.Of(ctx, r.tree, false)
	if err == nil {
		r.tellSections(r.choose(view), view)
	}
	if err := cmp.Or(err, loading.Wait()); err != nil {
		return Report{}, err
	}
	r.tellMemos(memory)
	r.gather(view, memory, config)
	err = r.readMemoTexts(ctx, memory)
	return r.report, err
}

type reader struct {
	query  Query
	tree   *record.Tree
	old    map[string]bool // the files at the base
	report Report

	openings map[string]string // of cards, by slug
}

func (r *reader) findBase(ctx context.Context, root *store.Root) (err error) {
	if r.query.Since == "" {
		return nil
	}
	repo, ok := root.Git()
	if !ok {
		return errors.New("--since needs git, and this project is in no repository; run `coldstart show` without it")
	}
	if r.report.Base, err = repo.BranchPoint(ctx, r.query.Since); err != nil {
		return err
	}
	names, err := repo.FilesAt(ctx, r.report.Base, layout.Dir)
	r.old = make(map[string]bool, len(names))
	for _, name := range names {
		r.old[name], r.old[path.Base(name)] = true, true
	}
	return err
}

// isNew reports whether the base lacks a record. One that was made here has a name
// of its own, by which it is known after its section is renamed.
func (r *reader) isNew(entry *record.Close) bool {
	return !r.old[entry.Path] && (entry.Origin != "" || !r.old[entry.Name()])
}

func (r *reader) unknownSection() error {
	slugs := make([]string, len(r.tree.Cards))
	for i, plan := range r.tree.Cards {
		slugs[i] = plan.Slug
	}
	return problem.Unknown(layout.SectionsDir, "section", r.query.Section, slugs,
		"find it with `coldstart search WORDS`")
}

// A choice is a session that the report tells of.
type choice struct {
	section *history.Section
	session *card.Session // nil for the records whose session is gone, and for a card that has none
	records []*record.Close
	at      time.Time // of the newest record that makes it worth telling
}

// choose returns the sessions to tell of, in the order in which their sections are told.
func (r *reader) choose(view board.View) []choice {
	inFull := r.query.All || r.query.Section != "" && r.query.Since == ""
	var chosen []choice
	for _, section := range view.All {
		if r.query.Section != "" && section.Slug != r.query.Section {
			continue
		}
		timelines := section.Timelines()
		// A follow-up has no record yet. A renamed section that has some is judged by them.
		isNewPlan := r.query.Since != "" && !r.old[section.Path] && len(r.tree.ClosesOf(section.Slug)) == 0
		for _, session := range append(slices.Clip(section.Sessions), nil) {
			if at, isNews := r.newest(timelines[session]); isNews || isNewPlan || inFull {
				chosen = append(chosen, choice{section, session, timelines[session], at})
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b choice) int { return b.at.Compare(a.at) })
	if r.query.All {
		rank := make(map[string]int, len(view.Sections))
		for i, section := range view.Sections {
			rank[section.Slug] = i - len(view.Sections)
		}
		slices.SortStableFunc(chosen, func(a, b choice) int { return rank[a.section.Slug] - rank[b.section.Slug] })
	}
	if r.query != (Query{}) || len(chosen) <= latest {
		return chosen
	}
	for _, c := range chosen[latest:] {
		if r.report.Omitted++; c.session != nil && caveatsOf(c.section.Ending(c.session)) != "" {
			r.report.OmittedWithCaveats++
		}
	}
	return chosen[:latest]
}

// newest returns the time of the latest record that is news, if any is.
// An import is news to a branch, but is not among the latest work.
func (r *reader) newest(records []*record.Close) (at time.Time, found bool) {
	for _, entry := range records {
		if r.isNew(entry) && (entry.Origin == "" || r.query.Since != "") && (!found || entry.At.After(at)) {
			at, found = entry.At, true
		}
	}
	return at, found
}
