package checks

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
)

// Optional reports whether a checkout may lack a path: a generated file that git
// ignores and does not track, or a folder that would hold one. The first call
// of a run asks git, so call it only for a path that is missing or out of date.
func (p *Pass) Optional(name string) (bool, error) {
	ignored, err := p.ignored()
	return slices.ContainsFunc(ignored, func(file string) bool {
		return file == name || strings.HasPrefix(file, name+"/")
	}), err
}

// OnlyHere reports whether a file or folder of the record will be missing from
// other checkouts, because git ignores it and it is not generated.
func (p *Pass) OnlyHere(name string) bool { return p.onlyHere[name] }

// ignoredInRecord returns the paths for which OnlyHere is true. There is seldom one.
func ignoredInRecord(tree *record.Tree, status git.Status) map[string]bool {
	isGenerated := func(name string) bool { return layout.IsMap(name) || name == layout.PointerFile }
	ignored := map[string]bool{}
	for _, name := range status.Ignored {
		if layout.InRecord(name) && !isGenerated(name) && !strings.HasPrefix(name+"/", layout.LocalDir+"/") {
			ignored[name] = true
		}
	}
	if len(ignored) == 0 {
		return nil
	}
	onlyHere := map[string]bool{}
	for _, file := range tree.Files {
		isIgnored := false
		for name := file.Path; name != "." && !isGenerated(file.Path); name = path.Dir(name) {
			isIgnored = isIgnored || ignored[name]
		}
		// A folder is missing elsewhere only if all its files are.
		for name := file.Path; name != "."; name = path.Dir(name) {
			soFar, seen := onlyHere[name]
			onlyHere[name] = isIgnored && (soFar || !seen)
		}
	}
	return onlyHere
}

// ignoredOnce returns the function that lists the generated files which git ignores.
func ignoredOnce(ctx context.Context, tree *record.Tree) func() ([]string, error) {
	return sync.OnceValues(func() ([]string, error) {
		repo, inGit := tree.Root.Git()
		if !inGit {
			return nil, nil
		}
		names := []string{layout.PointerFile, layout.RootMap, layout.SectionsMap, layout.DecisionsMap}
		return repo.Ignored(ctx, append(names, absentOutsideRecord(tree)...))
	})
}

// absentOutsideRecord returns the host files and project projections that are not on disk.
func absentOutsideRecord(tree *record.Tree) []string {
	files, _ := projections.Hosts(tree) // hosts-wired reports the error
	for _, projection := range tree.Config.Projections {
		files = append(files, projections.File{Path: projection.File})
	}
	var absent []string
	for _, file := range files {
		// Git refuses to answer for a path that leads through a symbolic link.
		if target, err := tree.Root.Resolve(file.Path); err != nil || target != file.Path {
			continue
		}
		if _, err := tree.Root.Lstat(file.Path); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, file.Path)
		}
	}
	return absent
}
