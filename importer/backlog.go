package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
)

var (
	// taskName splits a name such as "task-12.1 - Fix-login" into id and title.
	taskName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([A-Za-z]+(?:-[A-Za-z]+)?-\d+(?:\.\d+)*)(?:[ -]+(.*))?$`)
	})
	// backlogMarker matches the comments by which Backlog.md finds the parts of a task.
	backlogMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^<!-- [A-Z_:]+:(?:BEGIN|END) -->$`)
	})
)

func backlog() *tool {
	return &tool{
		kind: "backlog", name: "Backlog.md", read: readBacklog,
		places: []string{"backlog", ".backlog"}, expects: "a tasks, completed, drafts or decisions folder",
	}
}

// readBacklog reads backlog/, which has a file for each task, draft and decision.
func readBacklog(s *source) model {
	var found model
	var rest []string
	lastColumn := backlogLastColumn(s)
	for _, name := range s.files {
		folder, _, _ := strings.Cut(strings.TrimPrefix(name, "archive/"), "/")
		isTasks := folder == "tasks" || folder == "completed" || folder == "drafts"
		if !layout.IsMarkdown(name) || !isTasks && folder != "decisions" {
			rest = append(rest, name)
			continue
		}
		switch text := s.entry(name); {
		case text == nil:
		case isIndex(name), isTasks && text.head == "" && !taskName().MatchString(stem(name)):
			rest = append(rest, name)
		case isTasks:
			s.withFields(text, func(fields frontmatter.Fields) { found.works = append(found.works, readTask(text, fields, lastColumn)) })
		default:
			s.withFields(text, func(fields frontmatter.Fields) {
				found.decisions = append(found.decisions, s.readDecision(text, fields))
			})
		}
	}
	if len(found.works)+len(found.decisions)+len(s.report.Malformed) > 0 {
		found.loose = s.copies("", ".", s.withoutSettings(rest))
	}
	return found
}

// backlogLastColumn returns the status that finishes a task on a board whose
// columns have names of their own, as in another language.
func backlogLastColumn(s *source) string {
	raw, _ := s.root.ReadText("config.yml") // without it, the usual names hold
	columns := frontmatter.ParseFields(&problem.Source{}, raw, 0).List("statuses")
	if len(columns) < 2 || slices.ContainsFunc(columns, func(column string) bool { return workStatus(column) == card.StatusDone }) {
		return ""
	}
	return columns[len(columns)-1]
}

func readTask(text *document, fields frontmatter.Fields, lastColumn string) *work {
	id, title := stem(text.path), stem(text.path)
	if parts := taskName().FindStringSubmatch(id); parts != nil {
		id, title = parts[1], cmp.Or(parts[2], title)
	}
	task := &work{
		title:   cmp.Or(markdown.OneLine(fields.Text("title")), text.title, titleFromName(title)),
		plan:    text,
		marker:  backlogMarker(),
		fields:  text.yaml(),
		needs:   fields.List("dependencies"),
		parent:  fields.Text("parent-task-id"),
		read:    slices.Concat(fields.List("documentation"), fields.List("references")),
		changes: fields.List("modified-files"),
	}
	task.id, task.path = cmp.Or(fields.Text("id"), id), text.path
	task.name = slugWords(task.id, task.title)

	status := fields.Text("status")
	if status == "" {
		status = text.labelledText("status")
	}
	switch task.status = workStatus(status); {
	case task.status != card.StatusOpen:
	case strings.HasPrefix(text.path, "completed/"), lastColumn != "" && strings.EqualFold(status, lastColumn):
		task.status = card.StatusDone
	case strings.HasPrefix(text.path, "archive/"): // Backlog.md's way to delete
		task.status = card.StatusDropped
	}
	return task
}
