package card

import (
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
)

// A Draft is a card yet to be written. Fields of type Markdown are written
// as they are; all other text is escaped, and reads back as it was given.
type Draft struct {
	Title    string
	Needs    []string
	Extra    []frontmatter.Field // more front matter, such as where the card came from
	Prose    frontmatter.Markdown
	Sessions []SessionDraft
}

// A SessionDraft is one block of a Draft.
type SessionDraft struct {
	Name    string
	Goal    frontmatter.Markdown
	OneJob  string
	Status  Status // empty: no Status line
	Read    []string
	Steps   []StepDraft
	Changes []string
	Checks  []Check
	Notes   frontmatter.Markdown // below the lists, under a heading of its own

	NoProof, ChangesTests string // the reasons; empty: no such line

	// Hints adds a comment to each empty part that says what belongs there.
	Hints bool
}

// A StepDraft is one checkbox. Further lines of Text are indented under it.
type StepDraft struct {
	Text  frontmatter.Markdown
	Done  bool
	Depth int
}

// Bytes returns the card's file.
func (d Draft) Bytes() []byte {
	var card frontmatter.Builder
	d.addTitle(&card)
	return d.finish(&card)
}

// Below returns the file of a card that had no session: its text as it was, and then the draft without its title.
// The draft may have front matter only if that text has none.
func (d Draft) Below(text string) []byte {
	var card frontmatter.Builder
	card.Add(strings.TrimSpace(text))
	return d.finish(&card)
}

func (d Draft) finish(card *frontmatter.Builder) []byte {
	card.Add(string(d.Prose))
	for i, session := range d.Sessions {
		session.addTo(card, i+1)
	}
	return card.Bytes([]frontmatter.Field{{Key: "needs", Value: frontmatter.YAMLList(d.Needs)}}, d.Extra)
}

func (d Draft) addTitle(card *frontmatter.Builder) {
	card.Add("# " + markdown.EscapeHeading(d.Title))
	if len(d.Sessions) > 1 { // each has the same headings, which that rule forbids
		card.Add("<!-- markdownlint-disable-file no-duplicate-heading -->")
	}
}

func (d SessionDraft) addTo(card *frontmatter.Builder, number int) {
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
			card.Add("### " + name)
			card.Add(strings.Join(items, "\n"))
		}
	}
	card.Add(strings.TrimSuffix(fmt.Sprintf("## Session %d: %s", number, markdown.EscapeHeading(d.Name)), ": "))
	if d.Goal != "" {
		card.Add("Goal: " + string(d.Goal))
	} else if d.Hints {
		card.Add("Goal: " +
			hint(`One sentence: what is true when this session ends. If it needs "and", make two sessions.`))
	}
	if d.OneJob != "" {
		card.Add("One job: " + markdown.EscapeInline(d.OneJob))
	}
	if d.NoProof != "" {
		card.Add("No proof: " + markdown.EscapeInline(d.NoProof))
	}
	if d.ChangesTests != "" {
		card.Add("Changes tests: " + markdown.EscapeInline(d.ChangesTests))
	}
	if d.Status != "" {
		card.Add("Status: " + string(d.Status))
	}
	list("Read", codeItems(d.Read), "The few files to read first, one a line:\n- `path/to/file`\n")
	list("Steps", stepItems(d.Steps), "Required. One checkbox a step:\n- [ ] Do the first thing\n")
	list("Changes", codeItems(d.Changes),
		"The files that this session may change, as paths or globs:\n- `src/feature/**`\n")
	list("Checks", checkItems(d.Checks),
		"Required. A command, alone in backticks, that runs just the new test and so\n"+
			"fails until the work is done; or words, for a check by hand:\n- `npm test -- feature.test.js`\n")
	if d.Notes != "" {
		card.Add("### Notes")
		card.Add(string(d.Notes))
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
