package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// maxExportBytes bounds the one file that holds every task.
const maxExportBytes = 256 << 20

// readExport reads the one file in which a tool keeps every task: the one that the user named, or
// the first of the usual ones. Of the other files, only those below the folder keep stay in the source.
func (s *source) readExport(keep string, usual ...string) (name string, raw []byte) {
	name = s.only
	for _, candidate := range usual {
		if name == "" && slices.Contains(s.files, candidate) {
			name = candidate
		}
	}
	if name == "" {
		return "", nil
	}
	s.files = slices.DeleteFunc(s.files, func(other string) bool {
		kept := keep != "" && strings.HasPrefix(other, keep)
		if !kept && other != name {
			s.leaveOut(other, 0, "not needed: the tasks are read from "+name)
		}
		return !kept
	})
	raw, _ = s.readFile(name, maxExportBytes)
	return name, raw
}

// decodeTask fills task from a JSON object, and returns the object's fields, one a
// line, apart from those that the card has as text. JSON values are YAML too.
func decodeTask[T bead | masterTask](entry []byte, task *T, inText ...string) (fields string, err error) {
	var all map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(entry, task), json.Unmarshal(entry, &all)); err != nil {
		return "", err
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !slices.Contains(inText, key) {
			value := strings.Split(string(all[key]), "\n")
			for i := range value {
				value[i] = strings.TrimSpace(value[i])
			}
			lines = append(lines, markdown.OneLine(key)+": "+strings.Join(value, ""))
		}
	}
	return strings.Join(lines, "\n"), nil
}

func jsonProblem(name string, line int, wanted string, err error) error {
	cause := err.Error()
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		cause = fmt.Sprintf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return problem.Refuse(name, line, "this is not "+wanted+" in JSON: "+cause,
		"repair it, or let its tool write the file again")
}

// prose is the Markdown of a task whose source keeps it in several fields.
type prose []string

// add appends a field, if it has any text, below its heading.
func (p *prose) add(heading, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	// A field can hold what a text file of the record may not: NUL, and a quoted merge conflict.
	safe := strings.NewReplacer("\x00", "\uFFFD", "\n<<<<<<<", "\n <<<<<<<")
	*p = append(*p, heading+"\n"+markdown.Seal(safe.Replace("\n"+string(textfile.Normalize([]byte(text))))))
}

func (p prose) String() string { return strings.Join(p, "\n\n") + "\n" }

// indented returns the text as it stands below a list item.
func (p prose) indented() string {
	var blocks []string
	for _, field := range p {
		lines := strings.Split(strings.TrimSpace(field), "\n")
		for i := range lines {
			lines[i] = strings.TrimRight("  "+lines[i], " ")
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return strings.Join(blocks, "\n\n")
}

// workAtLine makes a work of a task that begins at a line of a file, or reports it and returns nil.
func (s *source) workAtLine(name string, line int, id, title string, text prose) *work {
	plan, err := newDocument(name, "", text.String())
	if err != nil {
		s.malformed(name, problem.Refuse(name, line, problem.From(err)[0].Message, "simplify the task's Markdown"))
		return nil
	}
	// A task has no file of its own, so people write its links from the top of the project.
	plan.dir, plan.line = "..", line
	if ospath.Holds(s.project.Dir, s.root.Dir) {
		up, _ := filepath.Rel(s.root.Dir, s.project.Dir)
		plan.dir = filepath.ToSlash(up)
	}
	task := &work{name: slugWords(id, title), title: cmp.Or(markdown.OneLine(title), id), plan: plan}
	task.id, task.path = id, name
	return task
}
