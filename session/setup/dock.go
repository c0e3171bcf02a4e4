package setup

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/projections/edits"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// An Origin says where a capability's text comes from.
type Origin string

// The origins.
const (
	FromLibrary Origin = "library"
	Edited      Origin = "edited" // it has a library entry's name, but other text
	Own         Origin = "own"
)

// A Capability is one entry of the dock or of the library.
type Capability struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Origin      Origin `json:"origin"`
	Docked      bool   `json:"docked"`
	Faulty      bool   `json:"faulty"` // hosts would reject it
}

// DockList returns what is docked and what else the library has, parsing only the dock.
func DockList(ctx context.Context, root *store.Root) ([]Capability, error) {
	inDock := func(name string, _ func() ([]byte, error)) bool { return glob.Covers(layout.DockDir, name) }
	tree, err := record.Sift(ctx, root, inDock)
	if err != nil {
		return nil, err
	}
	return Capabilities(tree.Tree), nil
}

// Capabilities returns what is docked, and then what else the library has.
func Capabilities(tree *record.Tree) []Capability {
	all := []Capability{}
	for _, skill := range tree.Dock {
		faulty := len(classes.SkillFaults(skill)) > 0
		all = append(all, Capability{skill.Folder, skill.Summary, originOf(skill), true, faulty})
	}
	for _, entry := range library.Capabilities() {
		if docked(tree, entry.Name) == nil {
			skill := record.ParseSkill("", entry.Name, entry.Content)
			all = append(all, Capability{Name: entry.Name, Description: skill.Summary, Origin: FromLibrary})
		}
	}
	return all
}

func originOf(skill *record.Skill) Origin {
	switch entry, ok := library.Lookup(skill.Folder); {
	case !ok:
		return Own
	case bytes.Equal(entry.Content, skill.Content):
		return FromLibrary
	}
	return Edited
}

func docked(tree *record.Tree, name string) *record.Skill {
	if i := slices.IndexFunc(tree.Dock, func(skill *record.Skill) bool { return skill.Folder == name }); i >= 0 {
		return tree.Dock[i]
	}
	return nil
}

// Docked says what dock add or dock remove did.
type Docked struct {
	Rewired
	Name string `json:"name"`
	Kept string `json:"kept,omitempty"` // where the text of a removed capability now is

	Ignored []string `json:"ignored,omitempty"` // the source's files that git ignores, which were not copied
}

// DockAdd docks a capability and gives it to the hosts. The source is a name in
// the dock or the library, or else the path of a skill's folder or its SKILL.md.
func DockAdd(ctx context.Context, root *store.Root, source string) (Docked, error) {
	result := Docked{Rewired: newRewired(false)}
	err := root.Update(ctx, func(w store.Writer) error {
		tree, err := record.Load(ctx, root)
		if err != nil {
			return err
		}
		pending, err := findCapability(ctx, tree, source)
		if err != nil {
			return err
		}
		result.Name, result.Hosts = pending.skill.Folder, lists.OrEmpty(tree.Config.Hosts)
		if err := pending.admit(tree); err != nil {
			return err
		}
		result.Ignored = pending.ignored
		if err := result.write(&w, pending.files...); err != nil {
			return err
		}
		return result.rewire(&w, tree, projections.Maps(tree)...)
	})
	return result, err
}

// A pendingSkill is a capability on its way into the dock.
type pendingSkill struct {
	skill *record.Skill
	files []store.Change // none, if it is there already

	ignored []string
}

func findCapability(ctx context.Context, tree *record.Tree, source string) (pendingSkill, error) {
	if skill := docked(tree, source); skill != nil && tree.File(skill.Path) != nil {
		return pendingSkill{skill: skill}, nil
	}
	if entry, ok := library.Lookup(source); ok {
		file := store.Change{Path: layout.SkillFile(source), Content: entry.Content}
		return pendingSkill{skill: record.ParseSkill(file.Path, source, file.Content), files: []store.Change{file}}, nil
	}
	if filepath.Base(source) == "SKILL.md" {
		source = filepath.Dir(source)
	}
	if _, err := os.Stat(filepath.Join(source, "SKILL.md")); err == nil {
		return readCapability(ctx, source)
	}
	var known []string
	for _, capability := range Capabilities(tree) {
		known = append(known, capability.Name)
	}
	return pendingSkill{}, problem.Unknown(layout.DockDir, "capability", source, known,
		"pick one from `coldstart dock list`, or name a folder that holds a SKILL.md")
}

