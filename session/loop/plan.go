package loop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/queue"
)

// committedPlan returns HEAD, if the record on disk is the one that HEAD has.
func (r *runner) committedPlan(ctx context.Context) (head string, err error) {
	repo, inGit := r.root.Git()
	if !inGit {
		return "", errors.New("run needs git, to keep work on branches; run `git init`, and commit the plan")
	}
	status, err := repo.Status(ctx, r.prefix)
	if err != nil {
		return "", err
	}
	const fix = "commit it: a run works from HEAD, and sees nothing else"
	var problems problem.List
	var others []string
	for _, name := range status.Dirty {
		if role, _ := layout.RoleOf(name); !layout.InRecord(name) {
			others = append(others, name)
		} else if role != layout.MapRole && role != layout.PointerRole {
			problems = append(problems, problem.Problem{
				Path: name, Message: "this part of the plan is not committed", Fix: fix,
			})
		}
	}
	tracked, err := repo.Tracked(ctx, layout.ConfigFile, layout.RootMap, layout.SectionsMap, layout.DecisionsMap)
	if err != nil || len(problems) > 0 {
		return "", errors.Join(err, problems.Err())
	} else if !slices.Contains(tracked, layout.ConfigFile) {
		return "", problem.Refuse(layout.Dir, 0, "git ignores the record, so the plan is not committed", fix)
	}
	if here, err := pointer.Locate(ctx, r.root); err == nil && here.Unsaved() {
		return "", problem.Refuse(layout.PointerFile, 0, "the handoff that is typed here is not committed",
			"save it with `coldstart pause`, and "+fix)
	}
	if r.maps = slices.DeleteFunc(tracked, func(name string) bool { return !layout.IsMap(name) }); len(others) > 0 {
		r.say("The run works from HEAD, without your changes to " + phrase.List(others, mostNamed) + ".")
	}
	return status.Head, nil
}

// mostNamed bounds the items that one sentence names.
const mostNamed = 5

// A plan is the sections as the run's branch has them, and the part of them that the run may take.
type plan struct {
	tree    *record.Tree
	commit  string           // that the tree has caught up with; empty for the run's start
	wanted  []string         // slugs
	planned map[string][]int // the numbers of each section's sessions at the start; any others are follow-ups
}

// loadPlan reads the checkout's sections, and picks those that are named or, with no names, all unfinished ones.
func loadPlan(ctx context.Context, root *store.Root, names []string) (*plan, error) {
	tree, err := record.LoadSections(ctx, root)
	if err != nil {
		return nil, err
	}
	p := &plan{tree: tree, wanted: lists.Union(names, nil), planned: make(map[string][]int)}
	var slugs []string
	for _, section := range tree.Cards {
		slugs, p.planned[section.Slug] = append(slugs, section.Slug), []int{}
		for _, planned := range section.Sessions {
			p.planned[section.Slug] = append(p.planned[section.Slug], planned.Number)
		}
		if len(names) == 0 && !history.In(tree, section.Slug).Finished() {
			p.wanted = append(p.wanted, section.Slug)
		}
	}
	for _, slug := range names {
		if tree.Card(slug) == nil {
			return nil, problem.Unknown(layout.SectionsDir, "section", slug, slugs, "pick one from `coldstart board`")
		} else if history.In(tree, slug).Finished() {
			return nil, problem.Refuse(layout.CardFile(slug), 0, "every session here is already finished",
				"add a session to the card, or pick from `coldstart board`")
		}
	}
	return p, nil
}

// loadQueue returns the queue as it is on the run's branch.
func (r *runner) loadQueue(ctx context.Context) (*queue.Queue, error) {
	run := r.journal.Read()
	if err := r.updatePlan(ctx, run.Start, run.Tip); err != nil {
		return nil, err
	}
	q, err := queue.Of(ctx, r.plan.tree)
	if err != nil {
		return nil, err
	}
	_, build := session.Live(r.root)
	for _, item := range q.Items {
		slug := item.Section.Slug
		// An agent that runs on into another section has no claim to it.
		item.TakenBy = slices.DeleteFunc(item.TakenBy, func(by string) bool {
			return strings.Contains(by, r.journal.ID)
		})
		if _, ours := run.Sections[slug]; ours {
			item.TakenBy = nil
		}
		if build != nil && build.Section == slug {
			item.TakenBy = append(item.TakenBy, "this checkout")
		}
	}
	return q, nil
}

// updatePlan gives the plan the cards and records that the run has merged.
func (r *runner) updatePlan(ctx context.Context, start, tip string) error {
	if r.plan.commit == "" {
		r.plan.commit = start
	}
	changes, err := r.diff(ctx, r.plan.commit, tip)
	if err != nil {
		return err
	}
	var files []store.Change
	for _, change := range changes {
		if role, _ := layout.RoleOf(change.Path); role == layout.CardRole || role == layout.CloseRole {
			content, err := r.git.Content(ctx, change.New.ID)
			if err != nil {
				return err
			}
			files = append(files, store.Change{Path: change.Path, Content: content})
		}
	}
	r.plan.tree.Apply(files...)
	r.plan.commit = tip
	return nil
}

// diff returns what differs between two commits or trees in the project's folder, with paths from there.
func (r *runner) diff(ctx context.Context, from, to string) ([]git.Change, error) {
	changes, err := r.git.Diff(ctx, from, to)
	return r.inProject(changes), err
}

// inProject returns the changes in the project's folder, with paths from there.
func (r *runner) inProject(changes []git.Change) []git.Change {
	var inside []git.Change
	for _, change := range changes {
		if name, below := strings.CutPrefix(change.Path, r.prefix); below {
			change.Path = name
			inside = append(inside, change)
		}
	}
	return inside
}

// allows reports whether a session is one that the run was given, and not one that an agent added.
func (p *plan) allows(slug string, next *card.Session) bool {
	return slices.Contains(p.wanted, slug) && next != nil && slices.Contains(p.planned[slug], next.Number)
}
