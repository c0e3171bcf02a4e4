package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

// maxExportBytes bounds the one file that holds every issue.
const maxExportBytes = 256 << 20

func beads() *tool {
	return &tool{
		kind: "beads", name: "Beads", read: readBeads, takesFile: true,
		places: []string{".beads"}, expects: "the issues.jsonl that `bd export -o .beads/issues.jsonl` writes",
	}
}

// A bead is one line of the export.
type bead struct {
	Record    string `json:"_type"` // newer exports hold more than issues
	ID        string `json:"id"`
	Title     string `json:"title"`
	Status    string `json:"status"`
	UpdatedAt string `json:"updated_at"`

	Description string `json:"description"`
	Design      string `json:"design"`
	Acceptance  string `json:"acceptance_criteria"`
	Notes       string `json:"notes"`
	CloseReason string `json:"close_reason"`

	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string `json:"type"`
	} `json:"dependencies"`
	Comments []struct {
		Author    string `json:"author"`
		Text      string `json:"text"`
		CreatedAt string `json:"created_at"`
	} `json:"comments"`

	line   int
	fields map[string]json.RawMessage
}

// readBeads reads .beads/issues.jsonl, which has an issue on each line.
func readBeads(s *source) model {
	export := s.only
	for _, name := range []string{"issues.jsonl", "beads.jsonl"} {
		if export == "" && slices.Contains(s.files, name) {
			export = name
		}
	}
	if export == "" {
		return model{}
	}
	for _, name := range s.files {
		if name != export {
			s.leaveOut(name, 0, "Beads' own; the issues are read from "+export)
		}
	}
	raw, _ := s.bytes(export, maxExportBytes)
	var found model
	for _, issue := range latestBeads(s, export, raw) {
		if issue.Status == "tombstone" {
			s.leaveOut(export, issue.line, issue.ID+" was deleted in Beads")
		} else if task, err := issue.work(export); err != nil {
			s.malformed(export, problem.Refuse(export, issue.line, problem.From(err)[0].Message, "edit the issue in Beads and export again"))
		} else {
			found.works = append(found.works, task)
		}
	}
	return found
}

// latestBeads returns the newest version of each issue; a merge can leave several.
func latestBeads(s *source, export string, raw []byte) []*bead {
	var issues []*bead
	places := make(map[string]int)
	number, inConflict := 0, false
	for line := range bytes.Lines(textfile.Normalize(raw)) {
		number++
		if bytes.HasPrefix(line, []byte("<<<<<<<")) {
			inConflict = true
			s.malformed(export, problem.List{frontmatter.ConflictProblem(export, number)})
		}
		if inConflict || len(bytes.TrimSpace(line)) == 0 {
			inConflict = inConflict && !bytes.HasPrefix(line, []byte(">>>>>>>"))
			continue
		}
		issue, err := parseBead(line, number)
		if err != nil {
			s.malformed(export, problem.Refuse(export, number, err.Error(), "repair the line, or write the file again with `bd export`"))
			continue
		}
		switch place, repeated := places[issue.ID]; {
		case !issue.isIssue():
			s.leaveOut(export, number, "a record of type "+phrase.Quote(issue.Record)+", not an issue")
		case repeated:
			older := issues[place]
			if issue.updated().Before(older.updated()) {
				older, issue = issue, older
			}
			issues[place] = issue
			s.leaveOut(export, older.line, fmt.Sprintf("an older version of %s, which is on line %d", issue.ID, issue.line))
		default:
			places[issue.ID] = len(issues)
			issues = append(issues, issue)
		}
	}
	return issues
}

func parseBead(line []byte, number int) (*bead, error) {
	if _, err := textfile.Decode("", line); err != nil {
		return nil, fmt.Errorf("the line is not UTF-8 text: %.20q", line)
	}
	issue := &bead{line: number}
	err := cmp.Or(json.Unmarshal(line, issue), json.Unmarshal(line, &issue.fields))
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the line is not an issue: %s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	} else if err != nil {
		return nil, fmt.Errorf("the line is not an issue in JSON: %w", err)
	}
	if issue.ID = markdown.OneLine(issue.ID); issue.ID == "" && issue.isIssue() {
		return nil, fmt.Errorf("the issue has no id: %.40q", bytes.TrimSpace(line))
	}
	return issue, nil
}

func (b *bead) isIssue() bool { return b.Record == "" || b.Record == "issue" }

func (b *bead) updated() time.Time {
	moment, _ := time.Parse(time.RFC3339, b.UpdatedAt) // without one, the later line wins
	return moment
}

func (b *bead) work(export string) (*work, error) {
	plan, err := newDocument(export, "", b.text())
	if err != nil {
		return nil, err
	}
	// An issue has no file of its own, so people write its links from the top of the project.
	plan.dir, plan.line = "..", b.line
	task := &work{title: cmp.Or(markdown.OneLine(b.Title), b.ID), status: workStatus(b.Status), plan: plan, fields: b.otherFields()}
	task.id, task.path, task.name = b.ID, export, slugWords(b.ID, b.Title)
	for _, dependency := range b.Dependencies {
		switch strings.Join(words(dependency.Type), "-") {
		case "blocks", "waits-for", "":
			task.needs = append(task.needs, dependency.On)
		case "parent-child":
			task.parent = dependency.On
		}
	}
	return task, nil
}

// text joins the issue's prose into one document.
func (b *bead) text() string {
	var parts []string
	add := func(heading, text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		// JSON can hold what a text file of the record may not: NUL, and a quoted merge conflict.
		text = strings.NewReplacer("\x00", "\uFFFD", "\n<<<<<<<", "\n <<<<<<<").Replace("\n" + string(textfile.Normalize([]byte(text))))
		parts = append(parts, heading+"\n"+markdown.Seal(text))
	}
	add("", b.Description)
	add("## Design", b.Design)
	add("## Acceptance criteria", b.Acceptance)
	add("## Notes", b.Notes)
	for _, comment := range b.Comments {
		add(strings.TrimSpace("## Comment "+markdown.Escape(comment.Author+" "+comment.CreatedAt)), comment.Text)
	}
	add("## Close reason", b.CloseReason)
	return strings.Join(parts, "\n\n") + "\n"
}

// otherFields returns what text leaves, a field on each line. JSON values are YAML too.
func (b *bead) otherFields() string {
	inText := []string{"title", "description", "design", "acceptance_criteria", "notes", "comments", "close_reason"}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(b.fields)) {
		if !slices.Contains(inText, key) {
			lines = append(lines, markdown.OneLine(key)+": "+string(b.fields[key]))
		}
	}
	return strings.Join(lines, "\n")
}
