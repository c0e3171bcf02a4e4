package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// PlanOptions describe a new card. Without a Title there is none, and the rest must be empty.
type PlanOptions struct {
	Title, Goal, OneJob     string
	Read, Steps, Changes    []string
	Commands, Manual, Needs []string
}

// Planned is what plan did.
type Planned struct {
	Mode    record.Mode `json:"mode"`
	Section string      `json:"section"` // the new one, or else the active one
	Card    string      `json:"card"`
	Created bool        `json:"created"`
	Active  bool        `json:"active"`
	Lacks   []string    `json:"lacks"` // what keeps the card a stub
	TwoJobs bool        `json:"stop"`
}

// Plan declares a planning session and, given a title, writes a new card.
func Plan(ctx context.Context, root *store.Root, options PlanOptions) (Planned, error) {
	draft, err := options.draft()
	if err != nil {
		return Planned{}, err
	}
	var elsewhere func() bool
	if draft.Title != "" {
		elsewhere = existsElsewhere(ctx, root, layout.CardFile(layout.Slug(draft.Title)))
	}
	var planned Planned
	err = root.Update(ctx, func(w store.Writer) error {
		here, err := locateForChange(root)
		if err != nil {
			return err
		}
		var files batch
		card, to, lastClose := here.card, here.pointer.Handoff, here.pointer.LastClose
		if draft.Title != "" {
			tree, err := record.Load(ctx, root)
			if err != nil {
				return err
			}
			if card, err = addCard(&files, tree, draft, elsewhere); err != nil {
				return err
			}
			if here.vacant() {
				to = freshHandoff(card, card.Session(0), tree.Decisions).Handoff
				if saving, err := here.displace(ctx, card.Slug, tree.Decisions); err != nil {
					return err
				} else if saving != nil {
					files.add(saving.File())
					lastClose = saving.Path
				}
			}
		}
		planned = describePlan(card, to.Section, draft.Title != "")
		if planned.Created && here.building() {
			planned.Mode = record.Build
		} else {
			files.add(here.planCheckout(card, to).File())
			files.add(here.pointer.Edit(to, record.Plan, lastClose))
		}
		return files.write(w)
	})
	return planned, err
}

// vacant reports whether the pointer has no work left to point at.
func (p *place) vacant() bool { return !p.hasFolder() || p.card != nil && p.card.Finished() }

// planCheckout notes a Next that is only a copy of the card's first open step,
// so that closing the plan can copy it again if the steps have changed.
func (p *place) planCheckout(card *card.Card, to record.Handoff) record.Checkout {
	if p.checkout.Mode == record.Plan && to.Section == p.pointer.Section {
		return p.checkout
	}
	checkout := record.Checkout{Mode: record.Plan}
	if p.startedHere() {
		checkout.Section, checkout.Session = p.checkout.Section, p.checkout.Session
	}
	if card == nil || card.Slug != to.Section {
		card = p.card
	}
	if card != nil && freshHandoff(card, card.Session(to.Session), nil).Next == to.Next {
		checkout.Next = to.Next
	}
	return checkout
}

func describePlan(card *card.Card, active string, created bool) Planned {
	planned := Planned{Mode: record.Plan, Created: created, Lacks: []string{}}
	if card != nil {
		planned.Section, planned.Card, planned.Active, planned.Lacks = card.Slug, card.Path, card.Slug == active, lists.OrEmpty(card.Lacks())
		planned.TwoJobs = card.Session(0) != nil && card.Session(0).TwoJobs()
	}
	return planned
}

func addCard(files *batch, tree *record.Tree, draft card.Draft, elsewhere func() bool) (*card.Card, error) {
	slugs := make([]string, len(tree.Cards))
	for i, card := range tree.Cards {
		slugs[i] = card.Slug
	}
	for _, slug := range draft.Needs {
		if tree.Card(slug) == nil {
			return nil, problem.Unknown(layout.SectionsDir, "section", slug, slugs, "plan it first, or pick one from `coldstart board`")
		}
	}
	slug := freeSlug(draft.Title, slugs, elsewhere)
	change := store.Change{Path: layout.CardFile(slug), Content: draft.Bytes()}
	files.add(change, nil)
	files.addMaps(tree, change)
	if files.err != nil {
		return nil, files.err
	}
	return tree.Card(slug), tree.Card(slug).Problems.Err()
}

func (o PlanOptions) draft() (card.Draft, error) {
	session := card.SessionDraft{Name: o.Title, Goal: frontmatter.Markdown(markdown.EscapeInline(o.Goal)), OneJob: markdown.OneLine(o.OneJob), Hints: true}
	var readErr, changesErr error
	session.Read, readErr = glob.FromFlag("--read", o.Read)
	session.Changes, changesErr = glob.FromFlag("--change", o.Changes)
	if err := cmp.Or(readErr, changesErr); err != nil {
		return card.Draft{}, err
	}
	for _, step := range lists.Trimmed(o.Steps) {
		session.Steps = append(session.Steps, card.StepDraft{Text: frontmatter.Plain(step)})
	}
	for _, line := range lists.Trimmed(o.Commands) {
		if strings.ContainsAny(line, "\r\n") {
			return card.Draft{}, fmt.Errorf("--check %s has a line break; join its commands with &&, or put them in a script", phrase.Quote(line))
		}
		// A check copied from a card still has its backticks, which a shell would take for a substitution.
		if spans := markdown.Inline(line); len(spans) == 1 && spans[0].Kind == markdown.Code {
			line = spans[0].Text
		}
		session.Checks = append(session.Checks, card.Check{Kind: card.CommandCheck, Text: line})
	}
	for _, text := range lists.Trimmed(o.Manual) {
		if !card.BeginsWithWords(text) {
			return card.Draft{}, fmt.Errorf("--manual %s begins with code, so it could be taken for a command; begin it with words", phrase.Quote(text))
		}
		session.Checks = append(session.Checks, card.Check{Kind: card.ManualCheck, Text: text})
	}
	draft := card.Draft{Title: markdown.OneLine(o.Title), Needs: lists.Union(lists.Trimmed(o.Needs), nil), Sessions: []card.SessionDraft{session}}
	if described := slices.Concat([]string{o.Goal, o.OneJob}, o.Read, o.Steps, o.Changes, o.Commands, o.Manual, o.Needs); draft.Title == "" && len(lists.Trimmed(described)) > 0 {
		return draft, errors.New("the flags describe a new card, which needs a title: `coldstart plan TITLE`")
	}
	return draft, nil
}
