package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

func pointerShape() checks.Class {
	return checks.Class{
		Name:    "pointer-shape",
		Summary: "The pointer is well-formed",
		Doc: "The front matter of PROGRESS.md is this checkout's place in the work. If the file is there, it " +
			"must parse as YAML, with a known mode and values of the right kind. Unknown keys, comments and the " +
			"text below it are left alone.",
		Run: func(_ context.Context, p *checks.Pass) error {
			p.Report(p.Tree.Pointer.Problems...)
			return nil
		},
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{
				Plant:   hermetic.Files{layout.PointerFile: "---\nmode: asleep\n---\n"},
				Subject: layout.PointerFile, Says: "asleep",
			},
		}},
	}
}
