package record

import (
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// A Tree is every fact of a root at one moment. It is safe for concurrent
// reading. Its lists are sorted, and hold malformed files with their Problems.
type Tree struct {
	Root      *store.Root
	Config    Config
	Files     []*File      // the record's or, in a harness root, all that git does not ignore
	Registry  *Registry    // never nil: a missing one has a problem
	Pointer   *Pointer     // an absent one is fresh
	Core      []byte       // decoded; nil when CORE.md is missing or is not text
	Cards     []*card.Card // one for each folder of sections/, by slug
	Closes    []*Close     // by path: by section, then by name
	Decisions []*Decision
	Notes     []*Note
	Rules     []*Rule
	Dock      []*Skill // one for each folder of dock/

	isPart   bool // of the record, so its links cannot be judged and are not collected
	files    map[string]*File
	folders  map[string]bool
	closes   map[string][]*Close
	replaced map[string][]byte
}

// A File is what is known of any file in a Tree.
type File struct {
	store.Entry
	Row *Row // nil when no row of the registry matches

	// At most one of these is set, and then the file's content is unknown.
	Irregular   *problem.Problem // a pipe or device, or a link that leads to no file in the root
	Undecodable *problem.Problem // not UTF-8, too large, or nested too deep

	IsText       bool // it was read; assets and maps are not
	ConflictLine int  // of an unfinished merge, or 0
	SessionLine  int  // of a card's first session, or 0

	markdown.Facts                    // of a Markdown file that was read
	Code           []markdown.Snippet // likewise, but only in a harness root
}

// File returns the file at a clean path, in exactly that letter case, or nil.
func (t *Tree) File(name string) *File { return t.files[name] }

// HasFolder reports whether a file of the tree lies below a clean path.
func (t *Tree) HasFolder(name string) bool { return t.folders[name] }

// Judges reports whether the tree answers for a path, so that a file missing
// from it is a fault. On a mount, the application's files are not judged.
func (t *Tree) Judges(name string) bool { return t.Config.Shape == Harness || layout.InRecord(name) }

// Card returns a section's card, or nil.
func (t *Tree) Card(slug string) *card.Card {
	return bySlug(t.Cards, slug, func(card *card.Card) string { return card.Slug })
}

// Decision returns a decision, or nil.
func (t *Tree) Decision(slug string) *Decision {
	return bySlug(t.Decisions, slug, func(decision *Decision) string { return decision.Slug })
}

func bySlug[T any](sorted []*T, slug string, slugOf func(*T) string) *T {
	i, found := slices.BinarySearchFunc(sorted, slug, func(item *T, slug string) int {
		return strings.Compare(slugOf(item), slug)
	})
	if !found {
		return nil
	}
	return sorted[i]
}

// ClosesOf returns a section's close records, in order of name.
func (t *Tree) ClosesOf(slug string) []*Close { return t.closes[slug] }

// Active returns the card and the open session that this checkout's pointer names. Either may be nil.
func (t *Tree) Active() (*card.Card, *card.Session) {
	plan := t.Card(t.Pointer.Section)
	if plan == nil || !t.Pointer.AppliesTo(t.Root) {
		return nil, nil
	}
	if session := t.Pointer.SessionIn(plan); session != nil && session.Status == card.StatusOpen {
		return plan, session
	}
	return plan, nil
}

// ReadGenerated returns the present bytes of a generated file, as Root.Read
// does, but with its own limit and with the tree's replacements.
func (t *Tree) ReadGenerated(name string) ([]byte, error) {
	if content, ok := t.replaced[name]; ok {
		return content, nil
	}
	return t.Root.ReadUpTo(name, store.MaxGeneratedBytes)
}

// Apply makes the tree as it would be after the changes, in memory only. It
// takes new or changed files, but neither removals, the config nor the registry.
// No one may be reading the tree meanwhile.
func (t *Tree) Apply(changes ...store.Change) {
	for _, change := range changes {
		file := &File{Entry: store.Entry{Path: change.Path}, Row: t.Registry.Classify(change.Path)}
		i, found := slices.BinarySearchFunc(t.Files, file, comparePaths)
		if found {
			t.Files[i] = file
		} else {
			t.Files = slices.Insert(t.Files, i, file)
		}
		t.replaced[file.Path] = change.Content
		// A section or capability is listed once it has a folder, even without its main file.
		role, _ := layout.RoleOf(file.Path)
		if found || (role == layout.CardRole || role == layout.SkillRole) && t.folders[path.Dir(file.Path)] {
			t.forget(file.Path)
		}
		t.index(file)
		if !layout.IsMap(file.Path) {
			t.adopt(t.parse(file, change.Content, nil, nil))
		}
	}
	t.relate()
}

// forget drops what was parsed from a file.
func (t *Tree) forget(name string) {
	t.Cards = slices.DeleteFunc(t.Cards, func(card *card.Card) bool { return card.Path == name })
	t.Closes = slices.DeleteFunc(t.Closes, func(entry *Close) bool { return entry.Path == name })
	t.Decisions = slices.DeleteFunc(t.Decisions, func(decision *Decision) bool { return decision.Path == name })
	t.Notes = slices.DeleteFunc(t.Notes, func(note *Note) bool { return note.Path == name })
	t.Rules = slices.DeleteFunc(t.Rules, func(rule *Rule) bool { return rule.Path == name })
	t.Dock = slices.DeleteFunc(t.Dock, func(skill *Skill) bool { return skill.Path == name })
}

func comparePaths(a, b *File) int { return strings.Compare(a.Path, b.Path) }

func (t *Tree) index(file *File) {
	t.files[file.Path] = file
	for name := file.Path; ; {
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 || t.folders[name[:slash]] {
			return
		}
		name = name[:slash]
		t.folders[name] = true
	}
}

// relate sorts the lists, and works out what one file says of another.
func (t *Tree) relate() {
	slices.SortFunc(t.Cards, func(a, b *card.Card) int { return strings.Compare(a.Slug, b.Slug) })
	slices.SortFunc(t.Closes, func(a, b *Close) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(t.Decisions, func(a, b *Decision) int { return strings.Compare(a.Slug, b.Slug) })
	slices.SortFunc(t.Notes, func(a, b *Note) int { return strings.Compare(a.Slug, b.Slug) })
	slices.SortFunc(t.Rules, func(a, b *Rule) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(t.Dock, func(a, b *Skill) int { return strings.Compare(a.Folder, b.Folder) })
	t.closes = make(map[string][]*Close)
	for _, entry := range t.Closes {
		t.closes[entry.Section] = append(t.closes[entry.Section], entry)
	}
	for _, decision := range t.Decisions {
		decision.SupersededBy = nil
	}
	for _, decision := range t.Decisions {
		if decision.Status == Proposed || decision.Status == Rejected {
			continue
		}
		for _, slug := range decision.Supersedes {
			if old := t.Decision(slug); old != nil {
				old.SupersededBy = append(old.SupersededBy, decision.Slug)
			}
		}
	}
}
