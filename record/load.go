package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Visitor sees the decoded text of each file that Load reads, once its facts
// are known. It is called from several goroutines, and must not keep the text.
type Visitor func(file *File, text []byte)

// Load reads and parses every file of the root once. Malformed content is part
// of the Tree; an error means that the root could not be read.
func Load(ctx context.Context, root *Root) (*Tree, error) { return LoadVisiting(ctx, root, nil) }

// LoadVisiting is Load with a Visitor.
func LoadVisiting(ctx context.Context, root *Root, visit Visitor) (*Tree, error) {
	config, err := root.Config()
	if err != nil {
		return nil, err
	}
	registry, err := root.registry()
	if err != nil {
		return nil, err
	}
	files, err := root.walk(ctx, config.Shape)
	if err != nil {
		return nil, err
	}
	return grow(ctx, &Tree{Root: root, Config: config, Registry: registry, Files: files}, visit)
}

// Decisions reads the decisions, as Load would, and nothing else.
func (r *Root) Decisions(ctx context.Context) ([]*Decision, error) {
	files, err := r.walkFolder(ctx, DecisionsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tree, err := grow(ctx, &Tree{Root: r, Registry: &Registry{}, Files: files}, nil)
	if err != nil {
		return nil, err
	}
	return tree.Decisions, nil
}

// grow reads the files that a tree lists.
func grow(ctx context.Context, tree *Tree, visit Visitor) (*Tree, error) {
	tree.Pointer = &Pointer{Source: missing(PointerFile, "run `coldstart init` to restore it")}
	tree.folders, tree.replaced = make(map[string]bool), make(map[string][]byte)
	results := make([]parsed, len(tree.Files))
	err := inParallel(ctx, len(results), func(i int, buffer *[]byte) (err error) {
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

// inParallel calls work for each number below count, on every processor, and
// gives each goroutine a buffer of its own. A panic becomes an error, since no
// caller could recover it from another goroutine.
func inParallel(ctx context.Context, count int, work func(i int, buffer *[]byte) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0), count) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error while reading the record: %v", cause)
				}
			}()
			var buffer []byte
			for err == nil {
				i := int(next.Add(1)) - 1
				if i >= count {
					break
				}
				if err = ctx.Err(); err == nil {
					err = work(i, &buffer)
				}
			}
			return err
		})
	}
	return group.Wait()
}

func missing(name, fix string) Source {
	return Source{Path: name, Problems: Problems{{Path: name, Message: "the file is missing", Fix: fix}}}
}

func (r *Root) registry() (*Registry, error) {
	text, err := r.ReadText(RegistryFile)
	if errors.Is(err, fs.ErrNotExist) {
		return &Registry{Source: missing(RegistryFile, "run `coldstart init` to restore it")}, nil
	}
	registry := &Registry{Source: Source{Path: RegistryFile, Problems: AsProblems(err)}}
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
		case parent == SectionsDir && t.files[CardFile(slug)] == nil:
			t.Cards = append(t.Cards, &Card{Source: missing(CardFile(slug), fix), Slug: slug})
		case parent == DockDir && t.files[SkillFile(slug)] == nil:
			t.Dock = append(t.Dock, &Skill{Source: missing(SkillFile(slug), fix), Folder: slug})
		}
	}
}
