package importer

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// slugWords returns an id and as much of a title as leaves the board room to show it whole.
func slugWords(id, title string) string {
	const mostWidth, longestWord = 26, 20
	var kept []string
	size, inID := term.Width(id), words(id)
	for _, word := range words(title) {
		if kept == nil && (slices.Contains(inID, word) || word == "task") { // a title may repeat the id
			continue
		}
		// In a script without spaces, one word is the whole title.
		word = strings.TrimSuffix(term.Truncate(word, longestWord), "…")
		if size += 1 + term.Width(word); kept != nil && size > mostWidth {
			for len(kept) > 1 && hasWord("a an and as at by for from in into of on or the to with", kept[len(kept)-1]) {
				kept = kept[:len(kept)-1]
			}
			break
		}
		kept = append(kept, word)
	}
	return strings.Join(slices.Insert(kept, 0, id), " ")
}

// A namer gives out paths in the record that are portable and not yet in use.
// The same source and record always get the same names, so a run that was
// interrupted can be finished, and two branches that import agree.
type namer map[string]usedName // by folded path

type usedName struct {
	path     string
	isFolder bool
}

func (n namer) has(name string) bool {
	_, used := n[layout.Folded(name)]
	return used
}

// reserve marks a file's path, and the folders above it, as in use.
func (n namer) reserve(name string) {
	n[layout.Folded(name)] = usedName{path: name}
	for name = path.Dir(name); name != "." && !n.has(name); name = path.Dir(name) {
		n[layout.Folded(name)] = usedName{name, true}
	}
}

// home returns the file of a new section or decision.
func (n namer) home(mark stamp, name string) string {
	inUse := func(slug string) bool {
		if mark.kind == sectionKind {
			return n.has(path.Dir(layout.CardFile(slug)))
		}
		return n.has(layout.DecisionFile(slug))
	}
	base := layout.Slug(name)
	slug := base
	for seed := mark.from + mark.id; inUse(slug); seed += "+" {
		slug = base + "-" + store.Digest([]byte(seed))[:4]
	}
	home := homeOf(mark.kind, slug)
	n.reserve(home)
	return home
}

// file returns where a file goes below folder: at its own path, where that can be.
// A path that is in use is passed over, unless reusable says otherwise.
func (n namer) file(folder, name string, reusable func(home string) bool) string {
	segments := strings.Split(name, "/")
	for i, segment := range segments {
		isFolder := i < len(segments)-1
		extension := path.Ext(segment)
		if isFolder || layout.NameFault("x"+extension) != "" {
			extension = ""
		}
		base := strings.TrimSuffix(segment, extension)
		if layout.NameFault(segment) != "" || len(segment) > 200 {
			base = layout.Slug(base)
		}
		next := folder + "/" + base + extension
		for count := 1; n.has(next) && (isFolder || !reusable(next)); count++ {
			if used := n[layout.Folded(next)]; isFolder && used.isFolder {
				next = used.path
				break
			}
			next = folder + "/" + base + strings.TrimSuffix("-imported-"+strconv.Itoa(count), "-1") + extension
		}
		folder = next
	}
	n.reserve(folder)
	return folder
}
