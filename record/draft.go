package record

import (
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
)

// A CardDraft is a card yet to be written. Fields of type Markdown are written
// as they are; all other text is escaped, and reads back as it was given.
type CardDraft struct {
	Title    string
	Needs    []string
	Extra    []Field // more front matter, such as where the card came from
	Prose    Markdown
	Sessions []SessionDraft
}

// Markdown is text that is already Markdown.
type Markdown string

// Plain returns Markdown that reads as text, on one line.
func Plain(text string) Markdown { return Markdown(markdown.Escape(text)) }

// A Field is one key of front matter.
type Field struct{ Key, Value string }

// A SessionDraft is one block of a CardDraft.
type SessionDraft struct {
	Name    string
	Goal    Markdown
	OneJob  string
	Status  Status // empty: no Status line
	Read    []string
	Steps   []StepDraft
	Changes []string
	Checks  []Check
	Notes   Markdown // below the lists, under a heading of its own

	// Hints adds a comment to each empty part that says what belongs there.
	Hints bool
}

// A StepDraft is one checkbox. Further lines of Text are indented under it.
type StepDraft struct {
	Text  Markdown
	Done  bool
	Depth int
}

// A page is a Markdown file being written, a block at a time.
type page struct{ blocks []string }

func (p *page) add(block string) {
	if block = strings.Trim(block, "\n"); strings.TrimSpace(block) != "" {
		p.blocks = append(p.blocks, block)
	}
}

// bytes returns the file, with the fields that have a value, already YAML, as its front matter.
func (p *page) bytes(header []Field, extra []Field) []byte {
	for _, field := range extra {
		header = append(header, Field{field.Key, yamlText(field.Value)})
	}
	var front strings.Builder
	for _, field := range header {
		if field.Value != "" && field.Value != "[]" {
			front.WriteString(field.Key + ": " + field.Value + "\n")
		}
	}
	body := strings.Join(p.blocks, "\n\n") + "\n"
	if front.Len() == 0 {
		return []byte(body)
	}
	return []byte("---\n" + front.String() + "---\n" + body)
}

// Bytes returns the card's file.
func (d CardDraft) Bytes() []byte {
	var card page
	card.add("# " + markdown.EscapeInline(d.Title))
	card.add(string(d.Prose))
	for i, session := range d.Sessions {
		session.addTo(&card, i+1)
	}
	return card.bytes([]Field{{"needs", yamlList(d.Needs)}}, d.Extra)
}

func (d SessionDraft) addTo(card *page, number int) {
	hint := func(text string) string {
		if !d.Hints {
			return ""
		}
		return "<!-- " + text + " -->"
	}
	list := func(name string, items []string, help string) {
		if len(items) == 0 {
			items = []string{hint(help)}
		}
		if items[0] != "" {
			card.add("### " + name)
			card.add(strings.Join(items, "\n"))
		}
	}
	card.add(strings.TrimSuffix(fmt.Sprintf("## Session %d: %s", number, markdown.EscapeInline(d.Name)), ": "))
	if d.Goal != "" {
		card.add("Goal: " + string(d.Goal))
	} else if d.Hints {
		card.add("Goal: " + hint(`One sentence: what is true when this session ends. If it needs "and", make two sessions.`))
	}
	if d.OneJob != "" {
		card.add("One job: " + markdown.EscapeInline(d.OneJob))
	}
	if d.Status != "" {
		card.add("Status: " + string(d.Status))
	}
	list("Read", codeItems(d.Read), "The few files to read first, one a line:\n- `path/to/file`\n")
	list("Steps", stepItems(d.Steps), "Required. One checkbox a step:\n- [ ] Do the first thing\n")
	list("Changes", codeItems(d.Changes), "The files that this session may change, as paths or globs:\n- `src/feature/**`\n")
	list("Checks", checkItems(d.Checks), "Required. A command that fails until the work is done, alone in backticks; or words, for a check by hand:\n- `npm test -- feature`\n")
	if d.Notes != "" {
		card.add("### Notes")
		card.add(string(d.Notes))
	}
}

func codeItems(texts []string) []string {
	var items []string
	for _, text := range texts {
		items = append(items, "- "+markdown.CodeSpan(markdown.OneLine(text)))
	}
	return items
}

func stepItems(steps []StepDraft) []string {
	var items []string
	for _, step := range steps {
		indent, box := strings.Repeat("  ", step.Depth), "- [ ] "
		if step.Done {
			box = "- [x] "
		}
		items = append(items, indent+box+strings.ReplaceAll(string(step.Text), "\n", "\n  "+indent))
	}
	return items
}

func checkItems(checks []Check) []string {
	var items []string
	for _, check := range checks {
		if check.Kind == CommandCheck {
			items = append(items, "- "+markdown.CodeSpan(check.Text))
		} else {
			items = append(items, "- "+markdown.Escape(check.Text))
		}
	}
	return items
}

// A DecisionDraft is a decision yet to be written.
type DecisionDraft struct {
	Title      string
	Date       Date
	Status     DecisionStatus // empty: no status, which reads as accepted
	Supersedes []string
	Paths      []string
	Extra      []Field
	Prose      Markdown
}

// Bytes returns the decision's file.
func (d DecisionDraft) Bytes() []byte {
	var decision page
	decision.add("# " + markdown.EscapeInline(d.Title))
	decision.add(string(d.Prose))
	return decision.bytes([]Field{
		{"date", string(d.Date)},
		{"status", string(d.Status)},
		{"supersedes", yamlList(d.Supersedes)},
		{"paths", yamlList(d.Paths)},
	}, d.Extra)
}
