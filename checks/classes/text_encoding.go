package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

func textEncoding() checks.Class {
	return checks.Class{
		Name:    "text-encoding",
		Summary: "Text files are UTF-8 and within the limits",
		Doc: "Text that cannot be decoded, is too large or nests too deep cannot be judged by any other class. A " +
			"byte order mark and CRLF line ends are fine.\n\n" +
			"The text files are Markdown and the record's own YAML, TSV and JSON and, in a harness root, every " +
			"classified file. Files of the kind `asset` are not read.",
		Run: runTextEncoding,
		SelfTest: checks.SelfTest{Defects: []checks.Defect{
			{Plant: hermetic.Files{layout.CoreFile: "caf\xe9\n"}, Subject: layout.CoreFile, Says: "not UTF-8"},
		}},
	}
}

func runTextEncoding(_ context.Context, p *checks.Pass) error {
	requireRegistry(p)
	texts := 0
	for _, file := range p.Tree.Files {
		if file.Undecodable != nil {
			p.Report(*file.Undecodable)
		}
		if file.IsText || file.Undecodable != nil {
			texts++
		}
	}
	p.NoteChecked(texts, "text file")
	return nil
}