// readCapability reads a user's folder. Links that leave it are refused. Hidden files
// stay behind, and so do those that git ignores, apart from the SKILL.md that was asked for.
func readCapability(ctx context.Context, dir string) (pendingSkill, error) {
	const mostFiles = 1000
	folder, err := store.Open(dir)
	if err != nil {
		return pendingSkill{}, err
	}
	defer folder.Close() //nolint:errcheck // a folder's handle
	text, err := folder.ReadText("SKILL.md")
	if err != nil {
		return pendingSkill{}, err
	}
	ignored, err := folder.Ignored(ctx)
	if err != nil {
		return pendingSkill{}, err
	}
	found := pendingSkill{skill: record.ParseSkill(path.Join(filepath.ToSlash(dir), "SKILL.md"), "", text)}
	found.skill.Folder = found.skill.Name
	err = fs.WalkDir(folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		target, linkErr := folder.Resolve(name)
		switch hidden := path.Base(name)[0] == '.'; {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		case name != "SKILL.md" && (ignored.Has(name) || linkErr == nil && ignored.Has(target)):
			found.ignored = append(found.ignored, ignored.Outermost(name))
			return nil
		case len(found.files) == mostFiles:
			return problem.Refuse(dir, 0, fmt.Sprintf("the folder holds more than the limit of %d files", mostFiles),
				"give the capability a folder of its own")
		}
		content, err := folder.Read(name)
		file := store.Change{
			Path: path.Join(layout.DockDir, found.skill.Folder, name), Content: append([]byte{}, content...),
		}
		if info, err := folder.Stat(name); err == nil {
			file.Program = info.Mode()&0o100 != 0
		}
		if name == "SKILL.md" {
			found.files = append(found.files, file) // last, so that an add which is cut short can be run again
		} else {
			found.files = slices.Insert(found.files, 0, file)
		}
		return err
	})
	found.ignored = slices.Compact(found.ignored)
	return found, err
}

// admit adds the capability to the tree in memory, unless that would leave the record at fault.
func (a *pendingSkill) admit(tree *record.Tree) error {
	if faults := classes.SkillFaults(a.skill); len(faults) > 0 {
		return faults
	}
	name := a.skill.Folder
	if present := docked(tree, name); present != nil && tree.File(present.Path) != nil {
		if !bytes.Equal(present.Content, a.skill.Content) {
			return problem.Refuse(present.Path, 0, "another capability of this name is docked",
				"run `coldstart dock remove "+name+"` first")
		}
		a.files = nil
		return nil
	}
	for _, file := range a.files {
		if present, err := tree.Root.Read(file.Path); err == nil && !bytes.Equal(present, file.Content) {
			return problem.Refuse(file.Path, 0, "the capability has another file of this name", "move this one away")
		}
	}
	tree.Apply(a.files...)
	for _, host := range hosts.All() {
		present, err := tree.Root.Read(host.SkillFile(name))
		if err == nil && slices.Contains(tree.Config.Hosts, host.Name) {
			if _, err := hosts.Skill(present, name, a.skill.Content); err != nil {
				return problem.Refuse(host.SkillFile(name), 0, "the project has its own skill of this name",
					"move it away, or rename one of the two")
			}
		}
	}
	loaded, _ := projections.AlwaysLoaded(tree) // other capabilities' faults are not this one's
	return loaded.Excess().Err()
}

// DockRemove undocks a capability and takes it from the hosts. Text that the
// library could not give back is shelved, not deleted.
func DockRemove(ctx context.Context, root *store.Root, name string) (Docked, error) {
	result := Docked{Rewired: newRewired(false), Name: name}
	err := root.Update(ctx, func(w store.Writer) error {
		tree, err := record.Load(ctx, root)
		if err != nil {
			return err
		}
		skill := docked(tree, name)
		if skill == nil {
			var known []string
			for _, skill := range tree.Dock {
				known = append(known, skill.Folder)
			}
			return problem.Unknown(layout.DockDir, "docked capability", name, known,
				"pick one from `coldstart dock list`")
		}
		edits.NoteUnedited(w, tree)
		folder := path.Dir(skill.Path)
		entries, err := root.List(folder)
		switch {
		case err != nil:
		case len(entries) == 1 && originOf(skill) == FromLibrary:
			err = result.write(&w, store.Change{Path: skill.Path})
		default:
			result.Kept, err = w.Shelve(folder)
			result.Removed = append(result.Removed, folder+"/")
		}
		if err == nil {
			tree, err = record.Load(ctx, root)
		}
		if err != nil {
			return err
		}
		result.Hosts = lists.OrEmpty(tree.Config.Hosts)
		return result.rewire(&w, tree, projections.Maps(tree)...)
	})
	return result, err
}
