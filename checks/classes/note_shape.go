package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

func noteShape() checks.Class {
	const note = layout.NotesDir + "/n.md"
	return checks.Class{
		Name:    "note-shape",
		Summary: "Notes are well-formed",
		Doc: "A note needs no front matter. Where it has some, its date must be unambiguous and its paths inside " +
			"the project, or it would never reach the sessions that it is for.",
		Run: func(_ context.Context, p *checks.Pass) error {
			for _, note := range p.Tree.Notes {
				p.Report(note.Problems...)
			}
			p.NoteChecked(len(p.Tree.Notes), "note")
			return nil
		},
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{note: "Plain words.\n"},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{note: "---\npaths: [../x]\n---\n"}, Subject: note, Says: "../x"},
			},
		},
	}
}
