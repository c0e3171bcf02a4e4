package importer

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
)

// A graph holds the edges between items, and takes none that would close a cycle.
type graph struct {
	edges  map[*item][]*item
	target map[*item]bool
}

func newGraph() graph { return graph{make(map[*item][]*item), make(map[*item]bool)} }

func (g graph) add(from, to *item) bool {
	if from == to || g.target[from] && g.reaches(to, from) {
		return false
	}
	if !slices.Contains(g.edges[from], to) {
		g.edges[from], g.target[to] = append(g.edges[from], to), true
	}
	return true
}

func (g graph) reaches(from, to *item) bool {
	seen := make(map[*item]bool)
	for queue := []*item{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.edges[queue[0]] {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return seen[to]
}

// slugs returns where an item's edges lead.
func (g graph) slugs(kind string, from *item) []string {
	var slugs []string
	for _, to := range g.edges[from] {
		slugs = append(slugs, slugOf(kind, to.home))
	}
	return slugs
}

// noteUnaddedEdges reports the edges from a file that an earlier run wrote to one that is
// new, as after a repair. That file is the user's now, so they are not added.
func (w *writer) noteUnaddedEdges(g graph, kind, field string, from *item, listed []string) {
	for _, to := range g.edges[from] {
		if slug := slugOf(kind, to.home); !from.isNew() && to.isNew() && !slices.Contains(listed, slug) {
			w.report.Notes = append(w.report.Notes, Remark{Path: from.home, Message: fmt.Sprintf(
				"%s came in after %s; add %s to `%s` in this file's front matter", to.id, from.id, slug, field)})
		}
	}
}

// bareID returns an id without its prefix and padding, by which Backlog.md and
// ADRs refer to each other: task-07.1 is BACK-7.1, but no draft.
func bareID(id string) string {
	id = strings.ToLower(id)
	if strings.HasPrefix(id, "draft") {
		return id
	}
	parts := strings.Split(strings.TrimLeft(strings.TrimLeftFunc(id, unicode.IsLetter), "-_ #"), ".")
	for i, part := range parts {
		if parts[i] = strings.TrimLeft(part, "0"); parts[i] == "" && part != "" {
			parts[i] = "0"
		}
	}
	if bare := strings.Join(parts, "."); bare != "" {
		return bare
	}
	return id
}

// choose returns the one candidate, or the one that is preferred, or says why there is none.
func choose[T any](candidates []*T, prefer func(*T) bool) (chosen *T, fault string) {
	if len(candidates) == 0 {
		return nil, "is not among what was imported"
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(candidate *T) bool { return !prefer(candidate) })
	}
	if len(candidates) != 1 {
		return nil, "is the id of more than one item"
	}
	return candidates[0], ""
}

const closesCycle = "would close a cycle"

// A workGraph turns the dependencies of a source's works into needs.
type workGraph struct {
	graph
	source *source
	byID   map[string][]*work
}

func (g workGraph) key(id string) string {
	if id = strings.TrimSpace(id); g.source.tool.key != nil {
		return g.source.tool.key(id)
	}
	return strings.ToLower(id)
}

// find prefers a live work, since archiving frees an id for a later one.
func (g workGraph) find(id string) (_ *work, fault string) {
	return choose(g.byID[g.key(id)], func(task *work) bool {
		return !slices.Contains(strings.Split(task.path, "/"), "archive")
	})
}

func (g workGraph) skip(task *work, relation, id, fault string) {
	if task.isNew() {
		g.source.note(task.path, task.plan.line,
			fmt.Sprintf("%s %s %s, which %s; kept as text only", task.id, relation, phrase.Quote(id), fault))
	}
}

// addNeed gives a blocker where the source would wait and the record's needs would not.
func (g workGraph) addNeed(task *work, id string) {
	needed, fault := g.find(id)
	blocks := g.source.tool.strictNeeds
	switch {
	case needed == nil:
		g.skip(task, "depends on", id, fault)
	case !g.add(&task.item, &needed.item):
		fault, blocks = closesCycle, needed.status != card.StatusDone
		g.skip(task, "depends on", id, fault)
	default:
		fault, blocks = "was dropped", needed.keepsBlocking
	}
	if blocks {
		task.blockers = append(task.blockers, "it depends on "+phrase.Quote(id)+", which "+fault)
	}
}

// addParents makes a parent need its parts, unless a dependency says otherwise.
func (g workGraph) addParents(works []*work) {
	stated, parents := maps.Clone(g.edges), make(map[*work]*work)
	for _, task := range works {
		if parent, fault := g.find(task.parent); parent == nil && task.parent != "" {
			g.skip(task, "is part of", task.parent, fault)
		} else if parent != nil && g.add(&parent.item, &task.item) && g.source.tool.partsInherit {
			parents[task] = parent
		}
	}
	isOpen := func(task *work) bool { return task != nil && task.status == card.StatusOpen }
	for _, task := range works {
		for above := parents[task]; isOpen(task) && isOpen(above); above = parents[above] {
			for _, needed := range stated[&above.item] {
				g.add(&task.item, needed)
			}
		}
	}
}

// relateWorks gives each card its needs.
func (w *writer) relateWorks() {
	works := slices.DeleteFunc(slices.Clone(w.works), func(task *work) bool { return task.home == "" })
	needs := workGraph{newGraph(), w.source, make(map[string][]*work)}
	for _, task := range works {
		needs.byID[needs.key(task.id)] = append(needs.byID[needs.key(task.id)], task)
	}
	for _, task := range works {
		for _, id := range task.needs {
			needs.addNeed(task, id)
		}
	}
	needs.addParents(works)
	// More would not fit in front matter.
	const mostNeeds = 500
	for _, task := range works {
		if plan := w.tree.Card(slugOf(sectionKind, task.home)); plan != nil && !plan.Finished() {
			w.noteUnaddedEdges(needs.graph, sectionKind, "needs", &task.item, plan.Needs)
		}
		if task.card.Needs = needs.slugs(sectionKind, &task.item); len(task.card.Needs) > mostNeeds {
			needs.skip(task, "depends on", task.card.Needs[mostNeeds],
				fmt.Sprintf("is the first past the limit of %d needs", mostNeeds))
			task.card.Needs = task.card.Needs[:mostNeeds]
		}
	}
}

// relateDecisions gives each decision those that it supersedes, whichever of the two said so.
func (w *writer) relateDecisions() {
	decisions := slices.DeleteFunc(slices.Clone(w.decisions), func(d *decision) bool { return d.home == "" })
	byName := make(map[string][]*decision)
	for _, d := range decisions {
		byName[d.path] = append(byName[d.path], d)
		byName[bareID(d.id)] = append(byName[bareID(d.id)], d)
	}
	chain := newGraph()
	relate := func(d *decision, name, relation string, add func(other *decision) bool) {
		candidates := byName[name]
		if candidates == nil {
			candidates = byName[bareID(name)]
		}
		other, fault := choose(candidates, func(other *decision) bool {
			return path.Dir(other.path) == path.Dir(d.path)
		})
		if other != nil && !add(other) {
			fault = closesCycle
		}
		if fault != "" && d.isNew() {
			w.source.note(d.path, 0,
				fmt.Sprintf("it %s %s, which %s; kept as text only", relation, phrase.Quote(name), fault))
		}
	}
	for _, d := range decisions {
		for _, name := range slices.Compact(d.supersedes) {
			relate(d, name, "supersedes", func(old *decision) bool { return chain.add(&d.item, &old.item) })
		}
		for _, name := range slices.Compact(d.supersededBy) {
			relate(d, name, "is superseded by", func(next *decision) bool { return chain.add(&next.item, &d.item) })
		}
	}
	for _, d := range decisions {
		if written := w.tree.Decision(slugOf(decisionKind, d.home)); written != nil {
			w.noteUnaddedEdges(chain, decisionKind, "supersedes", &d.item, written.Supersedes)
		}
		d.draft.Supersedes = chain.slugs(decisionKind, &d.item)
	}
}
