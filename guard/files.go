package guard

import (
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record/glob"
)

const (
	maxFiles    = 2000 // of one action that are judged; each costs a few system calls
	longestPath = 4096
)

// gitFolder is what rules call git's own directory, wherever that is.
const gitFolder = ".git"

// A file is a path relative to the root, before and after links are followed.
// Either name is empty if it lies outside the project.
type file struct {
	given, real string
	target      // with the absolute path of this one file
}

// names returns both names, so that a link does not hide the file from a rule.
func (f file) names() []string {
	return slices.DeleteFunc(slices.Compact([]string{f.given, f.real}), func(name string) bool { return name == "" })
}

// files returns each of the project's files among the targets, once.
func (g Guard) files(targets []target) []file {
	var files []file
	seen := map[target]bool{}
	for _, t := range targets {
		for _, t.path = range g.expand(t) {
			if t.glob = false; seen[t] || len(seen) >= maxFiles {
				continue
			}
			seen[t] = true
			if f := (file{g.name(t.path), g.name(followLinks(t.path)), t}); len(f.names()) > 0 {
				files = append(files, f)
			}
		}
	}
	return files
}

// expand does to a wildcard what the shell would, inside the project.
func (g Guard) expand(t target) []string {
	if !t.glob {
		return []string{t.path}
	}
	pattern := below(g.Root.Dir, followLinks(t.path))
	matches, _ := fs.Glob(g.Root.FS(), pattern) // the shell, too, takes a bad pattern as a name
	var paths []string
	for _, match := range matches {
		if !strings.HasPrefix(path.Base(match), ".") || strings.HasPrefix(path.Base(pattern), ".") {
			paths = append(paths, g.Root.Abs(match))
		}
	}
	if paths == nil {
		return []string{t.path}
	}
	return paths
}

// name returns what rules and cards call an absolute path, or "" if it is none of the project's.
// A file in a worktree nested in the project has the name of the same file in the project.
func (g Guard) name(abs string) string {
	if len(abs) > longestPath {
		return below(g.Root.Dir, abs)
	}
	if name := below(g.Root.Dir, filepath.Join(Enclosing(filepath.Dir(abs)), filepath.Base(abs))); name != "" {
		return name
	}
	if own, ok := checkoutOf(g.Root.Dir); ok && below(own.Common, abs) != "" {
		return path.Join(gitFolder, below(own.Common, abs))
	}
	return below(g.Root.Dir, abs)
}

// contents returns the names of files in a folder that the patterns may cover, and looks nowhere else.
func (f file) contents(patterns []string) []string {
	var names []string
	for _, pattern := range patterns {
		start := glob.Clean(pattern)
		if glob.HasWildcards(start) {
			start = path.Dir(glob.FixedHead(start))
		}
		if start = below(f.real, start); start == "" {
			if start = "."; !glob.Overlap(glob.Clean(pattern), f.real+"/*") {
				continue
			}
		}
		left := maxFiles
		_ = filepath.WalkDir(filepath.Join(f.path, start), func(name string, entry fs.DirEntry, err error) error {
			if left--; left < 0 {
				return fs.SkipAll
			}
			if err == nil && !entry.IsDir() {
				names = append(names, path.Join(f.real, below(f.path, name)))
			}
			return nil // what cannot be listed is not seen
		})
	}
	return names
}

// absolute returns the path that a name means in dir, or "" if that is unknown.
func absolute(dir, name string) string {
	switch {
	case runtime.GOOS == "windows":
		return hosts.WindowsPath(dir, name)
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	case dir == "":
		return ""
	}
	return filepath.Join(dir, name)
}

// foldCase gives one spelling to the names that this system's usual disks take for one file.
func foldCase(name string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(name)
	}
	return name
}

// followLinks resolves as much of an absolute path as exists.
func followLinks(name string) string {
	for head := name; len(name) <= longestPath && head != filepath.Dir(head); head = filepath.Dir(head) {
		if resolved, err := filepath.EvalSymlinks(head); err == nil {
			return filepath.Join(resolved, name[len(head):])
		}
	}
	return name
}
