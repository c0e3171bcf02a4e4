package checks

import (
	"context"
	"errors"
	"io/fs"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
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
			defects:   []defect{{plant: hermetic.Files{record.SectionsMap: hermetic.Gone}, subject: record.SectionsMap, says: "missing"}},
		},
	}
}

func runMapPresent(_ context.Context, p *pass) error {
	maps := []string{record.RootMap, record.SectionsMap, record.DecisionsMap}
	for _, name := range maps {
		if file := p.tree.File(name); file == nil {
			p.report(missingProjection(name))
		} else if file.Irregular != nil {
			p.report(*file.Irregular)
		}
	}
	for _, projection := range p.tree.Config.Projections {
		info, err := p.tree.Root.Stat(projection.File)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			p.report(missingProjection(projection.File))
		case err == nil && !info.Mode().IsRegular():
			p.report(record.Problem{Path: projection.File, Message: "something that is not a file is in its place", Fix: "move that away, and " + regenerate})
		case p.reportOrReturn(err) != nil:
			return err
		}
	}
	p.judged(len(maps)+len(p.tree.Config.Projections), "generated file")
	return nil
}

func missingProjection(name string) record.Problem {
	return record.Problem{Path: name, Message: "the generated file is missing", Fix: regenerate}
}
