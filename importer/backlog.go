package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

var (
	// taskName splits a name such as "task-12.1 - Fix-login" into id and title.
	taskName = pattern(`^([A-Za-z]+(?:-[A-Za-z]+)?-\d+(?:\.\d+)*)(?:[ -]+(.*))?$`)
	// backlogMarker matches the comments by which Backlog.md finds the parts of a task.
	backlogMarker = pattern(`^<!-- [A-Z_:]+:(?:BEGIN|END) -->$`)
)

// backlogRootConfig names the folder, and then stands in for the settings in it.
const backlogRootConfig = "backlog.config.yml"

func backlog() *tool {
	return &tool{
		kind: "backlog", name: "Backlog.md", read: readBacklog, key: bareID, strictNeeds: true,
		places: []string{"backlog", ".backlog"}, expects: "a tasks, completed, drafts or decisions folder",
		configured: func(project *store.Root) string {
			config, _ := project.ReadText(backlogRootConfig) // without it, the usual places hold
			return backlogFolder(string(config))
		},
	}
}

func backlogFolder(config string) string {
	return cmp.Or(slices.Concat(looseList(config, "backlog_directory"), looseList(config, "backlogDirectory"))...)
}

// readBacklog reads backlog/, which has a file for each task, draft and decision.
func readBacklog(s *source) model {
	var found model
	var rest []string
	columns := looseList(backlogConfig(s), "statuses")
	for _, name := range s.files {
		folder, _, _ := strings.Cut(strings.TrimPrefix(name, "archive/"), "/")
		isTasks := folder == "tasks" || folder == "completed" || folder == "drafts"
		if !layout.IsMarkdown(name) || !isTasks && folder != "decisions" {
			rest = append(rest, name)
			continue
		}
		switch text := s.nonEmptyDocument(name); {
		case text == nil:
		case isIndex(name), isTasks && text.head == "" && !taskName().MatchString(stem(name)):
			rest = append(rest, name)
		case isTasks:
			s.withFields(text, func(fields frontmatter.Fields) {
				found.works = append(found.works, readTask(s, text, fields, columns))
			})
		default:
			s.withFields(text, func(fields frontmatter.Fields) {
				found.decisions = append(found.decisions, s.readDecision(text, fields))
			})
		}
	}
	if len(found.works)+len(found.decisions)+len(s.report.Malformed) > 0 {
		found.loose = s.readCopies("", ".", s.withoutSettings(rest))
	}
	return found
}

// backlogConfig returns the settings in the root of the source's project or, failing that, in the source.
func backlogConfig(s *source) string {
	for dir := s.root.Dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		project, err := store.Open(dir)
		if err != nil {
			break
		}
		config, _ := project.ReadText(backlogRootConfig) // most folders have none
		_ = project.Close()                              // read only
		folder := ospath.Below(dir, s.root.Dir)
		named := glob.Clean(backlogFolder(string(config)))
		if len(config) > 0 && (folder == named || named == "." && slices.Contains(s.tool.places, folder)) {
			return string(config)
		}
	}
	yml, _ := s.root.ReadText("config.yml") // without either, the usual words for "done" hold
	yaml, _ := s.root.ReadText("config.yaml")
	return cmp.Or(string(yml), string(yaml))
}

// doneColumn returns the status that finishes a task: the board's last, whatever it is
// called. Columns for abandoned or waiting work are passed over, since that was not done.
func doneColumn(columns []string) string {
	for _, column := range slices.Backward(columns) {
		if workStatus(column) != card.StatusDropped && !isOnHold(column) {
			return column
		}
	}
	return ""
}

func readTask(s *source, text *document, fields frontmatter.Fields, columns []string) *work {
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
	done, completed := doneColumn(columns), strings.HasPrefix(text.path, "completed/")
	isLast := len(columns) > 0 && strings.EqualFold(status, columns[len(columns)-1])
	switch task.status = workStatus(status); {
	case task.status == card.StatusDropped:
		task.keepsBlocking = !completed && !isLast
	case completed, done != "" && strings.EqualFold(status, done), done == "" && task.status == card.StatusDone:
		task.status = card.StatusDone
	case strings.HasPrefix(text.path, "archive/"): // Backlog.md's way to delete
		task.status, task.keepsBlocking = card.StatusDropped, true
	case task.status == card.StatusDone:
		task.status = card.StatusOpen
		s.note(text.path, 0, "the status "+phrase.Quote(status)+" is imported as open: on this board, "+
			phrase.Quote(done)+" finishes a task")
	case strings.HasPrefix(text.path, "drafts/"):
		task.blockers = []string{"it is a draft in Backlog.md"}
	case isOnHold(status):
		task.blockers = []string{s.statusBlocker(status)}
	}
	return task
}
