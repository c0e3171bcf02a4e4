package classes

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A site is the repository as GitHub serves it: names in their exact letter
// case, starting at the git top level. It is not safe for concurrent use.
type site struct {
	tree     *record.Tree
	prefix   string      // from the top level to the root, ending in /
	top      *store.Root // opened for the first look at an application file
	listings map[string]map[string]presence
}

// A presence is what a path turns out to be.
type presence int

const (
	isAbsent presence = iota
	isFile
	isFolder
)

// A destination is where a relative link leads.
type destination struct {
	markdown.Address        // as typed
	file             string // from the top level; it starts with ".." if it leaves the repository
}

func newSite(tree *record.Tree) *site {
	return &site{tree: tree, prefix: tree.Root.GitPrefix(), listings: make(map[string]map[string]presence)}
}

func (s *site) close() {
	if s.top != nil {
		_ = s.top.Close() // read only
	}
}

// follow resolves a link of the page at from, a path from the root. It returns
// false for a link to another site.
func (s *site) follow(from, target string) (to destination, relative bool) {
	if to.Address, relative = markdown.ParseAddress(target); !relative {
		return to, false
	}
	target = to.Path
	switch {
	case target == "":
		to.file = s.prefix + from
	case target[0] == '/':
		to.file = path.Clean("." + target)
	default:
		to.file = resolveFrom(s.prefix+from, target)
	}
	return to, true
}

// resolveFrom joins a relative path to a file's folder. It climbs first, because
// Clean is several times quicker when it finds nothing to change.
func resolveFrom(file, target string) string {
	folder, _ := path.Split(file)
	for folder != "" && strings.HasPrefix(target, "../") {
		folder, _ = path.Split(folder[:len(folder)-1])
		target = strings.TrimLeft(target[len("../"):], "/")
	}
	return path.Clean(folder + target)
}

func (d destination) leaves() bool { return d.file == ".." || strings.HasPrefix(d.file, "../") }

// judged returns the tree's name for a path, if verification judges it.
func (s *site) judged(name string) (inRoot string, ok bool) {
	inRoot, ok = strings.CutPrefix(name, s.prefix)
	return inRoot, ok && name != "." && s.tree.Judges(inRoot)
}

// file returns the tree's file at a path, or nil.
func (s *site) file(name string) *record.File {
	if inRoot, ok := strings.CutPrefix(name, s.prefix); ok {
		return s.tree.File(inRoot)
	}
	return nil
}

// shown returns a path as findings and notes spell it.
func (s *site) shown(name string) string {
	if inRoot, ok := strings.CutPrefix(name, s.prefix); ok {
		return inRoot
	}
	return "/" + name
}

// find looks a path up in the tree or, for an application's file, in folder
// listings: unlike opening the file, they know its letter case on every system.
func (s *site) find(name string) (presence, error) {
	if s.file(name) != nil {
		return isFile, nil
	}
	switch inRoot, judged := s.judged(name); {
	case name == ".", judged && s.tree.HasFolder(inRoot):
		return isFolder, nil
	case judged:
		return isAbsent, nil
	}
	found, folder, end := isFolder, ".", 0
	for base := range strings.SplitSeq(name, "/") {
		if found != isFolder {
			return isAbsent, nil
		}
		if _, listed := s.listings[folder]; !listed {
			if err := s.list(folder); err != nil {
				return isAbsent, err
			}
		}
		found = s.listings[folder][base]
		folder, end = name[:end+len(base)], end+len(base)+1
	}
	return found, nil
}

func (s *site) list(folder string) (err error) {
	if s.top == nil {
		if s.top, err = store.Open(s.tree.Root.Top()); err != nil {
			return err
		}
	}
	entries, err := s.top.List(folder)
	listing := make(map[string]presence, len(entries))
	for _, entry := range entries {
		// GitHub shows a symbolic link as a file, and does not lead through it.
		if listing[entry.Name()] = isFile; entry.IsDir() {
			listing[entry.Name()] = isFolder
		}
	}
	s.listings[folder] = listing
	return err
}

// anchors returns the fragments of a Markdown file that find has found. One
// that cannot be read as text gives a problem.List.
func (s *site) anchors(name string) ([]string, error) {
	inRoot, judged := s.judged(name)
	var raw []byte
	var err error
	switch {
	case !judged:
		raw, err = s.top.Read(name)
	case s.tree.File(inRoot).IsText:
		return s.tree.File(inRoot).Anchors, nil
	case layout.IsMap(inRoot): // what is on disk may be out of date
		maps := projections.Maps(s.tree)
		raw = maps[slices.IndexFunc(maps, func(file projections.File) bool { return file.Path == inRoot })].Content
	default: // Load does not read assets
		raw, err = s.tree.ReadGenerated(inRoot)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.Refuse(name, 0, "the symbolic link leads nowhere", "point it at a file")
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(name, raw)
	return frontmatter.FactsOf(text).Anchors, err
}
