package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

func pointerShape() class {
	return class{
		name:    "pointer-shape",
		summary: "The pointer is present and well-formed",
		doc: "The front matter of PROGRESS.md is the handoff between sessions. It must parse as YAML, with a known mode " +
			"and values of the right kind. Unknown keys, comments and the text below it are left alone.",
		scope: bothShapes,
		run: func(_ context.Context, p *pass) error {
			p.report(p.tree.Pointer.Problems...)
			return nil
		},
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{layout.PointerFile: "---\nmode: asleep\n---\n"}, subject: layout.PointerFile, says: "asleep"},
			{plant: hermetic.Files{layout.PointerFile: hermetic.Gone}, subject: layout.PointerFile, says: "missing"},
		}},
	}
}
