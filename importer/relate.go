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

// noteLate reports the edges from a file that an earlier run wrote to one that is
// new, as after a repair. That file is the user's now, so they are not added.
func (w *writer) noteLate(g graph, kind, field string, from *item, listed []string) {
	for _, to := range g.edges[from] {
		if slug := slugOf(kind, to.home); !from.isNew() && to.isNew() && !slices.Contains(listed, slug) {
			w.report.Notes = append(w.report.Notes, Remark{Path: from.home, Message: fmt.Sprintf(
				"%s came in after %s; add %s to `%s` in this file's front matter", to.id, from.id, slug, field)})
		}
	}
}

// number returns an id without its prefix and padding, by which Backlog.md and
// ADRs refer to each other: task-07.1 is BACK-7.1, but no draft.
func number(id string) string {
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

// relateWorks turns dependencies into needs. A parent needs its parts, unless a dependency says otherwise.
func (w *writer) relateWorks() {
	tool, key := w.source.tool, w.source.tool.key
	if key == nil {
		key = strings.ToLower
	}
	works := slices.DeleteFunc(slices.Clone(w.works), func(task *work) bool { return task.home == "" })
	byID := make(map[string][]*work)
	for _, task := range works {
		byID[key(task.id)] = append(byID[key(task.id)], task)
	}
	// Archiving frees an id for a later task.
	find := func(id string) (*work, string) {
		return choose(byID[key(strings.TrimSpace(id))], func(task *work) bool {
			return !slices.Contains(strings.Split(task.path, "/"), "archive")
		})
	}
	skip := func(task *work, relation, id, fault string) {
		if task.isNew() {
			w.source.note(task.path, task.plan.line,
				fmt.Sprintf("%s %s %s, which %s; kept as text only", task.id, relation, phrase.Quote(id), fault))
		}
	}
	needs, parents := newGraph(), make(map[*work]*work)
	for _, task := range works {
		for _, id := range task.needs {
			needed, fault := find(id)
			if needed != nil && !needs.add(&task.item, &needed.item) {
				fault = closesCycle
			}
			if fault != "" {
				skip(task, "depends on", id, fault)
			} else if needed.neverMeets {
				fault = "was dropped"
			}
			if fault != "" && (needed == nil && tool.strictNeeds || needed != nil && needed.status != card.StatusDone) {
				task.blockers = append(task.blockers, "it depends on "+phrase.Quote(id)+", which "+fault)
			}
		}
	}
	own := maps.Clone(needs.edges)
	for _, task := range works {
		if parent, fault := find(task.parent); parent != nil {
			if needs.add(&parent.item, &task.item) {
				parents[task] = parent
			}
		} else if task.parent != "" {
			skip(task, "is part of", task.parent, fault)
		}
	}
	for _, task := range works {
		for above := parents[task]; tool.partsInherit && isOpen(task) && isOpen(above); above = parents[above] {
			for _, needed := range own[&above.item] {
				needs.add(&task.item, needed)
			}
		}
	}
	// More would not fit in front matter.
	const mostNeeds = 500
	for _, task := range works {
		if plan := w.tree.Card(slugOf(sectionKind, task.home)); plan != nil && !plan.Finished() {
			w.noteLate(needs, sectionKind, "needs", &task.item, plan.Needs)
		}
		if task.card.Needs = needs.slugs(sectionKind, &task.item); len(task.card.Needs) > mostNeeds {
			skip(task, "depends on", task.card.Needs[mostNeeds],
				fmt.Sprintf("is the first past the limit of %d needs", mostNeeds))
			task.card.Needs = task.card.Needs[:mostNeeds]
		}
	}
}

func isOpen(task *work) bool { return task != nil && task.status == card.StatusOpen }

// relateDecisions gives each decision those that it supersedes, whichever of the two said so.
func (w *writer) relateDecisions() {
	decisions := slices.DeleteFunc(slices.Clone(w.decisions), func(d *decision) bool { return d.home == "" })
	byName := make(map[string][]*decision)
	for _, d := range decisions {
		byName[d.path] = append(byName[d.path], d)
		byName[number(d.id)] = append(byName[number(d.id)], d)
	}
	chain := newGraph()
	relate := func(d *decision, name, relation string, add func(other *decision) bool) {
		candidates := byName[name]
		if candidates == nil {
			candidates = byName[number(name)]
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
			w.noteLate(chain, decisionKind, "supersedes", &d.item, written.Supersedes)
		}
		d.draft.Supersedes = chain.slugs(decisionKind, &d.item)
	}
}
