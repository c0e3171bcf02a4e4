package proof

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/lists"
)

// A record lists a change as OLD..NEW, in short ids. OLD is followed by its
// mode, after a slash, unless it is a plain file's.
const (
	shortID   = 12
	withheld  = "ffffffffffff" // stands for a version that git never tracked, whose hash no record may hold
	submodule = "160000"       // the mode; its id is given in full, since no object completes it
)

func short(id string) string { return id[:min(len(id), shortID)] }

// A Listing is a change to one file as a record of the present format gives it. Its ids are short.
type Listing struct{ Old, New string }

// Listed returns what a record says of a file, named from the root.
func Listed(entry *record.Close, name string) (_ Listing, ok bool) {
	before, after, ok := strings.Cut(entry.Changed[name], "..")
	before, _, _ = strings.Cut(before, "/")
	return Listing{short(before), after}, ok
}

// IsShortID reports whether id, from a listing, is that of a version.
func IsShortID(id string, version git.Version) bool { return id == short(version.ID) }

// work lists the changes for a record. Those outside Changes come first, so that the bound never hides one.
func (f *changeSet) work() record.Work {
	work := record.Work{Changed: make(map[string]string)}
	for _, path := range lists.Union(f.outside(), f.paths()) {
		switch name, judged := f.judged(path); {
		case !judged || f.isPrivate(path):
		case len(work.Changed) < record.MostListed:
			work.Changed[name] = f.format(f.changes[path])
		default:
			work.Unlisted++
		}
	}
	return work
}

func (f *changeSet) format(change git.Change) string {
	old := short(change.Old.ID)
	switch {
	case old == "":
	case f.wasUntracked(change.Path):
		old = withheld
	case change.Old.Mode == submodule:
		old = change.Old.ID + "/" + submodule
	case change.Old.Mode != git.PlainFile:
		old += "/" + change.Old.Mode
	}
	return old + ".." + short(change.New.ID)
}

// listedIn returns the changes that a record lists. A version that this clone lacks has a padded id.
func (f *changeSet) listedIn(ctx context.Context, entry *record.Close) ([]git.Change, error) {
	var changes []git.Change
	for name, versions := range entry.Changed {
		from, to, isRange := strings.Cut(versions, "..") // format 1 has fingerprints
		if !isRange || glob.Escapes(name) || name != glob.Clean(name) {
			continue
		}
		present := f.changes[f.prefix+name]
		change := git.Change{Path: f.prefix + name, Old: f.parse(from, present.Old), New: f.parse(to, present.New)}
		if isPadded(change.New) {
			change.New.Mode = cmp.Or(present.New.Mode, change.Old.Mode, git.PlainFile)
		}
		changes = append(changes, change)
	}
	var padded []*git.Version
	var names []string
	for i := range changes {
		for _, version := range []*git.Version{&changes[i].Old, &changes[i].New} {
			if isPadded(*version) {
				padded, names = append(padded, version), append(names, short(version.ID))
			}
		}
	}
	ids, err := f.snapshots.Find(ctx, names...)
	for i, version := range padded {
		version.ID = cmp.Or(ids[i], version.ID)
	}
	return changes, err
}

// parse reads one side of a listed change, which may well be the likely version.
func (f *changeSet) parse(text string, likely git.Version) git.Version {
	id, mode, _ := strings.Cut(text, "/")
	if !slices.Contains([]string{"100755", "120000", submodule}, mode) {
		mode = git.PlainFile
	}
	length := len(f.now.Tree)
	switch {
	case id == "":
		return git.Version{}
	case len(id) != shortID && len(id) != length || strings.Trim(id, "0123456789abcdef") != "" || isZero(id):
		id = withheld
	case strings.HasPrefix(likely.ID, id):
		return likely
	}
	return git.Version{Mode: mode, ID: id + strings.Repeat("0", length-len(id))}
}

func isZero(id string) bool { return strings.Trim(id, "0") == "" }

// isPadded reports whether only the short id of a version is known.
func isPadded(version git.Version) bool {
	return len(version.ID) > shortID && isZero(version.ID[shortID:])
}

// completeOld looks again for the old versions that this clone lacked, since a fetch may have
// brought them. For one that was never committed, the file as of the first commit is nearest.
func (f *changeSet) completeOld(ctx context.Context, first string) error {
	var lacking []git.Change
	var names []string
	for _, change := range f.changes {
		if isPadded(change.Old) {
			lacking = append(lacking, change)
			names = append(names, short(change.Old.ID), cmp.Or(first, withheld)+":"+change.Path)
		}
	}
	ids, err := f.snapshots.Find(ctx, names...)
	for i, change := range lacking {
		switch exact, nearest := ids[2*i], ids[2*i+1]; {
		case exact != "" || nearest != "" && nearest == change.New.ID:
			change.Old.ID = cmp.Or(exact, nearest)
			f.changes[change.Path] = change
		case nearest != "": // kept apart, since the checkout that has the real one may take the work back
			f.nearest[change.Path] = git.Version{Mode: change.Old.Mode, ID: nearest}
		}
	}
	return err
}
