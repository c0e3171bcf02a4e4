package checks

import (
	"context"
	"errors"
	"io/fs"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

const regenerate = "run `coldstart regenerate`"

func mapPresent() class {
	return class{
		name:    "map-present",
		summary: "Every generated file is there",
		doc: "The three maps, and each file under `projections` in config.yaml, must exist. " +
			"This class runs no generator; `map-drift` judges what the files hold.",
		scope: bothShapes,
		run:   runMapPresent,
		selfTest: selfTest{
			generated: projections.Maps,
			defects:   []defect{{plant: hermetic.Files{layout.SectionsMap: hermetic.Gone}, subject: layout.SectionsMap, says: "missing"}},
		},
	}
}

func runMapPresent(_ context.Context, p *pass) error {
	names := []string{layout.RootMap, layout.SectionsMap, layout.DecisionsMap}
	for _, projection := range p.tree.Config.Projections {
		names = append(names, projection.File)
	}
	for _, name := range names {
		// The tree goes first, since a close has its maps only in memory.
		if file := p.tree.File(name); file != nil {
			if file.Irregular != nil {
				p.report(*file.Irregular)
			}
			continue
		}
		info, err := p.tree.Root.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			p.report(missingProjection(name))
		case err == nil && !info.Mode().IsRegular():
			p.report(problem.Problem{Path: name, Message: "something that is not a file is in its place", Fix: "move that away, and " + regenerate})
		case p.reportOrReturn(err) != nil:
			return err
		}
	}
	p.judged(len(names), "generated file")
	return nil
}

func missingProjection(name string) problem.Problem {
	return problem.Problem{Path: name, Message: "the generated file is missing", Fix: regenerate}
}
