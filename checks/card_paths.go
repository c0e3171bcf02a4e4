package checks

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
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
	for _, card := range p.tree.Cards {
		if !p.sound(card.Source) {
			continue
		}
		var coming []string // what the open sessions so far may create
		for _, session := range card.Sessions {
			if session.Status != record.StatusOpen {
				continue
			}
			paths += len(session.Read) + len(session.Changes)
			for _, item := range session.Changes {
				if judge.wellFormed(card, item) {
					coming = append(coming, item.Path)
				}
			}
			for _, item := range session.Read {
				if judge.wellFormed(card, item) {
					judge.readable(card, item, coming)
				}
			}
		}
	}
	p.judged(paths, "path")
	return nil
}

// wellFormed reports whether an entry is a path or glob inside the project.
func (j pathJudge) wellFormed(card *record.Card, item record.PathItem) bool {
	problem := record.Problem{Path: card.Path, Line: item.Line}
	switch {
	case record.IsURL(item.Path):
		return false
	case record.Escapes(item.Path):
		problem.Message, problem.Fix = record.Quote(item.Path)+" leaves the project", "write it relative to the root"
	case !record.ValidGlob(item.Path) && j.stat(item.Path) != nil:
		problem.Message, problem.Fix = record.GlobFault(item.Path)
	case !j.tree.Judges(item.Path) && record.AsProblems(j.stat(item.Path)) != nil:
		cause := record.AsProblems(j.stat(item.Path))[0]
		problem.Message, problem.Fix = record.Quote(item.Path)+" cannot be followed: "+cause.Message, "name a file inside the project"
	default:
		return true
	}
	j.report(problem)
	return false
}

func (j pathJudge) readable(card *record.Card, item record.PathItem, coming []string) {
	switch name := item.Path; {
	case !j.tree.Judges(name):
		if !record.IsGlob(name) && errors.Is(j.stat(name), fs.ErrNotExist) {
			j.noteAbsent(name, card.Path, item.Line)
		}
	case j.inTree(name):
	case !record.InRecord(name) && record.AnyCovers(coming, name), slices.Contains(coming, name):
		j.notef("%s:%d names %s, which is still to be written", card.Path, item.Line, name)
	default:
		j.report(record.Problem{
			Path: card.Path, Line: item.Line, Message: record.Quote(name) + " does not exist",
			Fix: "correct the path, which is relative to the root, or take it off the list",
		})
	}
}

func (j pathJudge) inTree(name string) bool {
	if name == "." || j.tree.File(name) != nil || j.tree.HasFolder(name) {
		return true
	}
	matches, known := j.globs[name]
	if !known && record.IsGlob(name) {
		matches = slices.ContainsFunc(j.tree.Files, func(file *record.File) bool { return record.Covers(name, file.Path) })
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
