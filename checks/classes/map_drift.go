package classes

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func mapDrift(config record.Config) checks.Class {
	return checks.Class{
		Name:    "map-drift",
		Summary: "Generated files match their sources",
		Doc: "The maps are made again in memory, the project's own generators are run, and the results are compared " +
			"with the files. A difference is shown as a unified diff. A generated page whose source is gone is an " +
			"orphan. Line ends are not drift, nor is the padding of a map's tables.\n\n" +
			"A file that git ignores may be absent. An ignored map may also be out of date, as it is after a pull, " +
			"unless text was added above or below what was generated.",
		Run:      runMapDrift,
		Commands: len(config.Projections) > 0,
		SelfTest: checks.SelfTest{
			Generated: projections.Maps,
			Defects: []checks.Defect{
				{Plant: hermetic.Files{testCard: "# Renamed\n"}, Subject: layout.SectionsMap, Says: "differs"},
			},
		},
	}
}

func runMapDrift(ctx context.Context, p *checks.Pass) error {
	orphans, err := projections.Orphans(p.Tree)
	if err := p.ReportOrReturn(err); err != nil {
		return err
	}
	maps := p.Maps
	if maps == nil {
		maps = projections.Maps(p.Tree)
	}
	wanted := slices.Concat(maps, orphans)
	var broken []error
	for _, projection := range p.Tree.Config.Projections {
		if skip, err := isAbsentAndOptional(p, projection.File); skip || err != nil {
			broken = append(broken, err)
			continue
		}
		p.Progressf("generating %s", projection.File)
		switch file, err := projections.Generate(ctx, p.Tree.Root, projection); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			broken = append(broken, p.ReportOrReturn(err))
		default:
			wanted = append(wanted, file)
		}
	}
	return errors.Join(append(broken, compareGenerated(p, wanted))...)
}

// isAbsentAndOptional reports whether a file is both absent and optional, so that there
// is nothing to compare a generator's output with.
func isAbsentAndOptional(p *checks.Pass, name string) (bool, error) {
	if _, err := p.Tree.Root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return p.Optional(name)
}

// compareGenerated reports each file that is not as wanted.
func compareGenerated(p *checks.Pass, wanted []projections.File) error {
	for _, file := range wanted {
		comparison, err := projections.Compare(p.Tree, file)
		switch comparison.State {
		case projections.Same, projections.Restyled:
		case projections.Missing:
			err = judgeMissing(p, file.Path)
		case projections.Orphaned:
			p.Report(problem.Problem{
				Path: file.Path, Message: "the file was generated, and its source is gone", Fix: regenerate,
			})
		case projections.Differs:
			err = judgeDifference(p, comparison)
		}
		if err := p.ReportOrReturn(err); err != nil {
			return err
		}
	}
	p.NoteChecked(len(wanted), "generated file")
	return nil
}

// judgeDifference lets an ignored map fall behind: a pull or a switch of
// branches changes its sources and leaves it as it was, through nobody's fault.
func judgeDifference(p *checks.Pass, comparison projections.Comparison) error {
	if layout.IsMap(comparison.Path) && comparison.LooksGenerated() {
		if optional, err := p.Optional(comparison.Path); err != nil {
			return err
		} else if optional {
			p.Notef("%s is out of date, and git ignores it; `coldstart regenerate` rewrites it", comparison.Path)
			return nil
		}
	}
	line, diff := comparison.Diff()
	p.Report(problem.Problem{
		Path: comparison.Path, Line: line, Detail: diff,
		Message: "the file differs from what its sources generate", Fix: regenerate,
	})
	return nil
}
