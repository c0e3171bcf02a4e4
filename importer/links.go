package importer

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

// A page is a document, asset or folder of the source, with its place in the record.
type page struct {
	home     string
	isFolder bool      // in the source
	source   *document // nil for a folder or an asset
	text     []byte    // what home will hold; nil if it is on disk already

	// The headings of source once its dead links are text, in the order of source.targets.
	headings []markdown.Target
	// The anchors of home by those of source; traced for the first link that needs one.
	newAnchors map[string]string
}

// A linker rewrites links. A link to something imported follows it into the
// record, one to another file of the repository still leads there, and any other
// relative link becomes text.
type linker struct {
	source *source
	top    *store.Root // the repository, or the project outside git
	prefix string      // from top to the project, ending in /
	folder string      // from top to the source; empty if it lies elsewhere

	pages    map[string]*page // by path in the source
	listings map[string][]fs.DirEntry
	anchors  map[string][]string // the sorted anchors of the repository's pages
}

func newLinker(s *source, project *store.Root) (*linker, error) {
	dir := project.Top()
	top, err := store.Open(dir)
	l := &linker{
		source: s, top: top, prefix: project.GitPrefix(), folder: ospath.Below(dir, s.root.Dir),
		pages: make(map[string]*page), listings: make(map[string][]fs.DirEntry),
		anchors: make(map[string][]string),
	}
	return l, err
}

// addFile also adds each folder between the file and its owner's.
func (l *linker) addFile(f *file) {
	l.pages[f.path] = &page{home: f.home, source: f.text}
	from, home := f.path, f.home
	for range strings.Count(f.name, "/") {
		from, home = path.Dir(from), path.Dir(home)
		l.pages[from] = &page{home: home, isFolder: true}
	}
}

// A destination is where a link goes: to something that is imported, or else to a path from the top.
type destination struct {
	markdown.Address
	page *page
}

// follow resolves a link of a document that is being imported, or says why it is dead.
func (l *linker) follow(self *page, address markdown.Address) (to destination, fault string) {
	to = destination{address, self}
	if address.Path != "" {
		inSource, fromTop := l.resolve(self.source.dir, address.Path)
		if to.page, to.Path = l.pages[inSource], fromTop; to.page == nil {
			if _, private := slices.BinarySearch(l.source.ignored, inSource); private {
				return to, "leads to a file that git ignores"
			}
			return l.followInRepository(to)
		}
	}
	if text, anchor := to.page.source, address.Anchor(); to.page.isFolder {
		to.Fragment = ""
	} else if text != nil && anchor != "" && !hasAnchor(text.anchors, anchor) {
		return to, "names no heading"
	}
	return to, ""
}

// resolve returns a link's path from the source folder and from the top. Either
// is empty if the path is not below it.
func (l *linker) resolve(dir, target string) (inSource, fromTop string) {
	local := func(name string) string {
		if name == ".." || strings.HasPrefix(name, "../") {
			return ""
		}
		return name
	}
	switch {
	case l.folder == "" && path.IsAbs(target):
		return "", ""
	case l.folder == "":
		// It may climb out of the source and come back in by the folder's name.
		name := path.Join(dir, target)
		return local(strings.TrimPrefix(name, "../"+filepath.Base(l.source.root.Dir)+"/")), ""
	case path.IsAbs(target):
		fromTop = local(path.Clean("." + target))
	default:
		fromTop = local(path.Join(l.folder, dir, target))
	}
	if rest, ok := strings.CutPrefix(fromTop, l.folder+"/"); ok || l.folder == "." {
		inSource = rest
	}
	return inSource, fromTop
}

func (l *linker) followInRepository(to destination) (destination, string) {
	if to.Path == "" {
		return to, "leads to nothing that is imported or in this repository"
	}
	isFolder, found := l.find(to.Path)
	switch anchor := to.Anchor(); {
	case !found:
		return to, "leads to no file"
	case isFolder:
		to.Fragment = ""
	case anchor != "" && layout.IsMarkdown(to.Path):
		if _, read := l.anchors[to.Path]; !read {
			text, _ := l.top.ReadText(to.Path) // a page that cannot be read has no headings
			l.anchors[to.Path] = slices.Sorted(slices.Values(frontmatter.FactsOf(text).Anchors))
		}
		if !hasAnchor(l.anchors[to.Path], anchor) {
			return to, "names no heading"
		}
	}
	return to, ""
}

func hasAnchor(sorted []string, anchor string) bool {
	_, found := slices.BinarySearch(sorted, anchor)
	return found
}

