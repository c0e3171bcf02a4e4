package classes

import (
	"context"
	"path"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func portableNames() checks.Class {
	// Other bad names cannot be planted on the systems that they are bad for.
	const bad = layout.Dir + "/a\x7f"
	return checks.Class{
		Name:    "portable-names",
		Summary: "Every file can be checked out on Linux, macOS and Windows",
		Doc: "Catches names that differ only in letter case or in how an accent is encoded, names that Windows " +
			"refuses, and names with control characters. It also catches what is not a plain file: a pipe, or a " +
			"symbolic link that dangles, loops or leaves the root.",
		Run: runPortableNames,
		SelfTest: checks.SelfTest{
			Defects: []checks.Defect{{Plant: hermetic.Files{bad: ""}, Subject: bad, Says: "control character"}},
		},
	}
}

func runPortableNames(_ context.Context, p *checks.Pass) error {
	type foldedName struct{ folder, base string }
	spellings := make(map[foldedName]string, 2*len(p.Tree.Files)) // with their folders
	for _, file := range p.Tree.Files {
		if file.Irregular != nil {
			p.Report(*file.Irregular)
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
				p.Report(problem.Problem{
					Path: name, Message: "on macOS or Windows this is the same name as " + first,
					Fix: "rename one of them",
				})
			}
			if fault := layout.NameFault(base); fault != "" {
				p.Report(problem.Problem{Path: name, Message: fault, Fix: "rename it"})
			}
			name = strings.TrimSuffix(folder, "/")
		}
	}
	p.NoteChecked(len(spellings), "name")
	return nil
}
