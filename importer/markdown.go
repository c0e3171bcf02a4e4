package importer

import (
	"cmp"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
)

func markdownPlans() *tool {
	return &tool{
		kind: "markdown", name: "Markdown", read: readMarkdown, takesFile: true,
		places: []string{"TODO.md", "PLAN.md", "TASKS.md"}, expects: "Markdown files with checkboxes",
	}
}

// readMarkdown reads one plan or, of a folder, each file that has checkboxes.
func readMarkdown(s *source) model {
	var found model
	for _, name := range s.files {
		if s.only == "" && !layout.IsMarkdown(name) {
			s.leaveOut(name, 0, "not Markdown")
			continue
		}
		text := s.nonEmptyDocument(name)
		if text == nil {
			continue
		}
		// Front matter is optional here, so what does not parse is only kept as text.
		fields := frontmatter.Split(&problem.Source{}, []byte(text.head)).Fields
		if todos := todoList(fields); todos != "" {
			text.body = markdown.Seal(text.body) + "\n\n## To do\n\n" + todos
		}
		if s.only == "" && !newOutline(repairBoxes(text.body)).hasTasks() {
			s.leaveOut(name, 0, "it has no checkbox; to import it as a plan, name it")
			continue
		}
		plan := &work{name: stem(name), plan: text, sessions: byHeading, fields: text.yaml()}
		plan.id, plan.path = stem(name), name
		plan.title = cmp.Or(text.title, markdown.OneLine(fields.Text("name")), titleFromName(plan.id))
		found.works = append(found.works, plan)
	}
	return found
}

// todoList returns the tasks that a plan lists in its front matter, as Cursor's do.
func todoList(fields frontmatter.Fields) (list string) {
	for _, todo := range fields.Entries("todos") {
		if content := markdown.Escape(todo.Text("content")); content != "" {
			list += listItem(workStatus(todo.Text("status")), content) + "\n"
		}
	}
	return list
}

// listItem writes a task of a source that has no checkboxes. A dropped one gets none, since it is no step.
func listItem(status card.Status, text string) string {
	return map[card.Status]string{
		card.StatusOpen: "- [ ] ", card.StatusDone: "- [x] ", card.StatusDropped: "- Dropped: ",
	}[status] + text
}
