package guard

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A hook starts no process, so what a search would ignore is worked out here and not asked of git.

// A pathPattern is a line of a .gitignore, or a glob given to rg, which has the same syntax.
type pathPattern struct {
	text              string
	negated, onlyDirs bool
	anchored          bool // it matches a whole path, and not a name at any depth
}

func parsePathPattern(text string) (p pathPattern) {
	text, p.negated = strings.CutPrefix(text, "!")
	text, p.onlyDirs = strings.CutSuffix(text, "/")
	p.text, p.anchored = strings.TrimPrefix(text, "/"), strings.Contains(text, "/")
	return p
}

// lastMatch returns the pattern that decides about a path, which is relative to where the patterns apply.
func lastMatch(patterns []pathPattern, name string, isDir bool) (pathPattern, bool) {
	base := path.Base(name)
	for _, p := range slices.Backward(patterns) {
		subject := base
		if p.anchored {
			subject = name
		}
		if (isDir || !p.onlyDirs) && doublestar.MatchUnvalidated(p.text, subject) {
			return p, true
		}
	}
	return pathPattern{}, false
}

// An ignoreList holds the ignore files that apply in a folder, the weakest first.
type ignoreList []ignoreFile

type ignoreFile struct {
	dir      string
	patterns []pathPattern
}

// ignoreFileNames are the files that git or rg reads in each folder, the weakest first.
func ignoreFileNames() []string { return []string{".gitignore", ".ignore", ".rgignore"} }

// ignoresAbove returns the ignore files that apply to a folder from outside it.
func ignoresAbove(dir string) (list ignoreList) {
	checkout, ok := checkoutOf(dir)
	if !ok {
		return nil
	}
	home, _ := os.UserHomeDir() // without one, there is no such file
	settings := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	list = list.with(checkout.Top, filepath.Join(settings, "git", "ignore"))
	list = list.with(checkout.Top, filepath.Join(checkout.Common, "info", "exclude"))
	var parents []string
	for ; dir != checkout.Top; dir = filepath.Dir(dir) {
		parents = append(parents, filepath.Dir(dir))
	}
	for _, parent := range slices.Backward(parents) {
		for _, name := range ignoreFileNames() {
			list = list.with(parent, filepath.Join(parent, name))
		}
	}
	return list
}

// withFilesIn adds the ignore files among a folder's entries. Outside a checkout, a .gitignore counts for nothing.
func (l ignoreList) withFilesIn(dir string, entries []fs.DirEntry) ignoreList {
	for _, name := range ignoreFileNames() {
		if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
			continue
		}
		if _, inGit := checkoutOf(dir); inGit || name != ".gitignore" {
			l = l.with(dir, filepath.Join(dir, name))
		}
	}
	return l
}

// with adds a file whose patterns apply in dir. One that cannot be read ignores nothing.
func (l ignoreList) with(dir, name string) ignoreList {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > store.MaxTextBytes {
		return l
	}
	text, _ := os.ReadFile(name)
	file := ignoreFile{dir: dir}
	for line := range strings.Lines(string(textfile.Normalize(text))) {
		if line = strings.TrimRight(line, " \n"); line != "" && line[0] != '#' {
			file.patterns = append(file.patterns, parsePathPattern(line))
		}
	}
	return append(slices.Clip(l), file)
}

func (l ignoreList) has(abs string, isDir bool) bool {
	for _, file := range slices.Backward(l) {
		if p, ok := lastMatch(file.patterns, ospath.Below(file.dir, abs), isDir); ok {
			return !p.negated
		}
	}
	return false
}
