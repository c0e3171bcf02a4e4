package guard

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record/ospath"
)

// maxLookups bounds the paths that one action reads, or writes. Each costs a system call for every folder in it.
const maxLookups = 2000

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

// files returns each of the project's files among the targets, once, or the limit that they pass.
func (g Guard) files(targets []target) (files []file, limit error) {
	seen, lookups := map[target]bool{}, 0
	for _, t := range targets {
		// What a wildcard matches in one folder is looked up once, since the names differ only at the end.
		var sibling file
		for _, t.path = range g.expand(t) {
			if t.below != nil && ospath.Holds(t.path, g.Root.Dir) {
				t.path = g.Root.Dir // of a folder that holds the project, the rest is not judged
			}
			if t.glob = false; seen[t] {
				continue
			}
			seen[t] = true
			f, isPlain := sibling.nextTo(t), isPlainEntry(t.path)
			if !isPlain || f.real == "" {
				f = file{g.name(t.path), g.name(ospath.FollowLinks(t.path)), t}
				lookups++
			}
			switch {
			case lookups > maxLookups:
				return files, errTooMany
			case len(seen) > maxWalked:
				return files, errTooWide
			case isPlain:
				sibling = f
			}
			if f.use == removing && f.real == f.given { // removing a link leaves what it leads to
				f.below = &recursion{}
			}
			if len(f.names()) > 0 {
				files = append(files, f)
			}
		}
	}
	return files, nil
}

// nextTo names a target after f, if the two are in one folder of the project. Neither may be a link.
func (f file) nextTo(t target) file {
	if f.given == "" || f.real == "" || filepath.Dir(f.path) != filepath.Dir(t.path) {
		return file{}
	}
	name := filepath.Base(t.path)
	return file{path.Join(path.Dir(f.given), name), path.Join(path.Dir(f.real), name), t}
}

// isPlainEntry reports whether a path is a file or folder, and no link.
func isPlainEntry(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && (info.Mode().IsRegular() || info.IsDir())
}

// expand does to a wildcard what the shell would, inside the project.
func (g Guard) expand(t target) []string {
	if !t.glob {
		return []string{t.path}
	}
	pattern := ospath.Below(g.Root.Dir, ospath.FollowLinks(t.path))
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
	if len(abs) > ospath.Longest {
		return ospath.Below(g.Root.Dir, abs)
	}
	if name := ospath.Below(g.Root.Dir, filepath.Join(Enclosing(filepath.Dir(abs)), filepath.Base(abs))); name != "" {
		return name
	}
	if own, ok := checkoutOf(g.Root.Dir); ok && ospath.Holds(own.Common, abs) {
		return path.Join(gitFolder, ospath.Below(own.Common, abs))
	}
	return ospath.Below(g.Root.Dir, abs)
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

const foldsCase = runtime.GOOS == "windows" || runtime.GOOS == "darwin"

// foldCase gives one spelling to the names that this system's usual disks take for one file.
func foldCase(name string) string {
	if foldsCase {
		return strings.ToLower(name)
	}
	return name
}
