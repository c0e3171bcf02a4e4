package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A Note is one file of notes/: something that was learned, for the work that it may help.
type Note struct {
	problem.Source
	Slug    string
	Title   string
	Date    Date     // empty if it gives none
	Section string   // in which it was learned; may be empty
	Paths   []string // globs, cleaned
}

func (n *Note) parse(document frontmatter.Document, facts markdown.Facts) {
	n.Title, n.Date = facts.Title, dateIn(document)
	n.Section, n.Paths = sectionIn(document), pathsIn(document)
}

// A NoteDraft is a note yet to be written.
type NoteDraft struct {
	Title   string
	Date    Date
	Section string
	Paths   []string
	Prose   frontmatter.Markdown
}

// NewNote drafts a note that holds text as text, under its first words.
func NewNote(text string, now time.Time) NoteDraft {
	const titleWords, titleBytes = 8, 100
	words := strings.Fields(markdown.OneLine(text))
	title := strings.Join(words[:min(len(words), titleWords)], " ")
	title = strings.ToValidUTF8(title[:min(len(title), titleBytes)], "")
	draft := NoteDraft{Title: cmp.Or(strings.TrimRight(title, ".,;:! "), title), Date: DateOf(now)}
	if draft.Title != strings.TrimRight(strings.TrimSpace(text), ".") {
		draft.Prose = frontmatter.Paragraphs(text)
	}
	return draft
}

// File returns the change that writes the note. Its name ends in a hash of its content, so
// two branches that learn the same thing do not conflict, and filing it twice changes nothing.
func (d NoteDraft) File() (store.Change, error) {
	var note frontmatter.Builder
	note.Add("# " + markdown.EscapeHeading(d.Title))
	note.Add(string(d.Prose))
	content := note.Bytes([]frontmatter.Field{
		{Key: "date", Value: string(d.Date)},
		{Key: "section", Value: frontmatter.YAMLText(d.Section)},
		{Key: "paths", Value: frontmatter.YAMLList(d.Paths)},
	}, nil)
	sum := sha256.Sum256(content)
	name := layout.NoteFile(layout.Slug(d.Title) + "-" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:4]))
	_, err := textfile.Decode(name, content)
	return store.Change{Path: name, Content: content}, err
}

// Notes and decisions share these three keys.

func dateIn(document frontmatter.Document) Date {
	text := document.Text("date")
	date, err := ParseDate(text)
	if err != nil && text != "" {
		document.Reject("date", "the date "+phrase.Quote(text)+" "+err.Error(), "write it as YYYY-MM-DD")
	}
	return date
}

func sectionIn(document frontmatter.Document) string {
	return document.Slug("section", document.Text("section"))
}

func pathsIn(document frontmatter.Document) []string {
	var paths []string
	for _, pattern := range document.List("paths") {
		pattern = glob.Clean(pattern)
		if message, fix := glob.Fault(pattern); message != "" {
			document.Reject("paths", message, fix)
		}
		paths = append(paths, pattern)
	}
	return paths
}
