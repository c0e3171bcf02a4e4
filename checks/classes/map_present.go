package classes

import (
	"context"
	"errors"
	"io/fs"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

const regenerate = "run `coldstart regenerate`"

func mapPresent() checks.Class {
	return checks.Class{
		Name:    "map-present",
		Summary: "Every generated file is there",
		Doc: "The three maps, and each file under `projections` in config.yaml, must exist, unless git ignores it. " +
			"This class runs no generator; `map-drift` judges what the files hold.",
		Run: runMapPresent,
		SelfTest: checks.SelfTest{
			Generated: projections.Maps,
			Defects: []checks.Defect{
				{
					Plant: hermetic.Files{layout.SectionsMap: hermetic.Gone}, Subject: layout.SectionsMap,
					Says: "missing",
				},
			},
		},
	}
}

func runMapPresent(_ context.Context, p *checks.Pass) error {
	names := []string{layout.RootMap, layout.SectionsMap, layout.DecisionsMap}
	for _, projection := range p.Tree.Config.Projections {
		names = append(names, projection.File)
	}
	for _, name := range names {
		// The tree goes first, since a close has its maps only in memory.
		if file := p.Tree.File(name); file != nil {
			if file.Irregular != nil {
				p.Report(*file.Irregular)
			}
			continue
		}
		info, err := p.Tree.Root.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if err := judgeMissing(p, name); err != nil {
				return err
			}
		case err == nil && !info.Mode().IsRegular():
			p.Report(problem.Problem{
				Path: name, Message: "something that is not a file is in its place",
				Fix: "move that away, and " + regenerate,
			})
		case p.ReportOrReturn(err) != nil:
			return err
		}
	}
	p.NoteChecked(len(names), "generated file")
	return nil
}

// judgeMissing reports a generated file that is not there, unless it is optional.
func judgeMissing(p *checks.Pass, name string) error {
	switch optional, err := p.Optional(name); {
	case err != nil:
		return err
	case optional:
		p.Notef("%s is not here, and git ignores it; `coldstart regenerate` writes it", name)
	default:
		p.Report(problem.Problem{Path: name, Message: "the generated file is missing", Fix: regenerate})
	}
	return nil
}
