package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
)

// phaseNumber matches what counts a group of tasks, as in "Phase 3.1: " or "2. ".
var phaseNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:phase\s+[\d.]+\s*[-:–—.]?|\d[\d.]*[.):]?)\s+`)
})

// A cardLayout is a work's text, sorted into the parts of a card.
type cardLayout struct {
	above    []outline
	sessions [][]outline // each holds checkboxes
	below    []outline
}

// layOut makes a session of each group of tasks or, if the work has no phases, one of them all.
func layOut(task *work) cardLayout {
	whole := newOutline(task.plan.body)
	whole.removeTitle(task.title)
	if task.marker != nil {
		whole.removeMarkers(task.marker)
	}
	level := 2
	if task.phased {
		level = whole.phaseLevel()
	}
	var l cardLayout
	for _, part := range whole.split(level) {
		switch {
		case !part.hasTasks() && l.sessions == nil:
			l.above = append(l.above, part)
		case !part.hasTasks():
			l.below = append(l.below, part)
		case l.sessions == nil:
			// A description that ends in a checklist is not itself a step.
			isDescription := part.heading() == "" || part.blocks[0].Level == 1 || strings.EqualFold(part.heading(), "description")
			if description, tasks, ok := part.cutAtTasks(); ok && isDescription {
				l.above, part = append(l.above, description), tasks
			}
			fallthrough
		case task.phased:
			l.sessions = append(l.sessions, []outline{part})
		default:
			l.sessions[0] = append(l.sessions[0], part)
		}
	}
	return l
}

// draftCard lays out a work's card, and returns how many of the source's
// checkboxes are its steps. Its links are still those of the source.
func (w *writer) draftCard(task *work) (steps int) {
	l := layOut(task)
	plan := &task.card
	plan.Title, plan.Extra = task.title, w.source.stamp(sectionKind, &task.item).fields(w.source.tool)
	if l.sessions == nil {
		l.sessions = [][]outline{nil}
	}
	for _, parts := range l.sessions {
		plan.Sessions = append(plan.Sessions, w.draftSession(task, parts))
		plan.Tasks = append(plan.Tasks, join(texts(parts, 4)...))
		for _, part := range parts {
			for _, block := range part.blocks {
				if _, ok := card.StepOf(block); ok {
					steps++
				}
			}
		}
	}
	plan.Prose = join(slices.Concat([]string{w.provenance(&task.item), markdown.Escape(task.summary), besideList(task)}, texts(l.above, 2))...)
	plan.Epilogue = join(append(texts(l.below, 2), fieldsBlock(task.fields))...)
	for _, file := range task.beside {
		if file.primary {
			plan.Beside = append(plan.Beside, "- "+file.link())
		}
	}
	return steps
}

func (w *writer) draftSession(task *work, parts []outline) card.SessionDraft {
	session := card.SessionDraft{Status: task.status}
	goal := task.title
	if task.phased && parts != nil {
		phase := parts[0]
		if session.Name = phase.heading(); session.Name != "" {
			phase.removeHeading(func(markdown.Block) bool { return true })
			goal += ": " + phaseNumber().ReplaceAllLiteralString(session.Name, "")
		}
		phase.removeClosingRule()
		opening, closing := phase.ends()
		if stated := opening.take("Goal"); stated != "" {
			goal = stated
		} else {
			goal = cmp.Or(opening.take("Purpose"), goal)
		}
		session.Checks = slices.Concat(takeCheck(opening, "Independent Test"), takeCheck(closing, "Checkpoint"))
		if session.Status == "" && phase.allTicked() {
			session.Status = card.StatusDone
		}
	}
	session.Goal = frontmatter.Plain(goal)
	session.Changes = w.projectPaths(task.changes, func(string) bool { return true })
	if session.Status == card.StatusDone || session.Status == card.StatusDropped {
		return session
	}

	session.Status = ""
	if (&card.Session{Goal: goal}).TwoJobs() {
		session.OneJob = "it was one unit of work in " + w.source.tool.name
	}
	if parts == nil {
		session.Steps = []card.StepDraft{{Text: frontmatter.Plain(task.title)}}
	}
	if len(session.Checks) == 0 {
		check := card.Check{Kind: card.ManualCheck, Text: "Confirm by hand that the steps meet the goal"}
		if !task.phased && slices.ContainsFunc(task.plan.targets, func(heading markdown.Target) bool { return strings.EqualFold(heading.Text, "acceptance criteria") }) {
			check.Text = "Confirm by hand that the acceptance criteria are met"
		}
		session.Checks = []card.Check{check}
	}
	session.Read = w.projectPaths(task.read, w.exists)
	if session.Changes == nil {
		session.Changes = w.projectPaths(namedPaths(parts), w.plausible)
	}
	return session
}

// takeCheck keeps the label in front, so that no check can be read as a command.
func takeCheck(part outline, label string) []card.Check {
	if text := part.take(label); text != "" {
		return []card.Check{{Kind: card.ManualCheck, Text: label + ": " + text}}
	}
	return nil
}

// namedPaths returns the words of the checkboxes that may be paths.
func namedPaths(parts []outline) []string {
	var paths []string
	for _, part := range parts {
		for _, block := range part.blocks {
			if !isTask(block) {
				continue
			}
			for word := range strings.FieldsSeq(strings.ReplaceAll(block.Spans().Text(), "`", " ")) {
				word = strings.TrimRight(strings.TrimLeft(word, `("'`), `)"',.:;`)
				if (path.Ext(word) != "" || strings.HasSuffix(word, "/")) && !strings.ContainsAny(word, `<>:#$*?{}|\`) {
					paths = append(paths, word)
				}
			}
		}
	}
	return paths
}

// projectPaths returns those of the names that lie in the application and pass keep, each once.
func (w *writer) projectPaths(names []string, keep func(name string) bool) []string {
	var paths []string
	seen := make(map[string]bool)
	for _, typed := range names {
		name := glob.Clean(markdown.OneLine(typed))
		if glob.IsURL(typed) || name == "." || glob.Escapes(name) || layout.InRecord(name) || !glob.Valid(name) || seen[name] {
			continue
		}
		seen[name] = true
		if _, err := w.root.Resolve(name); err == nil && keep(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

func (w *writer) exists(name string) bool {
	_, err := w.root.Stat(name)
	return err == nil
}

// plausible reports whether the project has a file, or the top folder in which it is to be made.
func (w *writer) plausible(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return w.exists(top)
}

func (w *writer) provenance(item *item) string {
	return "Imported from " + w.source.tool.name + " " + markdown.CodeSpan(markdown.OneLine(item.id)) + "."
}

// link leads to a file from its card, as the source would have written it.
func (f *file) link() string {
	return "[" + markdown.Escape(f.name) + "](" + markdown.Destination(f.name) + ")"
}

func besideList(task *work) string {
	var links []string
	for _, file := range task.beside {
		if file.text != nil {
			links = append(links, file.link())
		}
	}
	if links == nil {
		return ""
	}
	return "Documents: " + strings.Join(links, ", ") + "."
}

// fieldsBlock keeps the source's metadata, most of which the record has no field for.
func fieldsBlock(yaml string) string {
	if yaml == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(yaml, fence) {
		fence += fence
	}
	return "## Imported fields\n\n" + fence + "yaml\n" + yaml + "\n" + fence
}

func texts(parts []outline, top int) []string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.text(top))
	}
	return texts
}

func join(blocks ...string) frontmatter.Markdown {
	return frontmatter.Markdown(strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n"))
}

// draftDecision lays out a decision. Its links are still those of the source.
func (w *writer) draftDecision(d *decision) {
	text := newOutline(d.text.body)
	text.removeTitle(d.title)
	d.draft = record.DecisionDraft{
		Title: d.title, Date: d.date, Status: d.status,
		Extra: w.source.stamp(decisionKind, &d.item).fields(w.source.tool),
		Prose: join(text.text(1), fieldsBlock(d.fields)),
	}
}
