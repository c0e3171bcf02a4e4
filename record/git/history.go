package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// DiffersFrom returns the tracked files whose content is not what it was at a
// commit. With no commit, that is all of them.
func (r Repo) DiffersFrom(ctx context.Context, commit string) ([]string, error) {
	args := []string{"diff", "--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty", "--end-of-options", commit, "--"}
	if commit == "" {
		args = []string{"ls-files", "-z"}
	}
	output, err := r.run(ctx, "", args...)
	return fields(output), err
}

// OnlyPulled returns the files that, on the way from a commit to HEAD, were touched
// only by commits made in other checkouts. The reflog tells which those are: an
// author's name cannot, since one person has many checkouts. Without a reflog,
// no commit counts as pulled; nor does one that touches ownFolder.
func (r Repo) OnlyPulled(ctx context.Context, commit, ownFolder string) (map[string]bool, error) {
	if head, err := r.Head(ctx); head == "" {
		return nil, err
	}
	own, logged, err := r.madeHere(ctx)
	if !logged {
		return nil, err
	}
	span := "HEAD"
	if commit != "" {
		span = commit + "..HEAD"
	}
	// -c shows of a merge only what differs from every parent: its own work.
	output, err := r.run(ctx, "", "log", "-z", "-c", "--root", "--name-only", "--relative", "--no-renames", "--no-show-signature",
		"--format=/%H", "--end-of-options", span, "--")
	touched := make(map[string][]string)
	var id string
	for _, field := range fields(output) {
		// No path begins with a slash. Git puts a line end before a commit's first.
		name := strings.TrimPrefix(field, "\n")
		if next, isCommit := strings.CutPrefix(name, "/"); isCommit {
			id = next
		} else {
			touched[id], own[id] = append(touched[id], name), own[id] || strings.HasPrefix(name, ownFolder+"/")
		}
	}
	pulled := make(map[string]bool)
	for id, names := range touched {
		for _, name := range names {
			soFar, seen := pulled[name]
			pulled[name] = !own[id] && (soFar || !seen)
		}
	}
	maps.DeleteFunc(pulled, func(_ string, onlyPulled bool) bool { return !onlyPulled })
	return pulled, err
}

// madeHere returns the commits that HEAD's reflog says were made in this checkout.
func (r Repo) madeHere(ctx context.Context) (own map[string]bool, logged bool, err error) {
	output, err := r.run(ctx, "", "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	own = make(map[string]bool)
	for line := range strings.Lines(output) {
		if commit, entry, _ := strings.Cut(line, " "); !onlyMovesHead(entry) {
			own[commit] = true
		}
	}
	return own, output != "" && err == nil, err
}

// onlyMovesHead reports whether a reflog entry went to a commit that was already
// made, or merged two. Any entry that it does not know counts as making one.
func onlyMovesHead(entry string) bool {
	action, _, _ := strings.Cut(entry, ": ")
	command, _, _ := strings.Cut(action, " ")
	if _, step, isRebase := strings.Cut(action, " ("); isRebase && (command == "rebase" || command == "pull") {
		return slices.Contains([]string{"start)", "finish)", "abort)", "reset)"}, step)
	}
	return slices.Contains([]string{"pull", "merge", "checkout", "reset", "clone", "initial", "Branch", "rebase"}, command)
}
