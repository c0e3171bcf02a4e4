package record

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
)

// An AdoptedCard is a CardDraft around Markdown that was written for another
// tool. That text keeps its lists, code and wording, and whatever in it a card's
// reader would take for a session, a status or a check is put in a block quote.
type AdoptedCard struct {
	CardDraft
	Tasks    []Markdown // the body of each session's Steps; its headings are of level 4 or deeper
	Epilogue Markdown   // below the last session; it begins with a heading of level 2
}

// Bytes returns the card's file.
func (d AdoptedCard) Bytes() []byte {
	var card page
	card.add("# " + markdown.Escape(d.Title))
	card.add(quoteBlocks(d.Prose, opensSession))
	for i, session := range d.Sessions {
		start := len(card.blocks)
		session.addTo(&card, i+1)
		if d.Tasks[i] == "" {
			continue
		}
		at := len(card.blocks)
		if next := slices.IndexFunc(card.blocks[start:], func(block string) bool { return block == "### Changes" || block == "### Checks" }); next >= 0 {
			at = start + next
		}
		card.blocks = slices.Insert(card.blocks, at, "### Steps", quoteBlocks(d.Tasks[i], steersSession))
	}
	card.add(quoteBlocks(d.Epilogue, opensSession))
	return card.bytes([]Field{{"needs", yamlList(d.Needs)}}, d.Extra)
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
		len(session.Checks)+len(reader.card.Problems) > 0
}

// quoteBlocks puts the top-level headings and paragraphs that match in block quotes.
func quoteBlocks(text Markdown, matches func(markdown.Block) bool) string {
	lines := strings.Split(string(text), "\n")
	for block := range markdown.Parse([]byte(text), 0).Blocks() {
		if block.Nested || !matches(block) {
			continue
		}
		for i := block.Line; i <= min(block.LastLine(), len(lines)-1); i++ {
			lines[i] = "> " + lines[i]
		}
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
