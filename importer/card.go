package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
)

// phaseNumber matches what counts a group of tasks, as in "Phase 3.1: " or "2. ".
var phaseNumber = pattern(`^(?i:(?:phase|task|step)\s+[\d.]+\s*[-:–—.]?|\d[\d.]*[.):]?)\s+`)

// A cardLayout is a work's text, sorted into the parts of a card.
type cardLayout struct {
	above    []outline
	sessions [][]outline // each holds checkboxes
	below    []outline
}

// layOut makes a session of each group of tasks or, if the work has no phases, one of them all.
func layOut(task *work) cardLayout {
	whole := newOutline(repairBoxes(task.plan.body))
	whole.removeTitle(task.title)
	if task.marker != nil {
		whole.removeMarkers(task.marker)
	}
	var parts []outline
	switch task.sessions {
	case oneSession:
		parts = whole.split(2)
	case byHeading:
		parts = whole.split(whole.phaseLevel())
	case byNumberedTask:
		parts = whole.splitAbove(func(soFar outline, block markdown.Block) bool {
			if isHeading(block) {
				return block.Level <= 2 || soFar.hasTasks()
			}
			return whole.isNumberedTask(block) && soFar.hasTasks()
		})
	}
	var l cardLayout
	for _, part := range parts {
		switch {
		case !part.hasTasks() && l.sessions == nil:
			l.above = append(l.above, part)
		case !part.hasTasks():
			l.below = append(l.below, part)
		case l.sessions == nil:
			// A description that ends in a checklist is not itself a step.
			isDescription := part.heading() == "" || part.blocks[0].Level == 1 ||
				strings.EqualFold(part.heading(), "description")
			if description, tasks, ok := part.cutAtTasks(); ok && isDescription {
				l.above, part = append(l.above, description), tasks
			}
			fallthrough
		case task.sessions != oneSession:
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
		plan.Sessions = append(plan.Sessions, w.draftSession(task, l, parts))
		plan.Tasks = append(plan.Tasks, join(texts(parts, 4)...))
		for _, part := range parts {
			for _, block := range part.blocks {
				if _, ok := card.StepOf(block); ok {
					steps++
				}
			}
		}
	}
	opening := []string{w.provenance(&task.item), markdown.Escape(task.summary), besideList(task)}
	plan.Prose = join(append(opening, texts(l.above, 2)...)...)
	plan.Epilogue = join(append(texts(l.below, 2), fieldsBlock(task.fields))...)
	for _, file := range task.beside {
		if file.primary {
			plan.Beside = append(plan.Beside, "- "+file.link())
		}
	}
	return steps
}

func (w *writer) draftSession(task *work, l cardLayout, parts []outline) card.SessionDraft {
	session := card.SessionDraft{Status: task.status}
	goal := cmp.Or(task.goal, task.title)
	if task.sessions != oneSession && parts != nil {
		phase := parts[0]
		if session.Name = takeName(task, phase); session.Name != "" {
			goal += ": " + phaseNumber().ReplaceAllLiteralString(session.Name, "")
		}
		phase.removeClosingRule()
		opening, closing := phase.ends()
		if stated := opening.takeLabelled("Goal"); stated != "" {
			goal = stated
		} else {
			goal = cmp.Or(opening.takeLabelled("Purpose"), goal)
		}
		session.Checks = slices.Concat(takeCheck(opening, "Independent Test"), takeCheck(closing, "Checkpoint"))
		if session.Status == "" && phase.finished() {
			session.Status = card.StatusDone
		}
	}
	session.Goal, session.Changes = frontmatter.Plain(goal), w.projectPaths(task.changes)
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
	for _, check := range task.checks {
		if !slices.Contains(session.Checks, check) {
			session.Checks = append(session.Checks, check)
		}
	}
	if len(session.Checks) == 0 {
		session.Checks = []card.Check{defaultCheck(task)}
	}
	session.Read = slices.DeleteFunc(w.projectPaths(task.read), func(name string) bool { return !w.exists(name) })
	// Only steps give a session a scope. Where they do, it also covers what the rest of a one-session plan names.
	if named := w.changesNamedIn(task, parts); !task.allChanges && named != nil {
		if len(l.sessions) == 1 {
			named = append(named, w.changesNamedIn(task, l.above)...)
		}
		session.Changes = w.projectPaths(append(session.Changes, named...))
	}
	return session
}

// takeName returns the name of a group of tasks: its numbered task's, or its heading, which it removes.
func takeName(task *work, phase outline) string {
	if i := slices.IndexFunc(phase.blocks, phase.isNumberedTask); task.sessions == byNumberedTask && i >= 0 {
		line := phase.lines[phase.blocks[i].Line]
		return strings.Trim(markdown.Inline(taskNumber().ReplaceAllString(line, "")).Text(), "* ")
	}
	if phase.heading() != "" {
		phase.removeHeading(func(markdown.Block) bool { return true })
	}
	return phase.heading()
}

func defaultCheck(task *work) card.Check {
	hasCriteria := slices.ContainsFunc(task.plan.targets, func(heading markdown.Target) bool {
		return strings.EqualFold(heading.Text, "acceptance criteria")
	})
	if hasCriteria && task.sessions == oneSession {
		return confirm("the acceptance criteria are met")
	}
	return confirm("the steps meet the goal")
}

func confirm(what string) card.Check {
	return card.Check{Kind: card.ManualCheck, Text: "Confirm by hand that " + what}
}

// takeCheck keeps the label in front, so that no check can be read as a command.
func takeCheck(part outline, label string) []card.Check {
	if text := part.takeLabelled(label); text != "" {
		return []card.Check{{Kind: card.ManualCheck, Text: label + ": " + text}}
	}
	return nil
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
// The block is not marked as YAML, which formatters would rewrite.
func fieldsBlock(yaml string) string {
	if yaml == "" {
		return ""
	}
	fence := markdown.FenceFor(yaml)
	return "## Imported fields\n\n" + fence + "text\n" + yaml + "\n" + fence
}

func texts(parts []outline, top int) []string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.text(top))
	}
	return texts
}

func join(blocks ...string) frontmatter.Markdown {
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
	return frontmatter.Markdown(strings.Join(blocks, "\n\n"))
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
