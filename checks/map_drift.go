package checks

import (
	"context"
	"errors"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func mapDrift(config record.Config) class {
	return class{
		name:    "map-drift",
		summary: "Generated files match their sources",
		doc: "The maps are made again in memory, the project's own generators are run, and the results are compared with " +
			"the files. A difference is shown as a unified diff. A generated page whose source is gone is an orphan. " +
			"Line ends are not drift.",
		scope:    bothShapes,
		run:      runMapDrift,
		commands: len(config.Projections) > 0,
		selfTest: selfTest{
			generated: projections.Maps,
			defects:   []defect{{plant: hermetic.Files{testCard: "# Renamed\n"}, subject: layout.SectionsMap, says: "differs"}},
		},
	}
}

func runMapDrift(ctx context.Context, p *pass) error {
	orphans, err := projections.Orphans(p.tree)
	if err := p.reportOrReturn(err); err != nil {
		return err
	}
	wanted := append(projections.Maps(p.tree), orphans...)
	var broken []error
	for _, projection := range p.tree.Config.Projections {
		p.progressf("generating %s", projection.File)
		switch file, err := projections.Generate(ctx, p.tree.Root, projection); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			broken = append(broken, p.reportOrReturn(err))
		default:
			wanted = append(wanted, file)
		}
	}
	return errors.Join(append(broken, compareGenerated(p, wanted))...)
}

// compareGenerated reports each file that is not as wanted.
func compareGenerated(p *pass, wanted []projections.File) error {
	for _, file := range wanted {
		comparison, err := projections.Compare(p.tree, file)
		if err := p.reportOrReturn(err); err != nil {
			return err
		}
		switch comparison.State {
		case projections.Same:
		case projections.Missing:
			p.report(missingProjection(file.Path))
		case projections.Orphaned:
			p.report(problem.Problem{Path: file.Path, Message: "the file was generated, and its source is gone", Fix: regenerate})
		case projections.Differs:
			line, diff := comparison.Diff()
			p.report(problem.Problem{Path: file.Path, Line: line, Message: "the file differs from what its sources generate", Fix: regenerate, Detail: diff})
		}
	}
	p.judged(len(wanted), "generated file")
	return nil
}
