package card

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
)

// An Adopted is a Draft around Markdown that was written for another
// tool. That text keeps its lists, code and wording, and whatever in it a card's
// reader would take for a session, a status or a check is put in a block quote.
type Adopted struct {
	Draft
	Tasks    []frontmatter.Markdown // the body of each session's Steps; its headings are of level 4 or deeper
	Epilogue frontmatter.Markdown   // below the last session

	// Beside holds list items that open the Read of each session with no Status.
	// As links, they stay true when the section is renamed.
	Beside []string
}

// Bytes returns the card's file.
func (d Adopted) Bytes() []byte {
	var card frontmatter.Builder
	d.addTitle(&card)
	card.Add(quoteBlocks(d.Prose, opensSession))
	for i, session := range d.Sessions {
		var lists frontmatter.Builder
		if read := codeItems(session.Read); session.Status == "" && len(d.Beside)+len(read) > 0 {
			lists.Add("### Read")
			lists.Add(strings.Join(slices.Concat(d.Beside, read), "\n"))
		}
		if d.Tasks[i] != "" {
			lists.Add("### Steps")
			lists.Add(quoteBlocks(d.Tasks[i], steersSession))
		}
		at := len(card.Blocks)
		session.Read = nil
		session.addTo(&card, i+1)
		for at < len(card.Blocks) && !strings.HasPrefix(card.Blocks[at], "### ") {
			at++
		}
		card.Blocks = slices.Insert(card.Blocks, at, lists.Blocks...)
	}
	epilogue := quoteBlocks(d.Epilogue, opensSession)
	if !endsSession(epilogue) {
		card.Add("## Notes")
	}
	card.Add(epilogue)
	return card.Bytes([]frontmatter.Field{{Key: "needs", Value: frontmatter.YAMLList(d.Needs)}}, d.Extra)
}

// endsSession reports whether none of text would be read as part of a session above it.
func endsSession(text string) bool {
	for block := range markdown.Parse([]byte(text), 1).Blocks() {
		_, isPart := partNamed(block.Spans().Text())
		return block.Kind == markdown.Heading && !block.Nested && block.Level <= 2 && !isPart
	}
	return true
}

// StepOf returns the step that a block would be in a card's Steps, if it would be one.
func StepOf(block markdown.Block) (Step, bool) {
	reader := cardReader{session: &Session{}}
	if block.Kind == markdown.Item {
		reader.step(block)
	}
	if len(reader.session.Steps) == 0 {
		return Step{}, false
	}
	return reader.session.Steps[0], true
}

func opensSession(block markdown.Block) bool {
	if block.Kind != markdown.Heading {
		return false
	}
	text := block.Spans().Text()
	rest, named := cutPrefixFold(text, "session")
	_, _, numbered := cutSessionHeading(text)
	return numbered || named && (rest == "" || rest[0] == ':')
}

// steersSession asks a reader that is in a session's Steps whether block moves it.
func steersSession(block markdown.Block) bool {
	session := &Session{}
	reader := cardReader{card: &Card{Title: "adopted"}, session: session, part: stepsPart, partLevel: 3}
	switch block.Kind {
	case markdown.Heading:
		_, isPart := partNamed(block.Spans().Text())
		return isPart || opensSession(block)
	case markdown.Paragraph:
		reader.prose(block)
	default:
	}
	return reader.part != stepsPart || session.GoalLine != 0 || session.StatusLine != 0 || session.OneJob != "" ||
		len(reader.reasons)+len(session.Checks)+len(reader.card.Problems) > 0
}

// quoteBlocks puts the top-level headings and paragraphs that match in block quotes.
func quoteBlocks(text frontmatter.Markdown, matches func(markdown.Block) bool) string {
	lines := strings.Split(string(text), "\n")
	for block := range markdown.Parse([]byte(text), 1).Blocks() {
		if block.Nested || !matches(block) {
			continue
		}
		for i := block.Line - 1; i < min(block.LastLine(), len(lines)); i++ {
			lines[i] = "> " + lines[i]
		}
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
