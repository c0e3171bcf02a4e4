package store

import (
	"context"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Ignored tells which files of a folder git keeps out of commits, so that they are
// not copied to a place where it would not. Outside git, it holds none.
type Ignored struct {
	inGit bool
	kept  map[string]bool // the files that git tracks or would add, and the folders above them
}

// Ignored asks git about the root's files. Whoever opens a folder has asked for it, so a rule
// that ignores the root as a whole is passed over, and the rules for what is in it still hold.
func (r *Root) Ignored(ctx context.Context) (Ignored, error) {
	_, inGit := r.GitTop()
	ignored := Ignored{inGit, map[string]bool{".": true}}
	if !inGit {
		return ignored, nil
	}
	return ignored, ignored.add(ctx, r, ".")
}

func (i Ignored) add(ctx context.Context, folder *Root, below string) error {
	repo, _ := folder.Git() // without git to ask, the answer is an error and not a guess
	names, err := repo.Unignored(ctx, folder.GitPrefix())
	if err != nil {
		return fmt.Errorf("ask git what it ignores in %s: %w", folder.Dir, err)
	}
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		// On macOS, git spells names in their composed form.
		for kept := norm.NFC.String(path.Join(below, name)); !i.kept[kept]; kept = path.Dir(kept) {
			i.kept[kept] = true
		}
		// What git lists as a folder is another repository, with rules of its own.
		if info, err := folder.Lstat(name); err != nil || !info.IsDir() {
			continue
		}
		if inner, err := Open(folder.Abs(name)); err == nil {
			if top, _ := inner.GitTop(); top == inner.Dir {
				_ = i.add(ctx, inner, path.Join(below, name)) // if git cannot read it, none of its files is kept
			}
			_ = inner.Close() // read only
		}
	}
	return nil
}

// Has reports whether git ignores a file, or everything in a folder.
func (i Ignored) Has(name string) bool { return i.inGit && !i.kept[norm.NFC.String(name)] }

// Outermost returns the highest folder above a file of which git ignores all, or else the file.
func (i Ignored) Outermost(name string) string {
	for i.Has(path.Dir(name)) {
		name = path.Dir(name)
	}
	return name
}
