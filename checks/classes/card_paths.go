package classes

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func cardPaths() checks.Class {
	return checks.Class{
		Name:    "card-paths",
		Summary: "Open sessions name paths that make sense",
		Doc: "Each entry under Read or Changes must be a valid path or glob inside the project. A record file under " +
			"Read must exist, unless the Changes of this or an earlier open session name it. A missing application " +
			"file is a note. Finished sessions are history, and are left alone.",
		Run: runCardPaths,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant: hermetic.Files{testCard: testSession + "### Changes\n- `../x`\n"}, Subject: testCard,
				Says: "leaves the project",
			},
			{
				Plant: hermetic.Files{testCard: testSession + "### Read\n- `.coldstart/gone.md`\n"}, Subject: testCard,
				Says: "does not exist",
			},
		}},
	}
}

// A pathJudge remembers its answers, since many cards name the same files.
type pathJudge struct {
	*checks.Pass
	stats map[string]error
	globs map[string]bool
}

func runCardPaths(_ context.Context, p *checks.Pass) error {
	judge := pathJudge{p, make(map[string]error), make(map[string]bool)}
	paths := 0
	for _, plan := range p.Tree.Cards {
		if !p.RequireValid(plan.Source) {
			continue
		}
		var planned []string // what the open sessions so far may create
		for _, session := range plan.Sessions {
			if session.Status != card.StatusOpen {
				continue
			}
			paths += len(session.Read) + len(session.Changes)
			for _, item := range session.Changes {
				if judge.wellFormed(plan, item) {
					planned = append(planned, item.Path)
				}
			}
			for _, item := range session.Read {
				if judge.wellFormed(plan, item) {
					if err := judge.readable(plan, item, planned); err != nil {
						return err
					}
				}
			}
		}
	}
	p.NoteChecked(paths, "path")
	return nil
}

// wellFormed reports whether an entry is a path or glob inside the project.
func (j pathJudge) wellFormed(plan *card.Card, item card.PathItem) bool {
	found := problem.Problem{Path: plan.Path, Line: item.Line}
	switch {
	case glob.IsURL(item.Path):
		return false
	case glob.Escapes(item.Path):
		found.Message, found.Fix = phrase.Quote(item.Path)+" leaves the project", "write it relative to the root"
	case !glob.Valid(item.Path) && j.stat(item.Path) != nil:
		found.Message, found.Fix = glob.Fault(item.Path)
	case !j.Tree.Judges(item.Path) && problem.From(j.stat(item.Path)) != nil:
		cause := problem.From(j.stat(item.Path))[0]
		found.Message, found.Fix = phrase.Quote(item.Path)+" cannot be followed: "+cause.Message,
			"name a file inside the project"
	default:
		return true
	}
	j.Report(found)
	return false
}

func (j pathJudge) readable(plan *card.Card, item card.PathItem, planned []string) error {
	switch name := item.Path; {
	case !j.Tree.Judges(name):
		if !glob.HasWildcards(name) && errors.Is(j.stat(name), fs.ErrNotExist) {
			j.NoteAbsent(name, plan.Path, item.Line)
		}
	case j.OnlyHere(name) && !j.OnlyHere(plan.Path) && !slices.Contains(planned, name):
		j.Report(problem.Problem{
			Path: plan.Path, Line: item.Line, Message: "the list names " + phrase.Quote(name) + ignoredByGit,
			Fix: ignoredFix + ", or take it off the list",
		})
	case j.inTree(name):
	case !layout.InRecord(name) && glob.AnyCovers(planned, name), slices.Contains(planned, name):
		j.Notef("%s:%d names %s, which is still to be written", plan.Path, item.Line, name)
	default:
		if optional, err := j.Optional(name); optional || err != nil {
			return err
		}
		j.Report(problem.Problem{
			Path: plan.Path, Line: item.Line, Message: phrase.Quote(name) + " does not exist",
			Fix: "correct the path, which is relative to the root, or take it off the list",
		})
	}
	return nil
}

func (j pathJudge) inTree(name string) bool {
	if name == "." || j.Tree.File(name) != nil || j.Tree.HasFolder(name) {
		return true
	}
	matches, known := j.globs[name]
	if !known && glob.HasWildcards(name) {
		matches = slices.ContainsFunc(j.Tree.Files,
			func(file *record.File) bool { return glob.Covers(name, file.Path) })
		j.globs[name] = matches
	}
	return matches
}

func (j pathJudge) stat(name string) error {
	err, known := j.stats[name]
	if !known {
		_, err = j.Tree.Root.Stat(name)
		j.stats[name] = err
	}
	return err
}
