package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/record/markdown"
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

// parsed holds what one file turned out to be; at most one field is set.
type parsed struct {
	pointer  *Pointer
	core     []byte
	card     *Card
	close    *Close
	decision *Decision
	rule     *Rule
	skill    *Skill
}

func (t *Tree) load(file *File, buffer *[]byte, visit Visitor) (parsed, error) {
	file.Row = t.Registry.Classify(file.Path)
	if err := t.Root.checkRegular(file); err != nil {
		if problems := AsProblems(err); problems != nil {
			file.Irregular = &problems[0]
			return t.parse(file, nil, problems, nil), nil
		}
		return parsed{}, err
	}
	if !t.holdsText(file) {
		return parsed{}, nil
	}
	raw, err := t.Root.readWalked(file, *buffer)
	if problems := AsProblems(err); problems != nil {
		file.Undecodable = &problems[0]
		return t.parse(file, nil, problems, nil), nil
	} else if err != nil {
		return parsed{}, err
	}
	*buffer = raw
	return t.parse(file, raw, nil, visit), nil
}

func (t *Tree) holdsText(file *File) bool {
	switch role, _ := roleOf(file.Path); {
	case role != noRole:
		return role != mapRole
	case file.Row != nil && file.Row.Kind == AssetKind, file.kind.IsDir():
		return false
	}
	return IsMarkdown(file.Path) || t.Config.Shape == Harness && file.Row != nil
}

func (r *Root) checkRegular(file *File) error {
	if file.kind.IsRegular() {
		return nil
	}
	info, err := r.Stat(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Refuse(file.Path, 0, "the symbolic link leads nowhere", "point it at a file, or delete it")
	case err != nil:
		return err
	case info.IsDir() && InRecord(file.Path):
		return Refuse(file.Path, 0, "a symbolic link to a folder is not followed in the record", "move the folder here")
	case info.IsDir():
		file.kind = fs.ModeDir
	case !info.Mode().IsRegular():
		return notRegular(file.Path)
	}
	return nil
}

// readWalked reads a file that the walk found. The walk followed no link to it,
// so a plain file can be opened in one call rather than a folder at a time.
func (r *Root) readWalked(file *File, buffer []byte) ([]byte, error) {
	if !file.kind.IsRegular() {
		return r.Read(file.Path)
	}
	opened, err := os.OpenFile(r.Dir+"/"+file.Path, readFlags, 0)
	if err != nil {
		return nil, failure("read", file.Path, err)
	}
	return readRegular(opened, file.Path, MaxTextBytes, buffer)
}

// parse fills in a file's facts, and parses it for its role. A file that could
// not be read comes with its problems, and takes its place in the tree with them.
func (t *Tree) parse(file *File, raw []byte, problems Problems, visit Visitor) parsed {
	text, err := Decode(file.Path, raw)
	if err != nil {
		problems = AsProblems(err)
		file.Undecodable = &problems[0]
	}
	file.IsText, file.ConflictLine = problems == nil, ConflictLine(text)
	source := Source{Path: file.Path, Problems: slices.Clone(problems)}
	var result parsed
	switch role, slug := roleOf(file.Path); role {
	case pointerRole:
		result.pointer = &Pointer{Source: source, raw: slices.Clone(raw)}
		document := splitPointer(&result.pointer.Source, text)
		t.readPage(file, document)
		result.pointer.parse(document)
	case cardRole:
		result.card = &Card{Source: source, Slug: slug}
		document := splitAuthored(&result.card.Source, text)
		result.card.parse(document, t.readPage(file, document))
	case decisionRole:
		result.decision = &Decision{Source: source, Slug: slug}
		document := splitAuthored(&result.decision.Source, text)
		t.readPage(file, document)
		result.decision.parse(document, file.Facts)
	case ruleRole:
		result.rule = &Rule{Source: source, Slug: slug}
		document := splitAuthored(&result.rule.Source, text)
		t.readPage(file, document)
		result.rule.parse(document)
	case skillRole:
		result.skill = &Skill{Source: source, Folder: slug}
		document := splitAuthored(&result.skill.Source, text)
		t.readPage(file, document)
		result.skill.parse(document, text)
	case closeRole:
		if result.close = (&Close{Source: source, Section: slug}); file.IsText {
			result.close.parse(text)
		}
	default:
		if role == coreRole && file.IsText {
			result.core = append([]byte{}, text...)
		}
		if IsMarkdown(file.Path) {
			t.readPage(file, splitLoosely(text))
		}
	}
	if visit != nil && file.IsText {
		visit(file, text)
	}
	return result
}

func (t *Tree) readPage(file *File, document Document) *markdown.Page {
	page := document.Page()
	file.Facts = page.Facts()
	if t.Config.Shape == Harness {
		file.Code = page.Code()
	}
	if file.TooDeep > 0 {
		file.Undecodable = &Problem{
			Path: file.Path, Line: file.TooDeep,
			Message: fmt.Sprintf("quotes or lists nest past the limit of %d levels", markdown.MaxDepth), Fix: "flatten them",
		}
	}
	return page
}

// splitLoosely is for free Markdown, whose front matter, if that is what a
// leading `---` begins, is none of the record's business.
func splitLoosely(text []byte) Document {
	source := &Source{}
	if document := SplitDocument(source, text); len(source.Problems) == 0 {
		return document
	}
	return Document{Body: text}
}

// FactsOf returns the facts of Markdown that Load does not parse, such as a map
// or one of the application's pages that a link leads into.
func FactsOf(text []byte) markdown.Facts { return splitLoosely(text).Page().Facts() }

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
