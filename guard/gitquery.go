package guard

import (
	"context"
	"os"
	"path"
	"path/filepath"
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
type gitQuery struct {
	dir, top  string
	command   []string // up to the pathspecs
	pathspecs []string

	asked bool
	names []string // from the top level
}

func listFiles(flags ...string) []string {
	return append([]string{"ls-files", "-z", "--full-name"}, flags...)
}

// listChanges is for the verb diff or log.
func listChanges(verb string, args ...string) []string {
	command := []string{
		verb, "-z", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules",
	}
	if verb == "log" {
		command = append(command, "--format=", "--no-show-signature")
	}
	return append(command, args...)
}

// targets returns the checkout, in which the query's files are reached. For no query, there is none.
func (q *gitQuery) targets() []target {
	if q == nil {
		return nil
	}
	return []target{{path: q.top, rulesOnly: true, below: &recursion{git: q, leaveOut: "':/!*%s'"}}}
}

// isSafe reports whether git would run nothing that the agent can have chosen. To compare working files,
// it runs the filters in the repository's config, so only the project's own repository will do for that.
func (q *gitQuery) isSafe(project string) bool {
	if q.command[0] != "diff" && !slices.Contains(q.command, "--modified") {
		return true
	}
	for dir := q.dir; dir != q.top; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(dir, "HEAD")); err == nil && !info.IsDir() {
			return false // git may take the folder for a bare repository
		}
	}
	asked, _ := checkoutOf(q.top)
	own, inGit := checkoutOf(project)
	return inGit && ospath.Holds(own.Common, asked.Own)
}

// ask returns a query's answer. Where git refuses it, git will refuse the agent's command too.
func (w *walker) ask(q *gitQuery) []string {
	if q.asked || w.limit() != nil || !q.isSafe(w.guard.Root.Dir) {
		return q.names
	}
	q.asked = true
	run := func(limit time.Duration, command []string) (inTime bool) {
		ctx, cancel := context.WithTimeout(context.Background(), min(limit, maxGitTime-w.inGit))
		defer cancel()
		began := time.Now()
		q.names, _ = git.Repo(q.dir).Names(ctx, slices.Concat(command, []string{"--"}, q.pathspecs)...)
		w.inGit += time.Since(began)
		return ctx.Err() == nil
	}
	if q.command[0] != "log" {
		run(maxGitTime, q.command)
	} else if !run(maxHistoryTime, q.command) {
		run(maxGitTime, listFiles()) // a long history has added every file
	}
	return q.names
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
