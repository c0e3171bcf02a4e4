package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

func taskMaster() *tool {
	return &tool{
		kind: "taskmaster", name: "Task Master", read: readTaskMaster, takesFile: true, strictNeeds: true,
		places: []string{".taskmaster", "tasks/tasks.json"}, expects: "tasks/tasks.json",
	}
}

// A masterTask is a task or subtask of tasks.json.
type masterTask struct {
	ID           masterID     `json:"id"`
	Title        string       `json:"title"`
	Status       string       `json:"status"`
	Description  string       `json:"description"`
	Details      string       `json:"details"`
	TestStrategy string       `json:"testStrategy"`
	Dependencies []masterID   `json:"dependencies"`
	Subtasks     []masterTask `json:"subtasks"`
}

// A masterID is written as a number by some versions, and as a string by others.
type masterID string

func (id *masterID) UnmarshalJSON(raw []byte) error {
	*id = masterID(markdown.OneLine(strings.Trim(string(raw), `"`)))
	return nil
}

// readTaskMaster reads tasks.json, which has a list of tasks for each tag or, in older versions, just one.
func readTaskMaster(s *source) model {
	name, raw := s.readExport("docs/", "tasks/tasks.json", "tasks.json")
	text, err := textfile.Decode(name, raw)
	var tags map[string]json.RawMessage
	if raw == nil {
		return model{}
	} else if err != nil {
		s.malformed(name, err)
	} else if err := json.Unmarshal(text, &tags); err != nil {
		s.malformed(name, jsonProblem(name, 0, "a list of tasks", err))
	} else if bytes.HasPrefix(tags["tasks"], []byte("[")) {
		tags = map[string]json.RawMessage{"master": text}
	}
	found := model{loose: s.readCopies("", ".", s.files)}
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		var list struct {
			Tasks []json.RawMessage `json:"tasks"`
		}
		if err := json.Unmarshal(tags[tag], &list); err != nil && bytes.HasPrefix(tags[tag], []byte("{")) {
			s.malformed(name, jsonProblem(name, 0, "a list of tasks", err))
		}
		line, rest := 1, text
		for _, entry := range list.Tasks {
			above, _, _ := bytes.Cut(rest, entry)
			line, rest = line+bytes.Count(above, []byte("\n")), rest[len(above):]
			if task := readMasterTask(s, name, line, tag, entry); task != nil {
				found.works = append(found.works, task)
			}
		}
	}
	return found
}

func readMasterTask(s *source, name string, line int, tag string, entry []byte) *work {
	var t masterTask
	fields, err := decodeTask(entry, &t, "title", "description", "details", "testStrategy", "subtasks")
	if err != nil {
		s.malformed(name, jsonProblem(name, line, "a task", err))
		return nil
	} else if t.ID == "" {
		s.malformed(name, problem.Refuse(name, line, "the task has no id", "give it one"))
		return nil
	}
	if tag == "master" {
		tag = "task"
	}
	var text prose
	text.add("", t.Description)
	text.add("## Details", t.Details)
	text.add("## Subtasks", t.subtaskList())
	text.add("## Test strategy", t.TestStrategy)
	task := s.workAtLine(name, line, markdown.OneLine(tag)+"-"+string(t.ID), t.Title, text)
	if task == nil {
		return nil
	}
	task.status, task.fields = masterStatus(t.Status), fields
	if !slices.Contains([]string{"", "pending", "in-progress", "review"}, strings.ToLower(t.Status)) {
		task.blockers = []string{s.statusBlocker(t.Status)}
	}
	for _, id := range t.Dependencies {
		whole, _, _ := strings.Cut(string(id), ".") // of a subtask, its task
		task.needs = append(task.needs, tag+"-"+whole)
	}
	if strings.TrimSpace(t.TestStrategy) != "" {
		task.checks = []card.Check{confirm("the test strategy was followed, and passes")}
	}
	return task
}

func masterStatus(status string) card.Status {
	switch strings.ToLower(status) {
	case "done", "completed":
		return card.StatusDone
	case "cancelled":
		return card.StatusDropped
	}
	return card.StatusOpen
}

func (t masterTask) subtaskList() string {
	var items []string
	for _, sub := range t.Subtasks {
		var text prose
		text.add("", sub.Description)
		text.add("", sub.Details)
		text.add("Test strategy:", sub.TestStrategy)
		for _, id := range sub.Dependencies {
			text.add("", "Comes after subtask "+markdown.EscapeInline(string(id))+".")
		}
		if isOnHold(sub.Status) {
			text.add("", "It is "+markdown.EscapeInline(sub.Status)+" in Task Master.")
		}
		title := markdown.EscapeInline(string(t.ID+"."+sub.ID) + " " + cmp.Or(sub.Title, "Untitled"))
		items = append(items, strings.TrimSpace(listItem(masterStatus(sub.Status), title)+"\n\n"+text.indented()))
	}
	return strings.Join(items, "\n\n")
}
