package checks

import (
	"context"
	"path"
	"strings"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func portableNames() class {
	// Other bad names cannot be planted on the systems that they are bad for.
	const bad = layout.Dir + "/a\x7f"
	return class{
		name:    "portable-names",
		summary: "Every file can be checked out on Linux, macOS and Windows",
		doc: "Catches names that differ only in letter case or in how an accent is encoded, names that Windows refuses, " +
			"and names with control characters. It also catches what is not a plain file: a pipe, " +
			"or a symbolic link that dangles, loops or leaves the root.",
		scope:    bothShapes,
		run:      runPortableNames,
		selfTest: selfTest{defects: []defect{{plant: hermetic.Files{bad: ""}, subject: bad, says: "control character"}}},
	}
}

func runPortableNames(_ context.Context, p *pass) error {
	type foldedName struct{ folder, base string }
	spellings := make(map[foldedName]string, 2*len(p.tree.Files)) // with their folders
	for _, file := range p.tree.Files {
		if file.Irregular != nil {
			p.report(*file.Irregular)
		}
		// The file, then each folder above it that has not been seen.
		for name := file.Path; name != ""; {
			folder, base := path.Split(name)
			key := foldedName{folder, layout.Folded(base)}
			first, seen := spellings[key]
			if first == name {
				break
			}
			spellings[key] = name
			if seen {
				p.report(problem.Problem{Path: name, Message: "on macOS or Windows this is the same name as " + first, Fix: "rename one of them"})
			}
			if fault := layout.NameFault(base); fault != "" {
				p.report(problem.Problem{Path: name, Message: fault, Fix: "rename it"})
			}
			name = strings.TrimSuffix(folder, "/")
		}
	}
	p.judged(len(spellings), "name")
	return nil
}
