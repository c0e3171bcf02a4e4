package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

func conflictMarkers() checks.Class {
	const merge = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
	return checks.Class{
		Name:    "conflict-markers",
		Summary: "No text file holds an unfinished merge",
		Doc: "A file with git's conflict markers says two things at once. A marker counts only at the start of a " +
			"line and with its closing partner, so prose can still mention one. It reads the maps, and the files " +
			"that `text-encoding` does.",
		Run: runConflictMarkers,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{Plant: hermetic.Files{layout.CoreFile: merge}, Subject: layout.CoreFile, Says: "unfinished merge"},
			{Plant: hermetic.Files{layout.RootMap: merge}, Subject: layout.RootMap, Says: "unfinished merge"},
		}},
	}
}

func runConflictMarkers(_ context.Context, p *checks.Pass) error {
	requireRegistry(p)
	texts := 0
	for _, file := range p.Tree.Files {
		line := file.ConflictLine
		if !requireText(p, file) {
			if !layout.IsMap(file.Path) || file.Irregular != nil {
				continue
			}
			// Load does not read the maps, and they conflict most often.
			text, err := p.Tree.ReadGenerated(file.Path)
			if problems := problem.From(err); problems != nil {
				p.CannotJudge(problems[0])
			} else if err != nil {
				return err
			}
			line = textfile.ConflictLine(textfile.Normalize(text))
		}
		if texts++; line > 0 {
			p.Report(frontmatter.ConflictProblem(file.Path, line))
		}
	}
	p.NoteChecked(texts, "text file")
	return nil
}
