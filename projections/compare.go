package projections

import (
	"bytes"
	"errors"
	"io/fs"
	"path"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A State is how the file on disk compares with the one that is wanted.
type State string

// The states.
const (
	Same     State = "same"
	Missing  State = "missing"
	Differs  State = "differs"
	Restyled State = "restyled" // one of our pages, with the wanted content in another style
	Orphaned State = "orphaned" // it is there, and its source is gone
)

// A Comparison is a wanted file and what was found in its place.
type Comparison struct {
	File
	State   State
	Present []byte
}

// Compare compares a wanted file with the one on disk, or in the tree's replacements.
// The line ends and byte order mark that a checkout gives text are no drift.
// A path that cannot hold the file gives a problem.List.
func Compare(tree *record.Tree, wanted File) (Comparison, error) {
	if err := refuseLinkedMap(tree.Root, wanted.Path); err != nil {
		return Comparison{File: wanted}, err
	}
	present, err := tree.ReadGenerated(wanted.Path)
	comparison := Comparison{File: wanted, State: Same, Present: present}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if wanted.Content != nil {
			comparison.State = Missing
		}
	case err != nil:
		return Comparison{File: wanted}, err
	case wanted.Content == nil:
		comparison.State = Orphaned
	case sameContent(present, wanted.Content):
	case readsTheSame(present, wanted.Content):
		comparison.State = Restyled
	default:
		comparison.State = Differs
	}
	return comparison, nil
}

// LooksGenerated reports whether the file on disk begins and ends as our pages do.
func (c Comparison) LooksGenerated() bool {
	text := textfile.Normalize(c.Present)
	return bytes.HasPrefix(text, []byte(generatedHeader)) && bytes.HasSuffix(text, []byte(pageEnd))
}

// Stale compares the wanted files, and returns those that are not the Same.
// Writing each one's File brings the disk up to date.
func Stale(tree *record.Tree, wanted []File) ([]Comparison, error) {
	var stale []Comparison
	for _, file := range wanted {
		comparison, err := Compare(tree, file)
		if err != nil {
			return nil, err
		}
		if comparison.State != Same {
			stale = append(stale, comparison)
		}
	}
	return stale, nil
}

// refuseLinkedMap keeps a link in a cloned record from aiming a map at an authored file.
func refuseLinkedMap(root *store.Root, name string) error {
	if !layout.IsMap(name) {
		return nil
	}
	if info, err := root.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return problem.Refuse(name, 0, "the map is a symbolic link", "delete the link, and run `coldstart regenerate`")
	}
	return nil
}

func sameContent(present, wanted []byte) bool {
	if bytes.Equal(present, wanted) {
		return true
	}
	text, isText := asText(wanted)
	return isText && bytes.Equal(textfile.Normalize(present), text)
}

func asText(content []byte) (text []byte, ok bool) {
	text, err := textfile.Decode("", content)
	return text, err == nil
}

// Orphans returns, as removals, the pages of ours that nothing generates any
// more: a map that moved with its folder, or a reference page that was retired.
// A page is ours only if it has such a place and opens with our header.
func Orphans(tree *record.Tree) ([]File, error) {
	var orphans []File
	for _, file := range tree.Files {
		if !file.IsText || !isStrayPage(file.Path) {
			continue
		}
		content, err := tree.ReadGenerated(file.Path)
		if err != nil {
			return nil, err
		}
		if bytes.HasPrefix(textfile.Normalize(content), []byte(generatedHeader)) {
			orphans = append(orphans, File{Path: file.Path})
		}
	}
	return orphans, nil
}

func isStrayPage(name string) bool {
	folder, base := path.Split(name)
	if layout.InRecord(name) {
		return base == path.Base(layout.RootMap) && !layout.IsMap(name)
	}
	return folder == referenceDir+"/" && name != classesReference && name != verbsReference
}
