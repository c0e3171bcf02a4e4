package session

import (
	"bytes"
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
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
)

// PlanOptions describe a new card. Without a Title there is none, and the rest must be empty.
type PlanOptions struct {
	Title, Goal, OneJob     string
	Read, Steps, Changes    []string
	Commands, Manual, Needs []string
	NoProof, ChangesTests   string // why the close need not make that run

	Later bool // only jot the card down: the mode and the pointer stay
	About string
}

// Planned is what Plan did.
type Planned struct {
	Mode    record.Mode `json:"mode"`
	Section string      `json:"section"` // the new one, or else the active one
	Card    string      `json:"card"`
	Created bool        `json:"created"`
	Later   bool        `json:"later"`
	Active  bool        `json:"active"`
	Lacks   []string    `json:"lacks"` // what keeps the card a stub
	TwoJobs bool        `json:"stop"`
}

// Plan declares a planning session and, given a title, writes a new card or fills in the follow-up of that name.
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
		here, err := pointer.Locate(ctx, root)
		if err != nil {
			return err
		}
		var files batch
		if here.Passed != nil && !here.Passed.Finished() && !options.Later {
			here = here.At(here.Passed, here.Passed.Current()) // a stub is what there is to plan
		}
		section, session, building := here.Section, here.Session, here.Building()
		if draft.Title != "" {
			if section, err = addCard(ctx, &files, root, draft, options.Later, elsewhere); err != nil {
				return err
			}
			session = section.Current()
			// The pointer moves to the new card, unless it is at real work that someone chose.
			movesOn := here.Section == nil || !here.Chosen || here.IsStub() && here.Mode != record.Plan
			if !options.Later && (movesOn || here.Slug() == section.Slug) {
				here = files.switchTo(ctx, here, here.At(section, session))
			}
		}
		if !options.Later && (draft.Title == "" || !building) {
			here.Mode = record.Plan
			files.addPointer(w, here)
		}
		planned = describePlan(here, section, session)
		planned.Created, planned.Later = draft.Title != "", options.Later
		return files.write(w)
	})
	return planned, err
}

func describePlan(here *pointer.Position, section *history.Section, session *card.Session) Planned {
	planned := Planned{Mode: here.Mode, Lacks: []string{}}
	if section != nil {
		planned.Section, planned.Card, planned.Active = section.Slug, section.Path, section.Slug == here.Slug()
		planned.Lacks, planned.TwoJobs = lists.OrEmpty(history.Lacks(session)), session != nil && session.TwoJobs()
	}
	return planned
}

func addCard(
	ctx context.Context, files *batch, root *store.Root, draft card.Draft, later bool, elsewhere func() bool,
) (*history.Section, error) {
	tree, err := record.Load(ctx, root)
	if err != nil {
		return nil, err
	}
	slugs := make([]string, len(tree.Cards))
	for i, card := range tree.Cards {
		slugs[i] = card.Slug
	}
	for _, slug := range draft.Needs {
		if tree.Card(slug) == nil {
			return nil, problem.Unknown(layout.SectionsDir, "section", slug, slugs,
				"plan it first, or pick one from `coldstart board`")
		}
	}
	slug, content := freeSlug(draft.Title, slugs, elsewhere), draft.Bytes()
	if followUp := findFollowUp(tree, draft.Title); followUp != nil && !later {
		slug = followUp.Slug
		if content, err = fillIn(root, followUp, draft); err != nil {
			return nil, err
		}
	}
	change := store.Change{Path: layout.CardFile(slug), Content: content}
	files.add(change, nil)
	tree.Apply(change)
	files.addMaps(tree)
	if files.err != nil {
		return nil, files.err
	}
	if len(tree.Card(slug).Lacks()) == 0 {
		files.afterwards(func() error { return proof.Planned(root, slug, change.Content) })
	}
	return history.In(tree, slug), tree.Card(slug).Problems.Err()
}

// findFollowUp returns the card with no session whose title or slug is the name, if there is one.
func findFollowUp(tree *record.Tree, name string) *card.Card {
	for _, plan := range tree.Cards {
		isNamed := plan.Slug == name || strings.EqualFold(plan.Title, name)
		if isNamed && len(plan.Sessions) == 0 && len(plan.Problems) == 0 {
			return plan
		}
	}
	return nil
}

// fillIn returns a follow-up's file with the draft added.
func fillIn(root *store.Root, followUp *card.Card, draft card.Draft) ([]byte, error) {
	text, err := root.ReadText(followUp.Path)
	if err != nil {
		return nil, err
	}
	if len(draft.Needs) > 0 && bytes.HasPrefix(text, []byte("---")) {
		return nil, problem.Refuse(followUp.Path, 1, "this follow-up has front matter, which --needs does not edit",
			"list the sections there under `needs:`, and leave out --needs")
	}
	return draft.Below(string(text)), nil
}

func (o PlanOptions) draft() (card.Draft, error) {
	session := card.SessionDraft{
		Name: o.Title, Goal: frontmatter.Markdown(markdown.EscapeInline(o.Goal)),
		OneJob: markdown.OneLine(o.OneJob),
	}
	session.NoProof, session.ChangesTests = markdown.OneLine(o.NoProof), markdown.OneLine(o.ChangesTests)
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
			return card.Draft{}, fmt.Errorf(
				"--check %s has a line break; join its commands with &&, or put them in a script",
				phrase.Quote(line))
		}
		// A check copied from a card still has its backticks, which a shell would take for a substitution.
		if spans := markdown.Inline(line); len(spans) == 1 && spans[0].Kind == markdown.Code {
			line = spans[0].Text
		}
		session.Checks = append(session.Checks, card.Check{Kind: card.CommandCheck, Text: line})
	}
	for _, text := range lists.Trimmed(o.Manual) {
		if !card.BeginsWithWords(text) {
			return card.Draft{}, fmt.Errorf(
				"--manual %s begins with code, so it could be taken for a command; begin it with words",
				phrase.Quote(text))
		}
		session.Checks = append(session.Checks, card.Check{Kind: card.ManualCheck, Text: text})
	}
	draft := card.Draft{
		Title: markdown.OneLine(o.Title), Needs: lists.Union(lists.Trimmed(o.Needs), nil),
		Prose: frontmatter.Paragraphs(o.About),
	}
	described := lists.Trimmed(slices.Concat([]string{o.Goal, o.OneJob, o.NoProof, o.ChangesTests},
		o.Read, o.Steps, o.Changes, o.Commands, o.Manual))
	if draft.Title == "" && (o.Later || o.About != "" || len(described)+len(draft.Needs) > 0) {
		return draft, errors.New("the flags describe a new card, which needs a title: `coldstart plan TITLE`")
	}
	if session.Hints = !o.Later; !o.Later || len(described) > 0 {
		draft.Sessions = []card.SessionDraft{session}
	}
	return draft, nil
}
