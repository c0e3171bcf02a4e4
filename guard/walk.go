package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/ospath"
)

// maxWalked is how many entries of folders are looked at for one action.
const maxWalked = 100_000

// A recursion says which files a program reaches below a folder that it is given. The zero value reaches all.
type recursion struct {
	// choose applies the program's own options to a path below the folder. It may be nil.
	choose func(name string, isDir bool) choice

	git *gitQuery // if it is set, git names the files, and no folder is walked

	skipsHidden  bool // unless a file is taken
	skipsIgnored bool // likewise
	mayTake      bool // choose can return taken
	followsLinks bool
	leaveOut     string // the option that keeps the program from a file, with %s for its name
}

// A choice is what a pattern, or a list of them, says about a path.
type choice int

const (
	undecided choice = iota
	taken
	skipped
)

func (r *recursion) reaches(name, abs string, isDir bool, ignores ignoreList) bool {
	if r.choose != nil {
		if c := r.choose(name, isDir); c != undecided {
			return c == taken
		}
	}
	return (!r.skipsHidden || !isHidden(name)) && !ignores.has(abs, isDir)
}

func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

// advice tells an agent how to do without a file that its command reaches.
func (r *recursion) advice(name string) string {
	if r.leaveOut == "" {
		return ""
	}
	return " This command would reach it by going through a folder. Name a narrower folder, ask only for file names, " +
		"or leave it out with " + fmt.Sprintf(r.leaveOut, path.Base(name)+"*") + "."
}

// A walker looks into the folders of one action.
type walker struct {
	guard  Guard
	walked int
	inGit  time.Duration
}

// limit returns the limit that the action has passed, if any.
func (w *walker) limit() error {
	switch {
	case w.walked > maxWalked:
		return errTooWide
	case w.inGit >= maxGitTime:
		return errTooSlow
	}
	return nil
}

// firstBelow returns the shallowest file that the action reaches in a folder and that is wanted, or "".
// The patterns cover all that is wanted.
func (w *walker) firstBelow(f file, patterns []string, wanted func(name string) bool) string {
	if f.real == "" {
		return ""
	}
	if f.use != removing { // the files of a nested worktree have the names of the project's
		f.real = cmp.Or(ospath.Below(w.guard.Root.Dir, Enclosing(ospath.FollowLinks(f.path))), f.real)
	}
	if f.below.git != nil {
		return w.firstInGit(f, patterns, wanted)
	}
	return w.firstOnDisk(f, patterns, wanted)
}

// firstOnDisk looks only where one of the patterns could match.
func (w *walker) firstOnDisk(f file, patterns []string, wanted func(name string) bool) string {
	r := f.below
	if r.skipsHidden && !r.mayTake {
		patterns = slices.DeleteFunc(slices.Clone(patterns), isHidden)
	}
	type folder struct {
		name    string // from f
		ignores ignoreList
	}
	queue := []folder{{name: "."}}
	foreign := func(name string) bool { return isForeign(name, patterns) }
	if !mayHold(f.real, patterns) || slices.ContainsFunc(strings.Split(f.real, "/"), foreign) {
		return ""
	} else if r.skipsIgnored {
		queue[0].ignores = ignoresAbove(f.path)
	}
	for ; len(queue) > 0 && w.limit() == nil; queue = queue[1:] {
		dir, ignores := filepath.Join(f.path, queue[0].name), queue[0].ignores
		entries, _ := os.ReadDir(dir) // what cannot be listed is not reached
		w.walked += len(entries)
		if r.skipsIgnored {
			ignores = ignores.withFilesIn(dir, entries)
		}
		for _, entry := range entries {
			name := path.Join(queue[0].name, entry.Name())
			inProject, abs := path.Join(f.real, name), dir+string(filepath.Separator)+entry.Name()
			switch isLink := entry.Type()&fs.ModeSymlink != 0; {
			case entry.IsDir():
				if !foreign(entry.Name()) && mayHold(inProject, patterns) && r.reaches(name, abs, true, ignores) {
					queue = append(queue, folder{name, ignores})
				}
			case isLink && !r.followsLinks && f.use != removing:
			case wanted(inProject) || isLink && r.followsLinks && wanted(w.guard.name(ospath.FollowLinks(abs))):
				if r.reaches(name, abs, false, ignores) {
					return inProject
				}
			}
		}
	}
	return ""
}

// mayHold reports whether one of the patterns could cover a file somewhere below a folder.
func mayHold(folder string, patterns []string) bool {
	prefix := foldCase(folder) + "/"
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		head := glob.FixedHead(pattern)
		deepEnough := head == pattern || strings.Contains(pattern, "**") || depthOf(pattern) > depthOf(folder)
		return folder == "." || strings.HasPrefix(head, prefix) || strings.HasPrefix(prefix, head) && deepEnough
	})
}

// isForeign reports whether a folder is one that is large, holds none of the user's files, and is named by no pattern.
func isForeign(name string, patterns []string) bool {
	return (name == gitFolder || name == "node_modules") &&
		!slices.ContainsFunc(patterns, func(pattern string) bool { return strings.Contains(pattern, name+"/") })
}
