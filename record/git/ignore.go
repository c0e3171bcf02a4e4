package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Excludes returns the patterns that git ignores besides those of the .gitignore files.
func (s *Snapshots) Excludes(ctx context.Context) (string, error) {
	global, err := Repo(s.Top).answer(ctx, "config", "--path", "core.excludesFile")
	if home, _ := os.UserHomeDir(); global == "" {
		global = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	}
	var patterns strings.Builder
	for _, file := range []string{global, filepath.Join(s.Common, "info", "exclude")} {
		content, _ := os.ReadFile(file) // git takes one that it cannot read as empty, too
		patterns.WriteString(string(content) + "\n")
	}
	return patterns.String(), err
}

// ExcludedSince returns the untracked files that git ignores now, and would not with the earlier Excludes.
func (s *Snapshots) ExcludedSince(ctx context.Context, earlier string) ([]string, error) {
	if now, err := s.Excludes(ctx); now == earlier || err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(s.dir, "exclude-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it goes with the snapshots at the latest
	_, err = file.WriteString(earlier)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	output, err := s.run(ctx, "", "", "ls-files", "-z", "--others",
		"--exclude-per-directory=.gitignore", "--exclude-from="+file.Name())
	if err != nil {
		return nil, err
	}
	// A name that ends in a slash is another repository.
	files := slices.DeleteFunc(fields(output), func(name string) bool { return strings.HasSuffix(name, "/") })
	return Repo(s.Top).Ignored(ctx, files)
}

// IgnoredPaths returns what git ignores below the folder. A folder that is ignored whole is named once.
func (r Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	names := fields(output)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/")
	}
	return names, err
}

// Unignored is Files, as if git ignored neither the folder itself nor any above it.
// Prefix is the folder's path from the top level. A repository inside this one is listed as a whole.
func (r Repo) Unignored(ctx context.Context, prefix string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for i := range len(prefix) {
		if prefix[i] == '/' { // a pattern on the command line outranks those in files
			args = append(args, "--exclude=!/"+literal.Replace(prefix[:i+1]))
		}
	}
	output, err := r.run(ctx, "", args...)
	return fields(output), err
}
