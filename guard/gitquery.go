package guard

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/ospath"
)

// The time that git is given, well within what a host waits for a hook.
const (
	maxHistoryTime = time.Second
	maxGitTime     = 5 * time.Second // for all of one action
)

// A gitQuery asks git to name the files that one of the agent's commands would print. Only git can tell
// what a commit or the index holds. Since nobody has approved that command yet, the query is put together
// here, from options that write no file and run no program.
//
// Where git cannot tell in advance, every tracked file that the pathspecs take counts too.
type gitQuery struct {
	dir, top  string
	command   []string // up to the pathspecs
	pathspecs []string
	unsure    bool      // the agent's command may show more than this one names
	among     *gitQuery // if it is set, only the files that it names too count
	noAdvice  bool      // the agent's command takes no pathspec
}

func listFiles(flags ...string) []string {
	return append([]string{"ls-files", "-z", "--full-name"}, flags...)
}

func listDiff(args ...string) []string {
	return slices.Concat([]string{"diff", "--numstat"}, plainNames(), args)
}

func listLog(args ...string) []string {
	return slices.Concat([]string{"log", "--name-only", "--format=", "--no-show-signature"}, plainNames(), args)
}

func plainNames() []string {
	return []string{"-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules"}
}

// query returns nil if the shell is in no checkout that is known.
func (s *shell) query(command []string, paths []word) *gitQuery {
	q := &gitQuery{dir: ospath.FollowLinks(s.dir), command: command}
	for _, path := range paths {
		if path.known {
			q.pathspecs = append(q.pathspecs, path.text)
		} else if path.found == nil {
			q.pathspecs = append(q.pathspecs, ":/") // it may be any file
		}
	}
	if q.top, _ = topAbove(q.dir); s.dir == "" || q.top == "" || len(paths) > 0 && q.pathspecs == nil {
		return nil
	}
	return q
}

// targets returns the checkout, in which the query's files are reached. For no query, there is none.
func (q *gitQuery) targets() []target {
	if q == nil {
		return nil
	}
	below := &recursion{git: q, leaveOut: "':/!*%s'"}
	if q.noAdvice {
		below.leaveOut = ""
	}
	return []target{{path: q.top, rulesOnly: true, below: below}}
}

// ask returns the names from the top level that a query gives. It may leave out those that no pattern covers.
func (w *walker) ask(q *gitQuery, patterns []string) []string {
	names, answered := w.askGit(q, q.command, patterns)
	if q.unsure || !answered {
		tracked, _ := w.askGit(q, listFiles(), patterns)
		names = append(names, tracked...)
	}
	if q.among == nil {
		return names
	}
	among := slices.Sorted(slices.Values(w.ask(q.among, patterns)))
	return slices.DeleteFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(among, name)
		return !found
	})
}

func (w *walker) askGit(q *gitQuery, command, patterns []string) (names []string, answered bool) {
	limit, pathspecs := maxGitTime-w.inGit, q.pathspecs
	if command[0] == "log" { // the agent's own may be cut short by head, and a pathspec would change its commits
		limit = min(limit, maxHistoryTime)
	} else if pathspecs == nil {
		pathspecs = q.narrowTo(patterns)
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	began := time.Now()
	names, err := git.Repo(q.dir).Names(ctx, slices.Concat(command, []string{"--"}, pathspecs)...)
	w.inGit += time.Since(began)
	return names, err == nil
}

// narrowTo returns pathspecs that take all that the patterns cover, so that git need not compare every file.
func (q *gitQuery) narrowTo(patterns []string) (pathspecs []string) {
	magic := ":(icase,top)"
	if q.command[0] == "ls-files" { // it stays in its folder
		magic = ":(icase)"
	}
	for _, pattern := range patterns {
		part := longestLiteral(pattern)
		if strings.Contains(foldCase(q.dir), part) || strings.ContainsFunc(part, func(r rune) bool { return r > '~' }) {
			part = "" // any name there may do; and git knows the case of no other letters
		}
		pathspecs = append(pathspecs, magic+"*"+part+"*")
	}
	return pathspecs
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

// firstInGit is firstBelow for a command of git.
func (w *walker) firstInGit(f file, patterns []string, wanted func(name string) bool) (first string) {
	folder := strings.TrimPrefix(ospath.Below(f.below.git.top, f.path)+"/", "./")
	for _, name := range w.ask(f.below.git, patterns) {
		inside, ok := strings.CutPrefix(name, folder)
		if name = path.Join(f.real, inside); ok && (first == "" || depthOf(name) < depthOf(first)) && wanted(name) {
			first = name
		}
	}
	return first
}
