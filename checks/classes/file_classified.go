package classes

import (
	"context"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

func fileClassified() checks.Class {
	const stray = layout.Dir + "/stray.txt"
	return checks.Class{
		Name:    "file-classified",
		Summary: "A row of the registry says what each file is for",
		Doc: "A file that no row matches is one that nobody has accounted for. On a mount this covers the record; in " +
			"a harness root, every file. What git ignores, and what an operating system or editor drops, is left " +
			"alone.",
		Run: runFileClassified,
		SelfTest: checks.SelfTest{
			Clean:   hermetic.Files{layout.RegistryFile: "**/*.{md,tsv,yaml}\trecord\tThe record\n"},
			Defects: []checks.Defect{{Plant: hermetic.Files{stray: ""}, Subject: stray, Says: "no row"}},
		},
	}
}

func runFileClassified(ctx context.Context, p *checks.Pass) error {
	if !p.RequireValid(p.Tree.Registry.Source) {
		return nil
	}
	var unclassified []string
	for _, file := range p.Tree.Files {
		if file.Row == nil {
			unclassified = append(unclassified, file.Path)
		}
	}
	ignored, err := ignoredAmong(ctx, p.Tree.Root, unclassified)
	if err != nil {
		return err
	}
	for _, name := range unclassified {
		if !ignored[name] {
			p.Report(problem.Problem{
				Path: name, Message: "no row of the registry matches this file",
				Fix: "add a row for it to " + layout.RegistryFile +
					" (pattern, kind and purpose, with tabs between), or delete the file",
			})
		}
	}
	p.NoteChecked(len(p.Tree.Files)-len(ignored), "file")
	return nil
}

// ignoredAmong returns the names that git ignores. With no names, as is usual, it does not run git.
func ignoredAmong(ctx context.Context, root *store.Root, names []string) (map[string]bool, error) {
	ignored := make(map[string]bool)
	repo, ok := root.Git()
	if len(names) == 0 || !ok {
		return ignored, nil
	}
	names, err := repo.Ignored(ctx, names)
	for _, name := range names {
		ignored[name] = true
	}
	return ignored, err
}
