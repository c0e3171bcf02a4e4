package git

import (
	"context"
	"strings"
)

// Versions returns all that a tree or commit holds, by path.
func (s *Snapshots) Versions(ctx context.Context, tree string) (map[string]Version, error) {
	empty, err := s.emptyTree(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := s.Diff(ctx, empty, tree)
	versions := make(map[string]Version, len(changes))
	for _, change := range changes {
		versions[change.Path] = change.New
	}
	return versions, err
}

// Extract writes one folder of a tree or commit below dir, under its path from the top level.
func (s *Snapshots) Extract(ctx context.Context, tree, folder, dir string) error {
	versions, err := s.Versions(ctx, tree)
	if err != nil {
		return err
	}
	var entries []Entry
	for path, version := range versions {
		if strings.HasPrefix(path, folder+"/") {
			entries = append(entries, Entry{path, version})
		}
	}
	return s.checkOut(ctx, entries, dir)
}

// ChangesAfter returns what each commit in HEAD's history changed, oldest first. It leaves out the
// commit after and its ancestors, if that is not empty. A merge is compared with each of its parents.
func (s *Snapshots) ChangesAfter(ctx context.Context, after string, paths ...string) ([]Change, error) {
	input := []string{"HEAD"}
	if after != "" {
		input = append(input, "^"+after)
	}
	input = append(input, "--")
	for _, path := range paths {
		input = append(input, ":(literal)"+strings.ReplaceAll(path, "\n", "?"))
	}
	commits, err := s.run(ctx, "", strings.Join(input, "\n")+"\n",
		"rev-list", "--reverse", "--topo-order", "--full-history", "--stdin")
	if err != nil {
		return nil, err
	}
	output, err := s.run(ctx, "", commits,
		"diff-tree", "--stdin", "-m", "-r", "-z", "--no-renames", "--no-commit-id", "--ignore-submodules=none")
	return rawChanges(output), err
}
