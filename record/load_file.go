package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/coldstart/coldstart/record/markdown"
)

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
		t.readFacts(file, document)
		result.pointer.parse(document)
	case cardRole:
		result.card = &Card{Source: source, Slug: slug}
		document := splitAuthored(&result.card.Source, text)
		result.card.parse(document, t.readPage(file, document))
	case decisionRole:
		result.decision = &Decision{Source: source, Slug: slug}
		document := splitAuthored(&result.decision.Source, text)
		t.readFacts(file, document)
		result.decision.parse(document, file.Facts)
	case ruleRole:
		result.rule = &Rule{Source: source, Slug: slug}
		document := splitAuthored(&result.rule.Source, text)
		t.readFacts(file, document)
		result.rule.parse(document)
	case skillRole:
		result.skill = &Skill{Source: source, Folder: slug}
		document := splitAuthored(&result.skill.Source, text)
		t.readFacts(file, document)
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
			t.readFacts(file, splitLoosely(text))
		}
	}
	if visit != nil && file.IsText {
		visit(file, text)
	}
	return result
}

// readFacts is readPage for a file of which only the facts are wanted.
func (t *Tree) readFacts(file *File, document Document) {
	if t.Config.Shape == Harness {
		t.readPage(file, document)
	} else {
		file.setFacts(document.facts())
	}
}

func (t *Tree) readPage(file *File, document Document) *markdown.Page {
	page := document.Page()
	file.setFacts(page.Facts())
	if t.Config.Shape == Harness {
		file.Code = page.Code()
	}
	return page
}

func (f *File) setFacts(facts markdown.Facts) {
	f.Facts = facts
	if f.TooDeep > 0 {
		f.Undecodable = &Problem{
			Path: f.Path, Line: f.TooDeep,
			Message: fmt.Sprintf("quotes or lists nest past the limit of %d levels", markdown.MaxDepth), Fix: "flatten them",
		}
	}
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
func FactsOf(text []byte) markdown.Facts { return splitLoosely(text).facts() }
