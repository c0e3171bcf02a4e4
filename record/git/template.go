package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A RepoTemplate makes the repositories in copies of a checkout. They read the checkout's
// history, but have no remote, so nothing done in them can reach it.
type RepoTemplate struct {
	snapshots *Snapshots
	head      string // empty before the first commit
	refs      string // as the file packed-refs lists them
	core      string // the checkout's settings by which files on disk are compared, as lines of a config
}

// RepoTemplate notes the checkout's branches and tags as they are now.
func (s *Snapshots) RepoTemplate(ctx context.Context) (*RepoTemplate, error) {
	head, err := Repo(s.Top).Head(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := Repo(s.Top).answer(ctx, "config", "--get-regexp", `^core\.(autocrlf|eol|filemode|symlinks)$`)
	if err != nil {
		return nil, err
	}
	core := strings.NewReplacer("core.", "", " ", " = ").Replace(settings) + "\n"
	refs, err := s.run(ctx, "", "", "for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/tags")
	return &RepoTemplate{s, head, refs, core}, err
}

// An Edit gives a path new content. One without a Mode removes the path.
type Edit struct {
	Path, Mode string
	Content    []byte
}

// Create makes the folder gitDir a repository in which the tree, with the edits,
// has just been committed. So `git status` is as clean in one copy as in the next.
func (t *RepoTemplate) Create(ctx context.Context, gitDir, tree string, edits []Edit) error {
	const sha256Digits = 64
	branch := "refs/heads/" + cmp.Or(t.snapshots.Branch(), "detached")
	config := "[core]\nbare = false\n" + t.core
	if len(tree) == sha256Digits {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	files := map[string]string{
		"HEAD": "ref: " + branch + "\n", "config": config, "packed-refs": t.refs,
		"objects/info/alternates": strings.Join(t.snapshots.objectDirs(), "\n") + "\n",
	}
	for _, name := range []string{"shallow", "info/exclude"} {
		if content, err := os.ReadFile(filepath.Join(t.snapshots.Common, name)); err == nil {
			files[name] = string(content)
		}
	}
	err := os.MkdirAll(filepath.Join(gitDir, "refs"), 0o755)
	for name, content := range files {
		file := filepath.Join(gitDir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644))
	}
	if err != nil {
		return err
	}
	repo, env := Repo(filepath.Dir(gitDir)), []string{"GIT_DIR=" + gitDir}
	settings := []string{"core.hooksPath=" + os.DevNull, "core.fsync=none", "fastimport.unpackLimit=0"}
	commit := t.commit(branch, tree, edits)
	if _, err := repo.runWith(ctx, env, settings, commit, "fast-import", "--quiet"); err != nil {
		return err
	}
	var edited string
	if len(edits) > 0 {
		edited, err = repo.runWith(ctx, env, settings, "", "diff-tree", "-r", "-z", "--no-renames",
			"--ignore-submodules=none", tree, "HEAD", "--")
	}
	if err != nil {
		return err
	}
	return t.writeIndex(ctx, filepath.Join(gitDir, "index"), tree, newEntries(rawChanges(edited)))
}

func (t *RepoTemplate) writeIndex(ctx context.Context, index, tree string, edited []Entry) error {
	if err := t.snapshots.readTree(ctx, index, tree); err != nil {
		return err
	}
	return t.snapshots.put(ctx, index, edited)
}

// commit returns the input for git fast-import.
func (t *RepoTemplate) commit(branch, tree string, edits []Edit) string {
	var text strings.Builder
	fmt.Fprintf(&text, "commit %s\ncommitter Coldstart <> 0 +0000\ndata 0\n", branch)
	if t.head != "" {
		fmt.Fprintf(&text, "from %s\n", t.head)
	}
	fmt.Fprintf(&text, "M 040000 %s \"\"\n", tree)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, edit := range edits {
		fmt.Fprintf(&text, "D \"%s\"\n", quote.Replace(edit.Path))
	}
	for _, edit := range edits {
		if edit.Mode != "" {
			fmt.Fprintf(&text, "M %s inline \"%s\"\ndata %d\n%s\n",
				edit.Mode, quote.Replace(edit.Path), len(edit.Content), edit.Content)
		}
	}
	return text.String()
}
