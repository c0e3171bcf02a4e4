package setup

import (
	"context"
	"slices"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/projections/edits"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/shell"
)

// Regenerated names what regenerate changed.
type Regenerated struct {
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	Merged  bool     `json:"merged"` // a conflict in the pointer was resolved
}

// Regenerate rewrites the projections that differ, removes those whose source is
// gone, and resolves a merge conflict in the pointer. One that cannot be made
// does not stop the rest: the result is good even with an error.
func Regenerate(ctx context.Context, root *store.Root, catalogue projections.Catalogue) (Regenerated, error) {
	result := Regenerated{Written: []string{}, Removed: []string{}}
	if err := shell.Enter(root.Dir, "regenerate"); err != nil {
		return result, err
	}
	var failures []error
	var config record.Config
	err := root.Update(ctx, func(w store.Writer) error {
		tree, err := record.Load(ctx, root)
		if err != nil {
			return err
		}
		config = tree.Config
		failures = append(failures, result.rebuildPointer(w, tree))
		orphans, orphansErr := projections.Orphans(tree)
		hostFiles, hostsErr := projections.Hosts(tree)
		wanted := slices.Concat(projections.Maps(tree), hostFiles, orphans)
		if config.Shape == record.Harness {
			catalogue.Classes = checks.Describe(classes.Roster(config))
			wanted = append(wanted, projections.Reference(catalogue)...)
		}
		failures = append(failures, hostsErr, orphansErr, result.refresh(w, tree, wanted))
		return nil
	})
	// The project's generators run unlocked, last and in turn, since each may read what came before.
	for _, projection := range config.Projections {
		if ctx.Err() != nil {
			return result, problem.Join(append(failures, context.Cause(ctx)))
		}
		file, err := projections.Generate(ctx, root, projection)
		if err == nil {
			err = root.Update(ctx, func(w store.Writer) error {
				return result.refresh(w, &record.Tree{Root: root}, []projections.File{file})
			})
		}
		failures = append(failures, err)
	}
	return result, problem.Join(append(failures, err))
}

// refresh writes each file that is out of date, and names it.
func (r *Regenerated) refresh(w store.Writer, tree *record.Tree, wanted []projections.File) error {
	var failures []error
	for _, file := range wanted {
		comparison, err := projections.Compare(tree, file)
		if err == nil && comparison.State == projections.Same {
			continue
		}
		if err == nil {
			err = edits.Keep(w, comparison)
		}
		if err == nil {
			err = w.WriteAll(comparison.File)
		}
		switch {
		case err != nil:
			failures = append(failures, err)
		case file.Content == nil:
			r.Removed = append(r.Removed, file.Path)
		default:
			r.Written = append(r.Written, file.Path)
		}
	}
	return problem.Join(failures)
}
