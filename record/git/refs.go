package git

import (
	"context"
	"slices"
	"strings"
)

// Head returns the commit that is checked out, or nothing before the first commit.
func (r Repo) Head(ctx context.Context) (string, error) { return r.Commit(ctx, "HEAD") }

// Commit returns the id of the commit that a name stands for, or nothing if there is none.
func (r Repo) Commit(ctx context.Context, name string) (string, error) {
	if strings.HasPrefix(name, "-") { // rev-parse learned --end-of-options only in git 2.30
		return "", nil
	}
	return r.answer(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
}

// MergeBase returns the newest common ancestor of two commits, or nothing if this clone holds none.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	return r.answer(ctx, "merge-base", "--end-of-options", a, b)
}

// AddedIn returns the commit that added a file in HEAD's history, or nothing.
func (r Repo) AddedIn(ctx context.Context, name string) (string, error) {
	return r.answer(ctx, "log", "-1", "--no-show-signature", "--no-renames", "--diff-filter=A", "--format=%H",
		"HEAD", "--", ":(literal)"+name)
}

// answer returns git's one line, or nothing if git exited with 1.
func (r Repo) answer(ctx context.Context, args ...string) (string, error) {
	output, err := r.run(ctx, "", args...)
	if exitedWithOne(err) {
		return "", nil
	}
	return strings.TrimSpace(output), err
}

// OnAnyBranch reports whether the tip of a local or fetched branch has a file or folder.
func (r Repo) OnAnyBranch(ctx context.Context, name string) (bool, error) {
	tips, err := r.run(ctx, "", "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes")
	if err != nil || tips == "" {
		return false, err
	}
	answers, err := r.run(ctx, strings.ReplaceAll(tips, "\n", ":./"+name+"\n"), "cat-file", "--batch-check=found")
	return slices.Contains(strings.Split(answers, "\n"), "found"), err
}

// AddedElsewhere returns the files that match a glob and that were added by commits which
// HEAD lacks. Each comes with a local or fetched branch that has such a commit.
func (r Repo) AddedElsewhere(ctx context.Context, glob string) (branches map[string]string, err error) {
	output, err := r.run(ctx, "", "log", "-z", "--name-only", "--relative", "--no-renames", "--no-show-signature",
		"--diff-filter=A", "--full-history", "--source", "--format=/%S", "--ignore-missing",
		"--branches", "--exclude=*/HEAD", "--remotes", "--not", "HEAD", "--", ":(glob)"+glob)
	branches = make(map[string]string)
	var branch string
	for _, field := range fields(output) {
		// No path begins with a slash. Git puts a line end before a commit's first.
		name := strings.TrimPrefix(field, "\n")
		if source, isCommit := strings.CutPrefix(name, "/"); isCommit {
			branch = source
		} else {
			branches[name] = branch
		}
	}
	return branches, err
}
