package checks

import (
	"context"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

func textEncoding() class {
	return class{
		name:    "text-encoding",
		summary: "Text files are UTF-8 and within the limits",
		doc: "Text that cannot be decoded, is too large or nests too deep cannot be judged by any other class. " +
			"A byte order mark and CRLF line ends are fine.\n\n" +
			"The text files are Markdown and the record's own YAML, TSV and JSON and, in a harness root, every classified file. " +
			"Files of the kind `asset` are not read.",
		scope: bothShapes,
		run:   runTextEncoding,
		selfTest: selfTest{defects: []defect{
			{plant: hermetic.Files{layout.CoreFile: "caf\xe9\n"}, subject: layout.CoreFile, says: "not UTF-8"},
		}},
	}
}

func runTextEncoding(_ context.Context, p *pass) error {
	p.needsEveryText()
	texts := 0
	for _, file := range p.tree.Files {
		if file.Undecodable != nil {
			p.report(*file.Undecodable)
		}
		if file.IsText || file.Undecodable != nil {
			texts++
		}
	}
	p.judged(texts, "text file")
	return nil
}
