package record

import (
	"fmt"
	"slices"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// parsed holds what one file turned out to be; at most one field is set.
type parsed struct {
	pointer  *Pointer
	core     []byte
	card     *card.Card
	close    *Close
	decision *Decision
	note     *Note
	rule     *Rule
	skill    *Skill
}

func (t *Tree) load(file *File, buffer *[]byte, visit Visitor) (parsed, error) {
	file.Row = t.Registry.Classify(file.Path)
	if err := t.Root.CheckRegular(&file.Entry); err != nil {
		if problems := problem.From(err); problems != nil {
			file.Irregular = &problems[0]
			return t.parse(file, nil, problems, nil), nil
		}
		return parsed{}, err
	}
	if !t.holdsText(file) {
		return parsed{}, nil
	}
	raw, err := t.Root.ReadEntry(&file.Entry, *buffer)
	if problems := problem.From(err); problems != nil {
		file.Undecodable = &problems[0]
		return t.parse(file, nil, problems, nil), nil
	} else if err != nil {
		return parsed{}, err
	}
	*buffer = raw
	return t.parse(file, raw, nil, visit), nil
}

func (t *Tree) holdsText(file *File) bool {
	switch role, _ := layout.RoleOf(file.Path); {
	case role != layout.NoRole:
		return role != layout.MapRole
	case file.Row != nil && file.Row.Kind == AssetKind, file.Type.IsDir():
		return false
	}
	return layout.IsMarkdown(file.Path) || t.Config.Shape == Harness && file.Row != nil
}

// parse fills in a file's facts, and parses it for its role. A file that could
// not be read comes with its problems, and takes its place in the tree with them.
func (t *Tree) parse(file *File, raw []byte, problems problem.List, visit Visitor) parsed {
	text, err := textfile.Decode(file.Path, raw)
	if err != nil {
		problems = problem.From(err)
		file.Undecodable = &problems[0]
	}
	file.IsText, file.ConflictLine = problems == nil, textfile.ConflictLine(text)
	source := problem.Source{Path: file.Path, Problems: slices.Clone(problems)}
	var result parsed
	switch role, slug := layout.RoleOf(file.Path); role {
	case layout.PointerRole:
		result.pointer = &Pointer{Source: source, raw: slices.Clone(raw)}
		document := splitPointer(&result.pointer.Source, text)
		t.readPage(file, document)
		result.pointer.parse(document)
	case layout.CardRole:
		result.card = card.New(source, slug, text)
		document := frontmatter.SplitAuthored(&result.card.Source, text)
		if result.card.ReadFrom(document, t.readPage(file, document)); len(result.card.Sessions) > 0 {
			file.SessionLine = result.card.Sessions[0].Line
		}
	case layout.DecisionRole:
		result.decision = &Decision{Source: source, Slug: slug}
		document := frontmatter.SplitAuthored(&result.decision.Source, text)
		t.readMemoPage(file, document)
		result.decision.parse(document, file.Facts)
	case layout.NoteRole:
		result.note = &Note{Source: source, Slug: slug}
		document := frontmatter.SplitAuthored(&result.note.Source, text)
		t.readMemoPage(file, document)
		result.note.parse(document, file.Facts)
	case layout.RuleRole:
		result.rule = &Rule{Source: source, Slug: slug}
		document := frontmatter.SplitAuthored(&result.rule.Source, text)
		t.readPage(file, document)
		result.rule.parse(document)
	case layout.SkillRole:
		result.skill = &Skill{Source: source, Folder: slug}
		document := frontmatter.SplitAuthored(&result.skill.Source, text)
		t.readPage(file, document)
		result.skill.parse(document, text)
	case layout.CloseRole:
		if result.close = (&Close{Source: source, Section: slug}); file.IsText {
			result.close = ParseClose(file.Path, text)
		}
	default:
		if role == layout.CoreRole && file.IsText {
			result.core = append([]byte{}, text...)
		}
		if layout.IsMarkdown(file.Path) {
			t.readPage(file, frontmatter.SplitLoosely(text))
		}
	}
	if visit != nil && file.IsText {
		visit(file, text)
	}
	return result
}

// readPage parses a Markdown file, and fills in its facts.
func (t *Tree) readPage(file *File, document frontmatter.Document) *markdown.Page {
	page := document.Page()
	if t.isPart {
		file.setFacts(page.Title())
	} else {
		file.setFacts(page.Facts())
	}
	if t.Config.Shape == Harness {
		file.Code = page.Code()
	}
	return page
}

// readMemoPage is readPage for a decision or note. It also reads a title that was pasted.
func (t *Tree) readMemoPage(file *File, document frontmatter.Document) {
	if t.isPart {
		document.Body = markdown.UpToTitle(document.Body)
	}
	t.readPage(file, document)
	if title, _, pasted := document.CutPastedTitle(); pasted && file.Title == "" {
		file.Title = markdown.Inline(string(title)).Text()
	}
}

func (f *File) setFacts(facts markdown.Facts) {
	f.Facts = facts
	if f.TooDeep > 0 {
		f.Undecodable = &problem.Problem{
			Path: f.Path, Line: f.TooDeep,
			Message: fmt.Sprintf("quotes or lists nest past the limit of %d levels", markdown.MaxDepth),
			Fix:     "flatten them",
		}
	}
}
