package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record/phrase"
)

// BranchPoint returns the commit at which HEAD branched from a name that a user gave.
// If this clone cannot tell, the error has the command that fixes that.
func (r Repo) BranchPoint(ctx context.Context, name string) (string, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return "", err
	} else if head == "" {
		return "", errors.New("nothing is committed here yet; make the first commit with `git commit`")
	}
	commit, err := r.Commit(ctx, name)
	if err != nil {
		return "", err
	} else if commit == "" {
		return "", fmt.Errorf("this clone has no commit %s; %s", phrase.Quote(name), r.missingCommitFix(ctx, name))
	}
	base, err := r.MergeBase(ctx, commit, head)
	switch {
	case err != nil || base != "":
		return base, err
	case r.IsShallow(ctx):
		return "", fmt.Errorf("this clone is shallow, and lacks the commit where HEAD parted from %s; "+
			"run `git fetch --unshallow`", phrase.Quote(name))
	}
	return "", fmt.Errorf("HEAD shares no history with %s; name a branch that `git branch --all` lists, "+
		"from which this one was made", phrase.Quote(name))
}

// IsShallow reports whether the clone lacks the start of its history.
func (r Repo) IsShallow(ctx context.Context) bool {
	answer, _ := r.answer(ctx, "rev-parse", "--is-shallow-repository") // it only chooses the remedy
	return answer == "true"
}

// missingCommitFix gives the remedy for a name that stands for no commit.
func (r Repo) missingCommitFix(ctx context.Context, name string) string {
	const misspelled = "check it against `git branch --all`"
	listed, _ := r.answer(ctx, "remote") // it only chooses the remedy
	remotes := strings.Fields(listed)
	if len(remotes) == 0 {
		return misspelled
	}
	fetch := "git fetch"
	if r.IsShallow(ctx) {
		fetch += " --unshallow"
	}
	// A clone of one branch fetches no other unless it is told where to put it.
	remote, branch, local := remotes[0], name, "refs/heads/"+name
	for _, other := range remotes {
		if fetched, _ := r.Commit(ctx, "refs/remotes/"+other+"/"+name); fetched != "" {
			return "name the fetched branch, `--since " + phrase.ShellWord(other+"/"+name) + "`"
		} else if rest, found := strings.CutPrefix(name, other+"/"); found {
			remote, branch, local = other, rest, "refs/remotes/"+name
		}
	}
	isID := len(name) >= 7 && strings.Trim(name, "0123456789abcdef") == ""
	if isID || strings.ContainsAny(name, "~^:@* ") || strings.HasPrefix(branch, "-") || strings.HasPrefix(branch, "+") {
		return misspelled + ", or run `" + fetch + "`"
	}
	return misspelled + ", or run `" + fetch + " " + phrase.ShellWord(remote) + " " +
		phrase.ShellWord(branch+":"+local) + "`"
}

// FilesAt returns the files that a commit holds below a folder.
func (r Repo) FilesAt(ctx context.Context, commit, folder string) ([]string, error) {
	output, err := r.run(ctx, "", "ls-tree", "-r", "-z", "--name-only", commit, "--", folder)
	return fields(output), err
}

// FileAt returns the bytes that a commit holds for a file.
func (r Repo) FileAt(ctx context.Context, commit, name string) ([]byte, error) {
	output, err := r.run(ctx, "", "cat-file", "blob", commit+":./"+name)
	return []byte(output), err
}

// ChangedBetween returns the files below the folder that differ between two commits.
func (r Repo) ChangedBetween(ctx context.Context, from, to string) ([]string, error) {
	output, err := r.run(ctx, "", "diff-tree", "-r", "-z", "--name-only", "--relative", "--end-of-options", from, to)
	return fields(output), err
}
