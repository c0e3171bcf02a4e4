package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// A Writer adds commits, branches and worktrees to a repository. It leaves the
// checkout that it was opened from alone. Paths in and out are from the top level.
//
// It runs no hook and signs nothing: either could wait for a person, and a hook
// could change files after they were judged.
type Writer struct {
	*Snapshots          // whose objects are the repository's own
	identity   []string // the environment variables that name the author and committer
}

// OpenWriter returns a Writer that commits in the user's name, or in Coldstart's if git has none.
func OpenWriter(ctx context.Context, dirs Dirs) *Writer {
	w := &Writer{Snapshots: &Snapshots{Dirs: dirs, dir: os.TempDir(), objects: filepath.Join(dirs.Common, "objects")}}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		name, email := "Coldstart", "coldstart@localhost"
		if known, err := Repo(dirs.Top).run(ctx, "", "var", role+"_IDENT"); err == nil {
			name, email, _ = strings.Cut(known, " <")
			email, _, _ = strings.Cut(email, ">")
		}
		w.identity = append(w.identity, role+"_NAME="+name, role+"_EMAIL="+email)
	}
	return w
}

// runIn calls git in a folder, with more variables.
func (w *Writer) runIn(ctx context.Context, dir string, env []string, input string, args ...string) (string, error) {
	settings := []string{
		"core.hooksPath=" + os.DevNull, "core.sparseCheckout=false", "core.splitIndex=false", "core.safecrlf=false",
		"core.ignoreStat=false", "submodule.recurse=false", "rerere.enabled=false", "i18n.commitEncoding=UTF-8",
	}
	output, err := Repo(dir).runWith(ctx, slices.Concat(w.identity, env), settings, input, args...)
	return strings.TrimSuffix(output, "\n"), err
}

// Commit makes a commit of a tree, and moves no branch.
func (w *Writer) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return w.runIn(ctx, w.Top, nil, message+"\n", args...)
}

// BranchTip returns the commit that a branch is at, or nothing if there is no such branch.
func (w *Writer) BranchTip(ctx context.Context, branch string) (string, error) {
	return Repo(w.Top).Commit(ctx, "refs/heads/"+branch)
}

// SetBranch puts a branch at a commit or, for none, deletes it. The branch must be
// the caller's alone, since any lock file on it is taken to be stale, and removed.
func (w *Writer) SetBranch(ctx context.Context, branch, commit string) error {
	ref := "refs/heads/" + branch
	_ = os.Remove(filepath.Join(w.Common, ref+".lock")) // there is seldom one
	args := []string{"update-ref", "--no-deref", "-m", "coldstart run", ref, commit}
	if commit == "" {
		args = []string{"update-ref", "--no-deref", "-d", ref}
	}
	_, err := w.runIn(context.WithoutCancel(ctx), w.Top, nil, "", args...)
	return err
}

// AddWorktree checks a commit out in the new folder dir, on no branch. The folder's
// name must be one that no other worktree has, and that could be a branch's.
func (w *Writer) AddWorktree(ctx context.Context, dir, commit string) error {
	err := w.withWorktreesLocked(func() error {
		_, err := w.runIn(context.WithoutCancel(ctx), w.Top, nil, "",
			"worktree", "add", "--quiet", "--no-checkout", "--detach", dir, commit)
		return err
	})
	if err == nil {
		_, err = w.runIn(ctx, dir, nil, "", "read-tree", "--reset", "-u", commit)
	}
	return err
}

// ForgetWorktree removes what git keeps of a worktree, whatever state that is in, and leaves its files.
func (w *Writer) ForgetWorktree(dir string) error {
	own := filepath.Join(w.Common, "worktrees", filepath.Base(dir))
	return w.withWorktreesLocked(func() error { return os.RemoveAll(own) })
}

// withWorktreesLocked makes changes to the list of worktrees one at a time: git fails on a half-made one.
func (w *Writer) withWorktreesLocked(change func() error) error {
	lock, err := w.Lock("worktrees")
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return err
	}
	return errors.Join(change(), lock.Unlock())
}

// Lock returns, not yet taken, a lock that all worktrees of the repository share.
func (d Dirs) Lock(name string) (*flock.Flock, error) {
	folder := filepath.Join(d.Common, "coldstart", "locks")
	return flock.New(filepath.Join(folder, name), flock.SetPermissions(0o666)), os.MkdirAll(folder, 0o777)
}

// TreeOf returns the tree of all in the folder dir that start has, or that git does
// not ignore. It goes by the files alone, and ignores dir's index and HEAD.
func (w *Writer) TreeOf(ctx context.Context, dir, start string) (string, error) {
	return w.readFolder(ctx, dir, start, "", "add", "--all")
}

// TreeWith returns start, with the named files as they are in the folder dir.
func (w *Writer) TreeWith(ctx context.Context, dir, start string, names []string) (string, error) {
	return w.readFolder(ctx, dir, start, strings.Join(names, "\x00"), "update-index", "--add", "-z", "--stdin")
}

func (w *Writer) readFolder(ctx context.Context, dir, start, input string, args ...string) (string, error) {
	return w.buildTree(ctx, func(index string) error {
		env := []string{"GIT_DIR=" + w.Own, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + index}
		_, err := w.runIn(ctx, dir, env, "", "read-tree", start)
		if err == nil {
			_, err = w.runIn(ctx, dir, env, input, args...)
		}
		return err
	})
}

// ApplyUnstaged gives the worktree dir the changes from its HEAD to a commit, as edits that are not staged.
func (w *Writer) ApplyUnstaged(ctx context.Context, dir, commit string) error {
	_, err := w.runIn(ctx, dir, nil, "", "read-tree", "-m", "-u", "HEAD", commit)
	if err == nil {
		_, err = w.runIn(ctx, dir, nil, "", "read-tree", "--reset", "HEAD")
	}
	return err
}

// CherryPick merges a commit's changes into the clean worktree dir, and returns the tree
// that results. Files that conflict are in it with their markers.
func (w *Writer) CherryPick(ctx context.Context, dir, commit string) (tree string, conflicts []string, err error) {
	if _, err = w.runIn(ctx, dir, nil, "", "cherry-pick", "--no-commit", commit); exitedWithOne(err) {
		unmerged, _ := w.runIn(ctx, dir, nil, "", "diff-files", "-z", "--name-only", "--diff-filter=U")
		if conflicts = slices.Compact(fields(unmerged)); len(conflicts) > 0 { // otherwise the first error stands
			_, err = w.runIn(ctx, dir, nil, "", "add", "--all")
		}
	}
	if err == nil {
		tree, err = w.runIn(ctx, dir, nil, "", "write-tree")
	}
	return tree, conflicts, err
}

// DriversAndReplacements lists all that can make a checkout differ from what a commit holds:
// the filters and merge drivers that are configured, and the objects that are replaced.
func (w *Writer) DriversAndReplacements(ctx context.Context) (string, error) {
	drivers, err := Repo(w.Top).answer(ctx, "config", "--get-regexp", `^(filter|merge)\..*\.`)
	if err != nil {
		return "", err
	}
	replaced, err := Repo(w.Top).run(ctx, "", "for-each-ref", "refs/replace")
	return drivers + replaced, err
}

// IsRepository reports whether the version is a commit of another repository, as a submodule's is.
func (v Version) IsRepository() bool { return v.Mode == submoduleMode }
