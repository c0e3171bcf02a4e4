package record

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// A Visitor sees the decoded text of each file that Load reads, once its facts
// are known. It is called from several goroutines, and must not keep the text.
type Visitor func(file *File, text []byte)

// Load reads and parses every file of the root once. Malformed content is part
// of the Tree; an error means that the root could not be read.
func Load(ctx context.Context, root *store.Root) (*Tree, error) { return LoadVisiting(ctx, root, nil) }

// LoadVisiting is Load with a Visitor.
func LoadVisiting(ctx context.Context, root *store.Root, visit Visitor) (*Tree, error) {
	config, err := ReadConfig(root)
	if err != nil {
		return nil, err
	}
	registry, err := readRegistry(root)
	if err != nil {
		return nil, err
	}
	files, err := walk(ctx, root, config.Shape)
	if err != nil {
		return nil, err
	}
	return grow(ctx, &Tree{Root: root, Config: config, Registry: registry, Files: files}, visit)
}

// LoadSections is Load for the cards and their close records alone, without their links and anchors.
func LoadSections(ctx context.Context, root *store.Root) (*Tree, error) {
	return LoadSectionsVisiting(ctx, root, nil)
}

// LoadSectionsVisiting is LoadSections with a Visitor.
func LoadSectionsVisiting(ctx context.Context, root *store.Root, visit Visitor) (*Tree, error) {
	return loadPart(ctx, root, visit, []string{layout.SectionsDir}, layout.CardRole, layout.CloseRole)
}

// LoadMemory is Load for the decisions and notes alone, likewise.
func LoadMemory(ctx context.Context, root *store.Root) (*Tree, error) {
	folders := []string{layout.DecisionsDir, layout.NotesDir}
	return loadPart(ctx, root, nil, folders, layout.DecisionRole, layout.NoteRole)
}

func loadPart(
	ctx context.Context, root *store.Root, visit Visitor, folders []string, roles ...layout.Role,
) (*Tree, error) {
	tree := &Tree{Root: root, Registry: &Registry{}, isPart: true}
	for _, folder := range folders {
		files, err := filesBelow(ctx, root, folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, file := range files {
			if role, _ := layout.RoleOf(file.Path); slices.Contains(roles, role) {
				tree.Files = append(tree.Files, file)
			}
		}
	}
	return grow(ctx, tree, visit)
}

// grow reads the files that a tree lists.
func grow(ctx context.Context, tree *Tree, visit Visitor) (*Tree, error) {
	tree.Pointer = absentPointer()
	tree.folders, tree.replaced = make(map[string]bool), make(map[string][]byte)
	results := make([]parsed, len(tree.Files))
	err := store.InParallel(ctx, len(results), func(i int, buffer *[]byte) (err error) {
		results[i], err = tree.load(tree.Files[i], buffer, visit)
		return err
	})
	if err != nil {
		return nil, err
	}
	tree.files = make(map[string]*File, len(tree.Files))
	for i, file := range tree.Files {
		tree.index(file)
		tree.adopt(results[i])
	}
	tree.adoptEmptyFolders()
	tree.relate()
	return tree, nil
}

func missing(name, fix string) problem.Source {
	return problem.Source{Path: name, Problems: problem.List{{Path: name, Message: "the file is missing", Fix: fix}}}
}

func readRegistry(r *store.Root) (*Registry, error) {
	text, err := r.ReadText(layout.RegistryFile)
	if errors.Is(err, fs.ErrNotExist) {
		return &Registry{Source: missing(layout.RegistryFile, "run `coldstart init` to restore it")}, nil
	}
	registry := &Registry{Source: problem.Source{Path: layout.RegistryFile, Problems: problem.From(err)}}
	if err != nil && registry.Problems == nil {
		return nil, err
	}
	registry.parse(text)
	return registry, nil
}

func (t *Tree) adopt(result parsed) {
	switch {
	case result.pointer != nil:
		t.Pointer = result.pointer
	case result.core != nil:
		t.Core = result.core
	case result.card != nil:
		t.Cards = append(t.Cards, result.card)
	case result.close != nil:
		t.Closes = append(t.Closes, result.close)
	case result.decision != nil:
		t.Decisions = append(t.Decisions, result.decision)
	case result.note != nil:
		t.Notes = append(t.Notes, result.note)
	case result.rule != nil:
		t.Rules = append(t.Rules, result.rule)
	case result.skill != nil:
		t.Dock = append(t.Dock, result.skill)
	}
}

// adoptEmptyFolders lists a section or capability whose main file is missing or
// misspelled, so that it cannot drop out of sight.
func (t *Tree) adoptEmptyFolders() {
	const fix = "create it, with exactly this name, or delete the folder"
	for folder := range t.folders {
		slash := strings.LastIndexByte(folder, '/')
		switch parent, slug := folder[:max(slash, 0)], folder[slash+1:]; {
		case parent == layout.SectionsDir && t.files[layout.CardFile(slug)] == nil:
			t.Cards = append(t.Cards, &card.Card{Source: missing(layout.CardFile(slug), fix), Slug: slug})
		case parent == layout.DockDir && t.files[layout.SkillFile(slug)] == nil:
			t.Dock = append(t.Dock, &Skill{Source: missing(layout.SkillFile(slug), fix), Folder: slug})
		}
	}
}
