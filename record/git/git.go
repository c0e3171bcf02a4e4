// Package git asks git about a checkout. It never changes one, and never runs a
// command that the repository configures. Paths in and out are relative to the
// Repo's folder, which may lie below the top level, and use /.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Repo is a folder inside a git checkout.
type Repo string

// Installed reports whether there is a git to ask.
func Installed() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

// run returns git's output. Its error wraps an *exec.ExitError if git ran and failed.
func (r Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	// Without these, status would rewrite the index and start a configured file monitor.
	full := append([]string{"-C", string(r), "--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", full...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = environment(), strings.NewReader(input), &stdout, &stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], errors.Join(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// environment drops what git exports to its hooks, which names the hook's own
// repository, by a relative path, whatever folder is asked about.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(HookVariables(), name)
	})
}

// saidNo reports whether git answered a question with exit code 1.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// fields splits the output of a command run with -z.
func fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Head returns the commit that is checked out, or nothing before the first commit.
func (r Repo) Head(ctx context.Context) (string, error) { return r.commit(ctx, "HEAD") }

// HasCommit reports whether the repository holds a commit.
func (r Repo) HasCommit(ctx context.Context, id string) (bool, error) {
	found, err := r.commit(ctx, id)
	return found != "" && found == id, err
}

func (r Repo) commit(ctx context.Context, name string) (string, error) {
	output, err := r.run(ctx, "", "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if saidNo(err) {
		return "", nil
	}
	return strings.TrimSpace(output), err
}

// Files returns the files below the folder that are tracked or not ignored, sorted.
func (r Repo) Files(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	names := fields(output)
	slices.Sort(names)
	return slices.Compact(names), err
}

// Ignored returns those of the names that git ignores.
func (r Repo) Ignored(ctx context.Context, names []string) ([]string, error) {
	output, err := r.run(ctx, strings.Join(names, "\x00"), "check-ignore", "-z", "--stdin")
	if saidNo(err) {
		return nil, nil
	}
	return fields(output), err
}

// A Status is how the folder differs from the commit that is checked out.
type Status struct {
	Head      string   // empty before the first commit
	Dirty     []string // changed, staged, deleted, conflicted or untracked files below the folder
	Untracked []string // those of them that this repository does not track, such as a submodule's
}

// Status asks for the commit and the dirty files at once. Prefix is the folder's
// path from the top level, since git reports paths from there. Git speaks of a
// repository inside this one only as a whole, so each is asked in its turn.
func (r Repo) Status(ctx context.Context, prefix string) (Status, error) {
	output, err := r.run(ctx, "", "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=none", "--", ".")
	var status Status
	for _, entry := range fields(output) {
		if entry[0] == '#' {
			if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
				status.Head = head
			}
			continue
		}
		name, changed, holdsChanges := readEntry(entry)
		if name = strings.TrimPrefix(name, prefix); changed {
			status.Dirty = append(status.Dirty, name)
		}
		if entry[0] == '?' {
			status.Untracked = append(status.Untracked, name)
		}
		if holdsChanges {
			inner, err := Repo(filepath.Join(string(r), name)).Status(ctx, "")
			if err != nil {
				return Status{}, err
			}
			for _, file := range inner.Dirty {
				status.Dirty, status.Untracked = append(status.Dirty, name+"/"+file), append(status.Untracked, name+"/"+file)
			}
		}
	}
	return status, err
}

// readEntry returns the path in a line of status, whether that itself changed,
// and whether it is a repository that may have dirty files of its own.
func readEntry(entry string) (name string, changed, holdsChanges bool) {
	// Each kind of entry has a fixed number of words before its path.
	switch entry[0] {
	case '?':
		name, holdsChanges = strings.CutSuffix(entry[len("? "):], "/")
		return name, true, holdsChanges
	case 'u':
		return strings.SplitN(entry, " ", 11)[10], true, false
	}
	words := strings.SplitN(entry, " ", 9)
	staged, submodule := words[1][0] != '.', words[2] // S, then C, M and U for a new commit, edits and new files
	holdsChanges = strings.ContainsAny(submodule, "MU")
	return words[8], staged || !holdsChanges || submodule[1] == 'C', holdsChanges
}

// Worktrees returns the top level of each checkout of the repository, this one included.
func (r Repo) Worktrees(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "", "worktree", "list", "--porcelain")
	var tops []string
	for line := range strings.Lines(output) {
		if top, ok := strings.CutPrefix(line, "worktree "); ok {
			tops = append(tops, strings.TrimSuffix(top, "\n"))
		}
	}
	return tops, err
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
