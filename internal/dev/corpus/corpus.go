// Package corpus generates records to measure Coldstart on: cards both open and
// closed, their close records, notes and decisions. Each document has five links,
// and the whole passes strict verification with a session ready to resume.
//
// The same shape, size and seed give the same bytes. It plants no defects.
package corpus

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/setup"
)

// What every generated record has, whatever its shape, size and seed.
const (
	ActiveSection = "active"           // its first session is open, with steps left
	ActiveFile    = "server/router.go" // which that session reads, and may change
	ActiveWork    = "edited"           // its check passes once the file holds this word
)

// A kind is what a document is to the record.
type kind int

const (
	plan kind = iota
	page      // lies beside the card before it
	note
	decision
)

// A Shape is the kind of project that a record is like.
type Shape struct {
	Name   string
	mix    [10]kind // the order in which kinds repeat
	open   int      // of ten cards, about so many have work left
	bytes  int      // of a document, before its last block runs over
	isLong bool     // the text is mostly long paragraphs, with the links inside them
}

// Shapes returns a mature record, mostly finished, with 2 KB of varied Markdown in
// a document; and a young one, mostly open cards, with 5 KB of long prose.
func Shapes() []Shape {
	return []Shape{
		{"mature", [10]kind{plan, page, decision, note, page, plan, decision, page, page, decision}, 3, 1850, false},
		{"young", [10]kind{plan, plan, decision, plan, note, plan, plan, page, plan, plan}, 9, 4400, true},
	}
}

// An outline is what other documents must know of one in order to link to it.
type outline struct {
	kind              kind
	slug, path, title string
	headings          []string
}

// Write fills dir with a mount of so many documents, besides those that init makes.
func Write(ctx context.Context, dir string, shape Shape, documents int, seed uint64) error {
	if documents < 1 {
		return fmt.Errorf("a record needs a document, and %d were asked for", documents)
	}
	g := generator{author: author{rand.New(rand.NewPCG(seed, 0))}, Shape: shape, dir: dir}
	g.outline(documents)
	g.write(layout.PointerFile, "---\nsection: "+ActiveSection+"\nsession: 1\nmode: idle\n---\n\n# Progress\n")
	g.write(ActiveFile, "package server\n")
	for i, o := range g.outlines {
		switch o.kind {
		case plan:
			g.card(i)
		case decision:
			g.decision(i)
		case note:
			g.write(o.path, g.document(i, g.dateAndPaths(i), ""))
		case page:
			g.write(o.path, g.document(i, "", ""))
		}
	}
	if g.err != nil {
		return g.err
	}
	root, err := store.Open(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // a folder's handle
	_, err = setup.Init(ctx, root, setup.InitOptions{Hosts: []string{hosts.Claude}})
	return err
}

type generator struct {
	author
	Shape
	dir      string
	outlines []outline
	err      error // the first failure; nothing is written after it
}

func (g *generator) outline(documents int) {
	var section string
	for i := range documents {
		o := outline{kind: g.mix[i%len(g.mix)], title: g.title(), headings: g.headings()}
		o.slug = fmt.Sprintf("%s-%d", layout.Slug(o.title), i)
		switch o.kind {
		case plan:
			if i == 0 {
				o.slug = ActiveSection
			}
			o.path, section = layout.CardFile(o.slug), o.slug
			o.headings = o.headings[:1] // its sessions fill most of it
		case note:
			o.path = layout.NoteFile(o.slug)
		case page:
			o.path = path.Join(layout.SectionsDir, section, o.slug+".md")
		case decision:
			o.path = layout.DecisionFile(o.slug)
		}
		g.outlines = append(g.outlines, o)
	}
}

func (g *generator) write(name, content string) {
	name = filepath.Join(g.dir, name)
	if g.err == nil {
		g.err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if g.err == nil {
		g.err = os.WriteFile(name, []byte(content), 0o666)
	}
}

// earlier returns the slug of a document of the same kind before the i'th, if there is room for one.
func (g *generator) earlier(i int) (slug string, ok bool) {
	rounds := i / len(g.mix)
	if rounds == 0 {
		return "", false
	}
	return g.outlines[i-len(g.mix)*(1+g.IntN(min(rounds, 20)))].slug, true
}

func (g *generator) dateAndPaths(i int) string {
	return fmt.Sprintf("date: %s\npaths: [%s/**]\n", record.DateOf(moment(i)), g.folder())
}

func (g *generator) decision(i int) {
	front := g.dateAndPaths(i)
	if slug, ok := g.earlier(i); ok && g.IntN(10) == 0 {
		front += "supersedes: [" + slug + "]\n"
	}
	g.write(g.outlines[i].path, g.document(i, front, ""))
}

// document returns the i'th document, with as much prose as brings it to size.
func (g *generator) document(i int, front, ending string) string {
	o := g.outlines[i]
	var text strings.Builder
	if front != "" {
		text.WriteString("---\n" + front + "---\n")
	}
	fmt.Fprintf(&text, "# %s\n\n%s See %s, then %s.\n", o.title, g.sentence(), g.link(i), g.link(i))
	links := []string{g.link(i), g.link(i), g.link(i)}
	block := g.block
	if g.isLong {
		block = g.longParagraph
		for _, link := range links {
			text.WriteString("\n" + g.paragraph() + "See " + link + ".\n" + g.paragraph())
		}
	} else {
		ending = "\nRelated:\n\n- " + strings.Join(links, "\n- ") + "\n" + ending
	}
	share := (g.bytes - len(ending) - text.Len()) / len(o.headings)
	end := text.Len()
	for _, heading := range o.headings {
		text.WriteString("\n## " + heading + "\n\n" + g.paragraph())
		for end += share; text.Len() < end; {
			text.WriteString("\n" + block())
		}
	}
	return text.String() + ending
}

// link leads from the i'th document to any, and two times in five to a heading in it.
func (g *generator) link(i int) string {
	target := pick(g.author, g.outlines)
	relative, _ := filepath.Rel(path.Dir(g.outlines[i].path), target.path) // both are relative, so it cannot fail
	destination := filepath.ToSlash(relative)
	if g.IntN(5) < 2 {
		destination += "#" + anchor(pick(g.author, target.headings))
	}
	return "[" + target.title + "](" + destination + ")"
}