// find looks a path up in listings, which know its letter case on every system.
func (l *linker) find(name string) (isFolder, found bool) {
	if name == "." {
		return true, true
	}
	dir := path.Dir(name)
	if _, listed := l.listings[dir]; !listed {
		if isFolder, _ := l.find(dir); !isFolder {
			return false, false
		}
		l.listings[dir], _ = l.top.List(dir) // a folder that cannot be listed holds nothing to link to
	}
	entries := l.listings[dir]
	i, found := slices.BinarySearchFunc(entries, path.Base(name), func(entry fs.DirEntry, base string) int {
		return strings.Compare(entry.Name(), base)
	})
	return found && entries[i].IsDir(), found
}

// unlinkDead turns the dead links of a source document into text, and reports them.
// It comes before the layout, since a link in a heading is part of its anchor.
func (l *linker) unlinkDead(self *page) {
	text := self.source
	// Undoing a link can make one of the brackets around it, so go on until all are live.
	for round := 0; round < 4 && mayLink(text.body); round++ {
		before := text.body
		text.body = text.page().Relink(func(link markdown.Link) (string, bool) {
			_, live := l.route(self, link)
			return link.Target, live
		})
		if text.body == before {
			return
		}
		self.headings = text.page().Targets()
	}
}

// mayLink spares most tasks two parses: they have boxes, but no link.
func mayLink(text string) bool {
	return strings.Contains(text, "](") || strings.Contains(text, "]:") ||
		strings.Contains(text, "<") && strings.Contains(text, "=")
}

// route follows a link, and reports it if it is dead. A link to another site has no destination.
func (l *linker) route(self *page, link markdown.Link) (_ *destination, live bool) {
	address, relative := markdown.ParseAddress(link.Target)
	if !relative {
		return nil, true
	}
	to, fault := l.follow(self, address)
	if fault != "" {
		if self.source.line != 0 {
			link.Line = self.source.line
		}
		report := l.source.report
		report.DeadLinks = append(report.DeadLinks,
			Remark{l.source.show(self.source.path), link.Line, phrase.Quote(link.Target) + " " + fault})
	}
	return &to, fault == ""
}

// relink returns the text of a page with its links leading from its home.
func (l *linker) relink(self *page) []byte {
	if !mayLink(string(self.text)) {
		return self.text
	}
	head, body := cutHead(self.text)
	return []byte(head + markdown.Parse([]byte(body), 1).Relink(func(link markdown.Link) (string, bool) {
		to, live := l.route(self, link)
		if to == nil || !live {
			return link.Target, live
		}
		if to.page != nil {
			to.Path, to.Fragment = l.prefix+to.page.home, l.fragment(*to)
		}
		from := l.prefix + self.home
		if to.Path == from {
			to.Path = ""
		} else {
			relative, _ := filepath.Rel(path.Dir(from), to.Path) // both are clean, and below the top
			to.Path = filepath.ToSlash(relative)
		}
		typed, _ := markdown.ParseAddress(link.Target)
		samePath := path.Clean(typed.Path) == path.Clean(to.Path) && (typed.Path == "") == (to.Path == "")
		if samePath && typed.Fragment == to.Fragment {
			return link.Target, true
		}
		return to.String(), true
	}))
}

// fragment returns what a link's fragment is called in the record. If its
// heading is gone, the link leads to the top of the page.
func (l *linker) fragment(to destination) string {
	target, anchor := to.page, to.Anchor()
	if target.source == nil || anchor == "" {
		return to.Fragment
	}
	if target.newAnchors == nil {
		text := target.text
		if text == nil {
			text, _ = l.top.ReadText(l.prefix + target.home) // as above
		}
		_, body := cutHead(text)
		target.newAnchors = target.traceAnchors(markdown.Parse([]byte(body), 1))
	}
	if target.newAnchors[anchor] == anchor {
		return to.Fragment
	}
	return target.newAnchors[anchor]
}

// traceAnchors pairs the source's headings with those of its page in the record,
// where one may name a session, or have new namesakes that shift its anchor.
func (p *page) traceAnchors(now *markdown.Page) map[string]string {
	moved := make(map[string]string)
	for _, anchor := range now.Facts().Anchors {
		moved[anchor] = anchor
	}
	namesakes := make(map[string][]string)
	for _, heading := range now.Targets() {
		namesakes[heading.Text] = append(namesakes[heading.Text], heading.Anchor)
		if number, name, _ := strings.Cut(heading.Text, ": "); strings.HasPrefix(number, "Session ") {
			namesakes[name] = append(namesakes[name], heading.Anchor)
		}
	}
	for i, heading := range p.source.targets {
		if len(p.headings) == len(p.source.targets) {
			heading.Text = p.headings[i].Text
		}
		if anchors := namesakes[heading.Text]; len(anchors) > 0 {
			moved[heading.Anchor], namesakes[heading.Text] = anchors[0], anchors[1:]
		}
	}
	return moved
}
