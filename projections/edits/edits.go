// Package edits saves what a person typed into a generated file, before that file is written again.
//
// Comparing a file with its sources cannot tell an edit from a file that is only out of date. So each checkout
// remembers a digest of what it last generated. Text that has another digest, and that the last commit does not hold,
// may exist nowhere else. It is copied to a private folder, where it stays until the user deletes it.
package edits

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

const (
	digestsDir = layout.LocalDir + "/generated"
	copiesDir  = "replaced" // among the private files
)

// Keep must be called before stale files are written or removed. It copies each one that would lose
// text, and tells the user where the copy is. After an error, none of them may be changed.
func Keep(w store.Writer, stale ...projections.Comparison) error {
	wanted := make(map[string]string, len(stale))
	var edited []projections.Comparison
	for _, file := range stale {
		if wanted[file.Path] = digester(w.Root, file.Path)(file.Content); !isSafe(w, file, wanted[file.Path]) {
			edited = append(edited, file)
		}
	}
	if slices.ContainsFunc(edited, func(file projections.Comparison) bool { return layout.IsMap(file.Path) }) {
		// A map that matches the record on disk, which lacks the verb's changes, is safe once it is remembered.
		if tree, err := record.Load(context.Background(), w.Root); err == nil {
			NoteUnedited(w, tree)
		}
		edited = slices.DeleteFunc(edited, func(file projections.Comparison) bool {
			return isSafe(w, file, wanted[file.Path])
		})
	}
	for _, file := range edited {
		if err := keepCopy(w, file); err != nil {
			return fmt.Errorf("%s is left alone, since its edits could not be saved: %w", file.Path, err)
		}
	}
	for _, file := range stale {
		remember(w, file.Path, wanted[file.Path])
	}
	return nil
}

// isSafe reports whether a file holds only text that was generated or committed. Wanted is its new content's digest.
func isSafe(w store.Writer, file projections.Comparison, wanted string) bool {
	digest := digester(w.Root, file.Path)
	present := digest(file.Present)
	last, _ := w.Read(digestFile(file.Path))
	return present == digest(nil) || present == wanted || present == string(last) ||
		file.State == projections.Restyled || present == digest(committed(w.Root, file.Path))
}

// NoteUnedited remembers the files that match their sources, which an earlier version of Coldstart did not do
// when it wrote them. It is for a verb that is about to change those sources.
func NoteUnedited(w store.Writer, tree *record.Tree) {
	hostFiles, _ := projections.Hosts(tree) // the verb reports what is wrong
	for _, wanted := range append(hostFiles, projections.Maps(tree)...) {
		file, err := projections.Compare(tree, wanted)
		if err != nil || file.State == projections.Missing {
			continue
		}
		digest := digester(w.Root, file.Path)
		if present := digest(file.Present); present == digest(file.Content) || file.State == projections.Restyled {
			remember(w, file.Path, present)
		}
	}
}

func digestFile(name string) string { return path.Join(digestsDir, store.Digest([]byte(name))) }

func remember(w store.Writer, name, digest string) {
	_ = w.WriteLocal(digestFile(name), []byte(digest)) // without it, the worst is a copy that nobody needs
}

// digester returns the function that digests the generated words in a version of the named file.
func digester(root *store.Root, name string) func(content []byte) string {
	generated := generatedPart(root, name)
	return func(content []byte) string { return store.Digest(withoutStyle(generated(content))) }
}

func keepCopy(w store.Writer, file projections.Comparison) error {
	dir, err := w.PrivateDir(copiesDir)
	if err != nil {
		return err
	}
	name := store.Digest(file.Present) + "-" + path.Base(file.Path)
	if err := w.WritePrivate(path.Join(copiesDir, name), file.Present); err != nil {
		return err
	}
	if w.Notify != nil {
		w.Notify(fmt.Sprintf("%s is generated, and seems to have been edited. The text that it had is kept in %s",
			file.Path, filepath.Join(dir, name)))
	}
	return nil
}

// generatedPart returns the function that picks Coldstart's own text out of a file, which may be shared with the user.
func generatedPart(root *store.Root, name string) func(content []byte) []byte {
	whole := func(content []byte) []byte { return content }
	if layout.InRecord(name) {
		return whole
	}
	leadsHere := func(link string) bool {
		target, err := root.Resolve(link)
		return err == nil && target == name
	}
	for _, host := range hosts.All() {
		switch {
		case leadsHere(host.Instructions), host.Override != "" && leadsHere(host.Override):
			return hosts.BlockText
		case leadsHere(host.HookFile):
			return host.HookText
		}
	}
	return whole
}

// withoutStyle drops what a formatter or a checkout changes: spacing, line ends, escapes, bullets and emphasis.
func withoutStyle(text []byte) []byte {
	kept := make([]byte, 0, len(text))
	for _, c := range textfile.Normalize(text) {
		switch c {
		case ' ', '\t', '\r', '\n', '\\', '-', '*', '_':
		default:
			kept = append(kept, c)
		}
	}
	return kept
}

// committed returns a file as the last commit has it, or nothing. Like the write that it is part of,
// it is not interrupted.
func committed(root *store.Root, name string) []byte {
	repo, ok := root.Git()
	if !ok {
		return nil
	}
	content, _ := repo.FileAt(context.Background(), "HEAD", name) // what git cannot give back is not safe there
	return content
}
