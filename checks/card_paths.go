package checks

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func cardPaths() class {
	return class{
		name:    "card-paths",
		summary: "Open sessions name paths that make sense",
		doc: "Each entry under Read or Changes must be a valid path or glob inside the project. A record file under Read " +
			"must exist, unless the Changes of this or an earlier open session name it. " +
			"A missing application file is a note. Finished sessions are history, and are left alone.",
		scope: bothShapes,
		run:   runCardPaths,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{testCard: testSession + "### Changes\n- `../x`\n"}, subject: testCard, says: "leaves the project"},
			{plant: hermetic.Files{testCard: testSession + "### Read\n- `.coldstart/gone.md`\n"}, subject: testCard, says: "does not exist"},
		}},
	}
}

// A pathJudge remembers its answers, since many cards name the same files.
type pathJudge struct {
	*pass
	stats map[string]error
	globs map[string]bool
}

func runCardPaths(_ context.Context, p *pass) error {
	judge := pathJudge{p, make(map[string]error), make(map[string]bool)}
	paths := 0
	for _, plan := range p.tree.Cards {
		if !p.sound(plan.Source) {
			continue
		}
		var coming []string // what the open sessions so far may create
		for _, session := range plan.Sessions {
			if session.Status != card.StatusOpen {
				continue
			}
			paths += len(session.Read) + len(session.Changes)
			for _, item := range session.Changes {
				if judge.wellFormed(plan, item) {
					coming = append(coming, item.Path)
				}
			}
			for _, item := range session.Read {
				if judge.wellFormed(plan, item) {
					judge.readable(plan, item, coming)
				}
			}
		}
	}
	p.judged(paths, "path")
	return nil
}

// wellFormed reports whether an entry is a path or glob inside the project.
func (j pathJudge) wellFormed(card *card.Card, item card.PathItem) bool {
	found := problem.Problem{Path: card.Path, Line: item.Line}
	switch {
	case glob.IsURL(item.Path):
		return false
	case glob.Escapes(item.Path):
		found.Message, found.Fix = phrase.Quote(item.Path)+" leaves the project", "write it relative to the root"
	case !glob.Valid(item.Path) && j.stat(item.Path) != nil:
		found.Message, found.Fix = glob.Fault(item.Path)
	case !j.tree.Judges(item.Path) && problem.From(j.stat(item.Path)) != nil:
		cause := problem.From(j.stat(item.Path))[0]
		found.Message, found.Fix = phrase.Quote(item.Path)+" cannot be followed: "+cause.Message, "name a file inside the project"
	default:
		return true
	}
	j.report(found)
	return false
}

func (j pathJudge) readable(card *card.Card, item card.PathItem, coming []string) {
	switch name := item.Path; {
	case !j.tree.Judges(name):
		if !glob.HasWildcards(name) && errors.Is(j.stat(name), fs.ErrNotExist) {
			j.noteAbsent(name, card.Path, item.Line)
		}
	case j.inTree(name):
	case !layout.InRecord(name) && glob.AnyCovers(coming, name), slices.Contains(coming, name):
		j.notef("%s:%d names %s, which is still to be written", card.Path, item.Line, name)
	default:
		j.report(problem.Problem{
			Path: card.Path, Line: item.Line, Message: phrase.Quote(name) + " does not exist",
			Fix: "correct the path, which is relative to the root, or take it off the list",
		})
	}
}

func (j pathJudge) inTree(name string) bool {
	if name == "." || j.tree.File(name) != nil || j.tree.HasFolder(name) {
		return true
	}
	matches, known := j.globs[name]
	if !known && glob.HasWildcards(name) {
		matches = slices.ContainsFunc(j.tree.Files, func(file *record.File) bool { return glob.Covers(name, file.Path) })
		j.globs[name] = matches
	}
	return matches
}

func (j pathJudge) stat(name string) error {
	err, known := j.stats[name]
	if !known {
		_, err = j.tree.Root.Stat(name)
		j.stats[name] = err
	}
	return err
}
