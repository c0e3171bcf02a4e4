package importer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
)

func beads() *tool {
	return &tool{
		kind: "beads", name: "Beads", read: readBeads, takesFile: true, partsInherit: true,
		places: []string{".beads"}, expects: "the issues.jsonl that `bd export -o .beads/issues.jsonl` writes",
	}
}

// A bead is one line of the export.
type bead struct {
	Record     string `json:"_type"` // newer exports hold more than issues
	ID         string `json:"id"`
	Title      string `json:"title"`
	Status     string `json:"status"`
	Type       string `json:"issue_type"`
	UpdatedAt  string `json:"updated_at"`
	DeferUntil string `json:"defer_until"`
	Pinned     bool   `json:"pinned"`
	Ephemeral  bool   `json:"ephemeral"`
	Wisp       bool   `json:"wisp"` // what some versions call ephemeral
	Template   bool   `json:"is_template"`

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
	fields string
}

// readBeads reads .beads/issues.jsonl, which has an issue on each line. What is ready follows `bd ready`.
func readBeads(s *source) model {
	export, raw := s.readExport("", "issues.jsonl", "beads.jsonl")
	issues := latestBeads(s, export, raw)
	byID, children := make(map[string]*bead), make(map[string][]string)
	for _, issue := range issues {
		byID[issue.ID] = issue
		for _, parent := range issue.dependencies("parent-child") {
			children[parent] = append(children[parent], issue.ID)
		}
	}
	var found model
	for _, issue := range issues {
		if why := issue.whyLeftOut(); why != "" {
			s.leaveOut(export, issue.line, issue.ID+" "+why+" in Beads")
			continue
		}
		task := s.workAtLine(export, issue.line, issue.ID, issue.Title, issue.text())
		if task == nil {
			continue
		}
		if task.status, task.fields = card.StatusOpen, issue.fields; issue.Status == "closed" {
			task.status = card.StatusDone
		}
		task.blockers, task.needs = issue.blockers(s), issue.dependencies("blocks", "conditional-blocks", "")
		for _, spawner := range issue.dependencies("waits-for") {
			task.needs = append(task.needs, children[spawner]...)
		}
		task.needs = slices.DeleteFunc(task.needs, func(id string) bool {
			return byID[id] != nil && byID[id].Status == "pinned" // it never closes, and blocks nothing
		})
		for _, id := range issue.dependencies("parent-child") {
			if task.parent = id; byID[id] != nil && byID[id].deferredAt(s.now) {
				task.blockers = append(task.blockers, "its parent "+id+" is deferred in Beads")
			}
		}
		found.works = append(found.works, task)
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
			s.malformed(export, jsonProblem(export, number, "an issue", err))
			continue
		}
		switch place, repeated := places[issue.ID]; {
		case !issue.isIssue():
			s.leaveOut(export, number, "a record of type "+phrase.Quote(issue.Record)+", not an issue")
		case repeated:
			older := issues[place]
			if timeOf(issue.UpdatedAt).Before(timeOf(older.UpdatedAt)) {
				older, issue = issue, older
			}
			issues[place] = issue
			s.leaveOut(export, older.line,
				fmt.Sprintf("an older version of %s, which is on line %d", issue.ID, issue.line))
		default:
			places[issue.ID] = len(issues)
			issues = append(issues, issue)
		}
	}
	return issues
}

func parseBead(line []byte, number int) (issue *bead, err error) {
	if _, err := textfile.Decode("", line); err != nil {
		return nil, fmt.Errorf("the line is not UTF-8 text: %.20q", line)
	}
	issue = &bead{line: number}
	issue.fields, err = decodeTask(line, issue,
		"title", "description", "design", "acceptance_criteria", "notes", "comments", "close_reason")
	if issue.ID = markdown.OneLine(issue.ID); err == nil && issue.ID == "" && issue.isIssue() {
		err = fmt.Errorf("it has no id: %.40q", bytes.TrimSpace(line))
	}
	issue.Status = strings.ToLower(strings.TrimSpace(issue.Status))
	return issue, err
}

// timeOf returns the zero time for what is not one.
func timeOf(text string) time.Time {
	moment, _ := time.Parse(time.RFC3339, text)
	return moment
}

func (b *bead) isIssue() bool { return b.Record == "" || b.Record == "issue" }

func (b *bead) deferredAt(now time.Time) bool { return timeOf(b.DeferUntil).After(now) }

func (b *bead) whyLeftOut() string {
	switch {
	case b.Status == "tombstone":
		return "was deleted"
	case b.Ephemeral || b.Wisp:
		return "is scratch work that git never sees"
	case b.Template:
		return "is a template"
	}
	return ""
}

func (b *bead) blockers(s *source) []string {
	switch {
	case !slices.Contains([]string{"", "open", "in_progress"}, b.Status):
		return []string{s.statusBlocker(b.Status)}
	case b.deferredAt(s.now):
		return []string{"it is deferred in Beads until " + timeOf(b.DeferUntil).Format(time.DateOnly)}
	case b.Pinned:
		return []string{"it is pinned in Beads, as context and not as work"}
	case slices.Contains([]string{"merge-request", "gate", "molecule", "message", "agent", "role", "rig"}, b.Type):
		return []string{"Beads offers no issue of type " + b.Type + " as work"}
	}
	return nil
}

// dependencies returns the ids that the issue depends on in one of those ways.
func (b *bead) dependencies(types ...string) []string {
	var ids []string
	for _, dependency := range b.Dependencies {
		if slices.Contains(types, strings.Join(words(dependency.Type), "-")) {
			ids = append(ids, dependency.On)
		}
	}
	return ids
}

func (b *bead) text() (text prose) {
	text.add("", b.Description)
	text.add("## Design", b.Design)
	text.add("## Acceptance criteria", b.Acceptance)
	text.add("## Notes", b.Notes)
	for _, comment := range b.Comments {
		text.add(strings.TrimSpace("## Comment "+markdown.Escape(comment.Author+" "+comment.CreatedAt)), comment.Text)
	}
	text.add("## Close reason", b.CloseReason)
	return text
}
