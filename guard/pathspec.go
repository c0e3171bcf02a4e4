package guard

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/ospath"
)

// A pathspec is an argument that tells git which files to take, or to leave out.
type pathspec struct {
	pattern  string // from the top level; empty if it is not known
	excludes bool
	anyCase  bool
	isGlob   bool // its * stops at a slash
}

// parsePathspec reads a pathspec that was typed in dir, with any magic such as :! or :(top).
func parsePathspec(arg word, top, dir string) pathspec {
	text, magic := arg.text, ""
	if long, ok := strings.CutPrefix(text, ":("); ok {
		magic, text, _ = strings.Cut(long, ")")
	} else if short, ok := strings.CutPrefix(text, ":"); ok {
		text = strings.TrimLeft(short, "/!^")
		magic = strings.NewReplacer("/", "top,", "!", "exclude,", "^", "exclude,").Replace(short[:len(short)-len(text)])
		text = strings.TrimPrefix(text, ":")
	}
	has := func(name string) bool { return slices.Contains(strings.Split(magic, ","), name) }
	if has("top") {
		dir = top
	}
	p := pathspec{excludes: has("exclude"), anyCase: has("icase"), isGlob: has("glob")}
	if filepath.IsAbs(text) {
		text = ospath.FollowLinks(text)
	}
	if arg.known {
		p.pattern = ospath.Below(top, absolute(dir, text))
	}
	return p
}

func (p pathspec) matches(name string) bool {
	pattern := p.pattern
	if p.anyCase {
		pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	}
	switch {
	case pattern == "." || strings.HasPrefix(name+"/", pattern+"/"):
		return true
	case p.isGlob:
		return doublestar.MatchUnvalidated(pattern, name)
	}
	return wildcardMatch(pattern, name)
}

// singlesOut reports whether the pathspec asks for a file by its name, and not for a folder that holds it.
func (p pathspec) singlesOut(name string) bool {
	return !p.excludes && p.matches(name) && p.pattern != "." && !strings.HasPrefix(name, p.pattern+"/") &&
		strings.Trim(path.Base(p.pattern), "*") != ""
}

// A gitFiles is the files of a checkout that a command of git goes through.
type gitFiles struct {
	top         string
	pathspecs   []pathspec
	shows       gitShows
	submodules  bool
	withIgnored bool // of those on disk
}

// A gitShows says which of the files that its pathspecs take a command prints.
type gitShows int

const (
	singledOut gitShows = iota // it prints commits, and only git can tell what else they changed
	edited                     // those, and the tracked files that differ from the index
	tracked
	onDisk
)

// takes reports whether the pathspecs take a file, or may take one in a folder.
func (g *gitFiles) takes(name string, isDir bool) bool {
	taken := false
	for _, p := range g.pathspecs {
		switch {
		case p.excludes && p.matches(name):
			return false
		case p.excludes || p.pattern == "":
		case isDir:
			head := glob.FixedHead(p.pattern)
			taken = taken || p.anyCase || p.matches(name) ||
				strings.HasPrefix(head, name+"/") || head != p.pattern && strings.HasPrefix(name+"/", head)
		default:
			taken = taken || p.matches(name)
		}
	}
	return taken
}

func (g *gitFiles) prints(name string, entry indexEntry) bool {
	return g.takes(name, false) && (g.shows == tracked ||
		slices.ContainsFunc(g.pathspecs, func(p pathspec) bool { return p.singlesOut(name) }) ||
		g.shows == edited && entry.isEdited(filepath.Join(g.top, name)))
}

// firstTracked returns the shallowest tracked file in a folder that is printed and wanted, or "".
// Rules call that folder inProject, and their patterns cover all that is wanted.
func (g *gitFiles) firstTracked(dir, inProject string, patterns []string, wanted func(string) bool) (string, error) {
	first, mayMatch := "", cluesTo(patterns, inProject)
	folder := strings.TrimPrefix(ospath.Below(g.top, dir)+"/", "./")
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] { // the checkout, and then its submodules
		prefix := queue[0]
		err := readIndex(git.DirsOf(filepath.Join(g.top, prefix)), func(entry indexEntry) {
			switch {
			case entry.kind() == submoduleMode && g.submodules:
				name := prefix + string(entry.name)
				leadsTo := ospath.Below(g.top, ospath.FollowLinks(filepath.Join(g.top, name)))
				if leadsTo == name && name != "." { // or the queue might never end
					queue = append(queue, name+"/")
				}
			case entry.kind() == regularMode && (prefix != "" || mayMatch(entry.name)):
				name := prefix + string(entry.name)
				inside, ok := strings.CutPrefix(name, folder)
				inside = path.Join(inProject, inside)
				if ok && (first == "" || depthOf(inside) < depthOf(first)) && wanted(inside) && g.prints(name, entry) {
					first = inside
				}
			}
		})
		if err != nil {
			return "", err
		}
	}
	return first, nil
}

// cluesTo returns a test that every path in a folder passes if a pattern covers it. It is much faster than matching.
func cluesTo(patterns []string, folder string) func(name []byte) bool {
	var clues [][]byte
	for _, pattern := range patterns {
		clue := longestLiteral(pattern)
		if strings.Contains(foldCase(folder), clue) {
			clue = ""
		}
		clues = append(clues, []byte(clue))
	}
	return func(name []byte) bool {
		if foldsCase {
			name = bytes.ToLower(name)
		}
		return slices.ContainsFunc(clues, func(clue []byte) bool { return bytes.Contains(name, clue) })
	}
}

// longestLiteral returns part of a name that is in every path that a glob covers.
func longestLiteral(pattern string) (longest string) {
	if end := strings.IndexAny(pattern, `{[\`); end >= 0 {
		pattern = pattern[:end]
	}
	for piece := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return strings.ContainsRune("*?/", r) }) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	return longest
}
