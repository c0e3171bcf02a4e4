package classes

import (
	"context"
	"errors"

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
		Doc: "The maps are made again in memory, the project's own generators are run, and the results are compared with " +
			"the files. A difference is shown as a unified diff. A generated page whose source is gone is an orphan. " +
			"Line ends are not drift.",
		Run:      runMapDrift,
		Commands: len(config.Projections) > 0,
		SelfTest: checks.SelfTest{
			Generated: projections.Maps,
			Defects:   []checks.Defect{{Plant: hermetic.Files{testCard: "# Renamed\n"}, Subject: layout.SectionsMap, Says: "differs"}},
		},
	}
}

func runMapDrift(ctx context.Context, p *checks.Pass) error {
	orphans, err := projections.Orphans(p.Tree)
	if err := p.ReportOrReturn(err); err != nil {
		return err
	}
	wanted := append(projections.Maps(p.Tree), orphans...)
	var broken []error
	for _, projection := range p.Tree.Config.Projections {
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

// compareGenerated reports each file that is not as wanted.
func compareGenerated(p *checks.Pass, wanted []projections.File) error {
	for _, file := range wanted {
		comparison, err := projections.Compare(p.Tree, file)
		if err := p.ReportOrReturn(err); err != nil {
			return err
		}
		switch comparison.State {
		case projections.Same:
		case projections.Missing:
			p.Report(missingProjection(file.Path))
		case projections.Orphaned:
			p.Report(problem.Problem{Path: file.Path, Message: "the file was generated, and its source is gone", Fix: regenerate})
		case projections.Differs:
			line, diff := comparison.Diff()
			p.Report(problem.Problem{Path: file.Path, Line: line, Message: "the file differs from what its sources generate", Fix: regenerate, Detail: diff})
		}
	}
	p.Judged(len(wanted), "generated file")
	return nil
}
