package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

func conflictMarkers() class {
	const merge = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
	return class{
		name:    "conflict-markers",
		summary: "No text file holds an unfinished merge",
		doc: "A file with git's conflict markers says two things at once. A marker counts only at the start of a line " +
			"and with its closing partner, so prose can still mention one. It reads the maps, and the files that `text-encoding` does.",
		scope: bothShapes,
		run:   runConflictMarkers,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{layout.CoreFile: merge}, subject: layout.CoreFile, says: "unfinished merge"},
			{plant: hermetic.Files{layout.RootMap: merge}, subject: layout.RootMap, says: "unfinished merge"},
		}},
	}
}

func runConflictMarkers(_ context.Context, p *pass) error {
	p.needsEveryText()
	texts := 0
	for _, file := range p.tree.Files {
		line := file.ConflictLine
		if !p.legible(file) {
			if !layout.IsMap(file.Path) || file.Irregular != nil {
				continue
			}
			// Loading passes the maps by, and they are what merges trip on most.
			text, err := p.tree.ReadGenerated(file.Path)
			if problems := problem.From(err); problems != nil {
				p.unjudged(problems[0])
			} else if err != nil {
				return err
			}
			line = textfile.ConflictLine(textfile.Normalize(text))
		}
		if texts++; line > 0 {
			p.report(frontmatter.ConflictProblem(file.Path, line))
		}
	}
	p.judged(texts, "text file")
	return nil
}
