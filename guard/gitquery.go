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

	asked bool
	names []string // from the top level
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

// ask returns a query's answer.
func (w *walker) ask(q *gitQuery) []string {
	if q.asked || w.limit() != nil {
		return q.names
	}
	q.asked = true
	if answered := w.askGit(q, q.command); q.unsure || !answered {
		w.askGit(q, listFiles())
	}
	if q.among != nil {
		allowed := slices.Sorted(slices.Values(w.ask(q.among)))
		q.names = slices.DeleteFunc(q.names, func(name string) bool {
			_, found := slices.BinarySearch(allowed, name)
			return !found
		})
	}
	return q.names
}

// askGit adds what a command names to a query's answer.
func (w *walker) askGit(q *gitQuery, command []string) (answered bool) {
	limit := maxGitTime - w.inGit
	if command[0] == "log" { // the agent's own may be cut short by head
		limit = min(limit, maxHistoryTime)
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	began := time.Now()
	names, err := git.Repo(q.dir).Names(ctx, slices.Concat(command, []string{"--"}, q.pathspecs)...)
	q.names, w.inGit = append(q.names, names...), w.inGit+time.Since(began)
	return err == nil
}

// firstInGit is firstBelow for a command of git.
func (w *walker) firstInGit(f file, wanted func(name string) bool) (first string) {
	folder := strings.TrimPrefix(ospath.Below(f.below.git.top, f.path)+"/", "./")
	for _, name := range w.ask(f.below.git) {
		inside, ok := strings.CutPrefix(name, folder)
		if name = path.Join(f.real, inside); ok && (first == "" || depthOf(name) < depthOf(first)) && wanted(name) {
			first = name
		}
	}
	return first
}
