package guard

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// maxFiles is how many of one action's files are judged; each costs a few system calls.
const maxFiles = 2000

// A file is a path relative to the root, before and after links are followed.
// Either name is empty if it lies outside the project.
type file struct{ given, real string }

// names returns both names of each file, so that a link does not hide one from a rule.
func names(files []file) []string {
	var all []string
	for _, f := range files {
		if f.given != "" {
			all = append(all, f.given)
		}
		if f.real != "" && f.real != f.given {
			all = append(all, f.real)
		}
	}
	return all
}

// files returns each of the project's files among the targets, once.
func (g Guard) files(targets []target) []file {
	var files []file
	seen := map[string]bool{}
	for _, t := range targets {
		for _, name := range g.expand(t) {
			if seen[name] || len(seen) >= maxFiles {
				continue
			}
			seen[name] = true
			if f := (file{g.relative(name), g.relative(followLinks(name))}); f != (file{}) {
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
	pattern := g.relative(followLinks(t.path))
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

func (g Guard) relative(absolute string) string {
	name, err := filepath.Rel(g.Root.Dir, absolute)
	if err != nil || !filepath.IsLocal(name) {
		return ""
	}
	return filepath.ToSlash(name)
}

// followLinks resolves as much of an absolute path as exists.
func followLinks(name string) string {
	const longestPath = 4096
	for head := name; len(name) <= longestPath && head != filepath.Dir(head); head = filepath.Dir(head) {
		if resolved, err := filepath.EvalSymlinks(head); err == nil {
			return filepath.Join(resolved, name[len(head):])
		}
	}
	return name
}
