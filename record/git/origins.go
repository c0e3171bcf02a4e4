package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/lists"
)

// Origins say where the changes that HEAD has gained came from. They rest on the
// reflog, not on authors' names, since one person has many checkouts.
type Origins struct {
	Fetched  []Change // what came from other repositories
	MadeHere []Change // what was committed in this one, even if it came back squashed; newest first
}

// Origins looks at the commits from start, which was checked out at the
// time since, to head. Without a reflog there is no evidence, and nothing was fetched.
func (s *Snapshots) Origins(ctx context.Context, start string, since time.Time, head string) (Origins, error) {
	if start == "" || head == "" || start == head {
		return Origins{}, nil
	}
	log, err := s.run(ctx, "", "", "log", "--walk-reflogs", "--no-show-signature", "--date=unix",
		"--format=%H %gd %gs", "--branches", "HEAD", "--")
	if err != nil || log == "" {
		return Origins{}, err
	}
	made, pulled := readReflog(log, since)
	var origins Origins
	origins.Fetched, err = s.fetched(ctx, start, head, append(pulled, s.lastFetched()...))
	if len(origins.Fetched) > 0 {
		origins.MadeHere, err = s.changesOf(ctx, made, start)
	}
	return origins, err
}

// readReflog returns the commits that were made since a time, and those that a pull brought.
func readReflog(log string, since time.Time) (made, pulled []string) {
	for line := range strings.Lines(log) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(words) < 3 {
			continue
		}
		_, stamp, _ := strings.Cut(strings.TrimSuffix(words[1], "}"), "@{")
		if at, _ := strconv.ParseInt(stamp, 10, 64); at < since.Unix() {
			continue
		}
		commit := words[0]
		action, detail, _ := strings.Cut(words[2], ": ")
		switch command, _, _ := strings.Cut(action, " "); {
		case slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, command),
			strings.HasSuffix(action, "(continue)"): // a rebase stopped here, and anything may have been added
			made = append(made, commit)
		case command != "pull":
		case strings.HasPrefix(detail, "Merge made"):
			pulled = append(pulled, commit+"^2")
		case strings.HasPrefix(detail, "Fast-forward"), strings.HasPrefix(detail, "checkout "):
			pulled = append(pulled, commit)
		}
	}
	return lists.Union(made, nil), pulled
}

// lastFetched returns the commits of the latest fetch, which need not have a ref.
func (s *Snapshots) lastFetched() []string {
	content, _ := os.ReadFile(filepath.Join(s.Own, "FETCH_HEAD")) // there may have been no fetch
	var commits []string
	for line := range strings.Lines(string(content)) {
		if commit, _, found := strings.Cut(line, "\t"); found {
			commits = append(commits, commit)
		}
	}
	return commits
}

// fetched returns what the fetched ancestors of head changed since they parted from start.
func (s *Snapshots) fetched(ctx context.Context, start, head string, tips []string) ([]Change, error) {
	var input strings.Builder
	for _, tip := range tips {
		input.WriteString("^" + tip + "\n")
	}
	local, err := s.run(ctx, "", input.String(),
		"rev-list", "--ignore-missing", "--boundary", "--stdin", head, "--not", "--remotes", "--")
	if err != nil {
		return nil, err
	}
	var newest []string
	for line := range strings.FieldsSeq(local) {
		if commit, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			newest = append(newest, commit)
		}
	}
	if local == "" {
		newest = []string{head}
	} else if len(newest) > 1 {
		independent, err := s.run(ctx, "", "", append([]string{"merge-base", "--independent"}, newest...)...)
		if err != nil {
			return nil, err
		}
		newest = strings.Fields(independent)
	}
	var all []Change
	for _, commit := range newest {
		base, err := Repo(s.Top).MergeBase(ctx, start, commit)
		if err != nil {
			return nil, err
		}
		// A shallow fetch brings no history that would join the two.
		if _, err := os.Stat(filepath.Join(s.Common, "shallow")); base == "" && err != nil {
			continue
		}
		changes, err := s.Diff(ctx, cmp.Or(base, start), commit)
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	return all, nil
}

// changesOf returns what each of the commits changed, leaving out merges and the ancestors of start.
func (s *Snapshots) changesOf(ctx context.Context, commits []string, start string) ([]Change, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	later, err := s.run(ctx, "", strings.Join(commits, "\n")+"\n",
		"rev-list", "--topo-order", "--stdin", "^"+start, "--")
	if err != nil {
		return nil, err
	}
	commits = slices.DeleteFunc(strings.Fields(later), func(id string) bool { return !slices.Contains(commits, id) })
	output, err := s.run(ctx, "", strings.Join(commits, "\n")+"\n",
		"diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-commit-id")
	return rawChanges(output), err
}
