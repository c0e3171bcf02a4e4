package store

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Ignored tells which files of a folder git keeps out of commits, so that they are
// not copied to a place where it would not.
type Ignored struct {
	kept map[string]bool // the files that no repository ignores, and the folders above them
}

// Ignored asks git about the root's files. Whoever opens a folder has asked for it, so a rule
// that ignores the root as a whole is passed over, and the rules for what is in it still hold.
func (r *Root) Ignored(ctx context.Context) (Ignored, error) {
	ignored := Ignored{map[string]bool{".": true}}
	return ignored, ignored.add(ctx, r, ".")
}

func (i Ignored) add(ctx context.Context, folder *Root, below string) error {
	outerTop, inGit := folder.GitTop()
	names, err := folder.unignored(ctx, inGit)
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		// On macOS, git spells names in their composed form.
		for kept := norm.NFC.String(path.Join(below, name)); !i.kept[kept]; kept = path.Dir(kept) {
			i.kept[kept] = true
		}
		// A folder in the list is a repository with rules of its own or, outside git, may hold one.
		if info, err := folder.Lstat(name); err != nil || !info.IsDir() {
			continue
		}
		if inner, err := Open(folder.Abs(name)); err == nil {
			if top, _ := inner.GitTop(); !inGit || top != outerTop {
				_ = i.add(ctx, inner, path.Join(below, name)) // if it cannot be read, none of its files is kept
			}
			_ = inner.Close() // read only
		}
	}
	return cmp.Or(err, ctx.Err())
}

// unignored lists what git tracks or would add or, outside git, the folder's own entries.
func (r *Root) unignored(ctx context.Context, inGit bool) (names []string, err error) {
	if !inGit {
		entries, err := r.List(".")
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names, err
	}
	repo, _ := r.Git() // without git to ask, the answer is an error and not a guess
	if names, err = repo.Unignored(ctx, r.GitPrefix()); err != nil {
		return nil, fmt.Errorf("ask git what it ignores in %s: %w", r.Dir, err)
	}
	return names, nil
}

// Has reports whether git ignores a file, or everything in a folder.
func (i Ignored) Has(name string) bool { return !i.kept[norm.NFC.String(name)] }

// Outermost returns the highest folder above a file of which git ignores all, or else the file.
func (i Ignored) Outermost(name string) string {
	for i.Has(path.Dir(name)) {
		name = path.Dir(name)
	}
	return name
}
