package card

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A cardPart is the part of a session's block that the reader is in.
type cardPart int

const (
	headPart  cardPart = iota // between the session's heading and its first list
	otherPart                 // below a heading of the author's own
	readPart
	stepsPart
	changesPart
	checksPart
)

// A cardReader turns a page's blocks into sessions. Where a card could be read
// two ways it complains, since a check that is quietly dropped is a false pass.
type cardReader struct {
	card      *Card
	session   *Session // nil outside a session's block
	part      cardPart
	partLevel int // of the heading that opened the part
	numbers   map[int]bool
	strayGoal bool // a Goal line stands below a heading that is no session's
	reasons   []reasonLine
	imported  bool
	outline   outline
	doubts    []doubt

	unclearNeeds problem.List
}

// A reasonLine is a line such as `No proof: why`, which must give its reason.
type reasonLine struct {
	label  string
	line   int
	reason *string // the lines below may still add to it
}

// ReadFrom fills the card in from its file, already split and parsed, and uses up the page.
// Faults join its Problems.
func (c *Card) ReadFrom(document frontmatter.Document, page *markdown.Page) {
	for _, slug := range frontmatter.SplitCommas(document.List("needs")) {
		if slug = document.Slug("needs", slug); slug != "" && !slices.Contains(c.Needs, slug) {
			c.Needs = append(c.Needs, slug)
		}
	}
	c.NeedsLine = document.Line("needs")
	if len(c.Problems) > 0 {
		return
	}
	reader := cardReader{card: c, numbers: make(map[int]bool), imported: document.Has("imported")}
	for block := range page.Drain() {
		var heading string
		if block.Kind == markdown.Heading {
			heading = block.Spans().Text()
		}
		reader.notice(block, heading)
		switch {
		case block.Kind == markdown.HTMLBlock && len(c.Sessions) > 0 && hidesTheRest(block.Source()):
			c.Add(block.Line, "the comment never ends, so it hides all below it", "end it with `-->`")
		case block.Kind == markdown.Heading && !block.Nested:
			reader.heading(block, heading)
		case reader.session != nil:
			reader.content(block)
		case block.Kind == markdown.Paragraph && len(c.Sessions) > 0 && !reader.strayGoal:
			_, reader.strayGoal = cutPrefixFold(block.Spans().Text(), "goal:")
		}
	}
	reader.reportDoubts()
	reader.reportNeeds(document)
	for _, given := range reader.reasons {
		if *given.reason == "" {
			c.Add(given.line, "`"+given.label+":` gives no reason", "say why after the colon, or delete the line")
		}
	}
	if c.Title == "" {
		c.Add(document.HeaderEnd+1, "the card has no title", "begin it with `# Title`")
	}
}

// hidesTheRest reports whether HTML is a comment that runs on over headings or items.
func hidesTheRest(html string) bool {
	return strings.HasPrefix(html, "<!--") && !strings.Contains(html, "-->") &&
		(strings.Contains(html, "\n#") || strings.Contains(html, "\n- "))
}

func (r *cardReader) heading(block markdown.Block, text string) {
	number, name, isSession := cutSessionHeading(text)
	part, isPart := headPart, false
	if len(r.card.Sessions) > 0 && !isSession { // above the first session, no heading opens a part
		part, isPart = partNamed(text)
	}
	switch {
	case block.Level == 1 && r.card.Title == "":
		r.card.Title, r.session = text, nil
	case isSession && block.Level == 2:
		r.openSession(block, number, name, text)
	case isSession && r.session == nil && len(r.card.Sessions) == 0 ||
		isSession && r.session != nil && r.part != otherPart:
		r.card.Add(block.Line, "a session's heading is at the wrong level",
			fmt.Sprintf("write `## Session %d: name`", number))
	case r.session != nil && isPart && (block.Level <= 3 || r.part != otherPart || block.Level <= r.partLevel):
		r.part, r.partLevel = part, block.Level
	case part == checksPart && r.strayGoal:
		r.card.Add(block.Line, "these checks are in no session, so nothing would run them",
			"head their block `## Session N: name`")
	case block.Level <= 2:
		if rest, ok := cutPrefixFold(text, "session"); ok && (rest == "" || rest[0] == ':') {
			r.card.Add(block.Line, "the session has no number", "write `## Session N: name`")
		}
		r.session, r.strayGoal = nil, false
	case r.part == headPart || block.Level <= r.partLevel:
		r.part, r.partLevel = otherPart, block.Level
	}
}

func (r *cardReader) openSession(block markdown.Block, number int, name, heading string) {
	if number < 1 || r.numbers[number] {
		r.card.Add(block.Line, fmt.Sprintf("the session number %d is repeated or below 1", number),
			"number the sessions 1, 2, 3 and so on")
	}
	r.numbers[number] = true
	r.session = &Session{
		Number: number, Name: name, Heading: heading, Status: StatusOpen,
		Line: block.Line, statusAfter: block.LastLine(),
	}
	r.card.Sessions = append(r.card.Sessions, r.session)
	r.part, r.strayGoal = headPart, false
}

func cutSessionHeading(text string) (number int, name string, ok bool) {
	rest, ok := cutPrefixFold(text, "session")
	if !ok {
		return 0, "", false
	}
	rest = strings.TrimLeft(rest, " \u00a0#")
	name = strings.TrimLeft(rest, "0123456789")
	number, err := strconv.Atoi(rest[:len(rest)-len(name)])
	return number, strings.TrimLeft(name, " \u00a0:：.)-–—"), err == nil
}

func cutPrefixFold(text, prefix string) (rest string, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

var partLabels = [...][]string{
	readPart:    {"read", "reading", "reading list"},
	stepsPart:   {"steps", "step"},
	changesPart: {"changes", "change"},
	checksPart:  {"checks", "check"},
}

func partLabelled(text string) (cardPart, bool) {
	if len(text) > len("reading list :") {
		return 0, false
	}
	text = strings.TrimRight(text, ": ")
	for part, labels := range partLabels {
		if slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(text, label) }) {
			return cardPart(part), true
		}
	}
	return 0, false
}

// partNamed is partLabelled for a heading, which people number, decorate and
// qualify: `2. Steps`, `Checks (CI)`, `Manual checks`.
func partNamed(text string) (cardPart, bool) {
	if part, isBare := partLabelled(text); isBare {
		return part, true
	}
	name := headingName(text)
	// Only these two: to read too much as Changes would let more through, not less.
	if _, second, _ := strings.Cut(name, " "); second == "steps" || second == "checks" {
		name = second
	}
	return partLabelled(name)
}

// headingName returns a heading's words in lower case, without its number and remarks.
func headingName(text string) string {
	text = strings.TrimLeftFunc(spaced(text), func(r rune) bool { return !unicode.IsLetter(r) })
	endsName := func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' && r != '-' }
	if end := strings.IndexFunc(text, endsName); end >= 0 {
		text = text[:end]
	}
	text, _, _ = strings.Cut(text, " - ")
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

// noticeStrayBox complains of an open checkbox that is no list item's, as in
// `-[ ] a`. It looks like a step, and would hold up no close.
func (r *cardReader) noticeStrayBox(block markdown.Block) {
	if r.part != stepsPart || block.Kind == markdown.Item && block.LastLine() == block.Line {
		return
	}
	for i, line := range strings.Split(shown(block), "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " \t\u00a0|-–—•*+.)0123456789"), "[ ]") &&
			(i > 0 || block.Kind != markdown.Item) {
			fix := "write `- [ ] text`, with a blank line below any HTML"
			if line != spaced(line) {
				fix = "type a plain space in place of the no-break space"
			}
			r.card.Add(block.Line+i, "the checkbox is not a list item, so it is no step", fix)
			return
		}
	}
}

// shown returns a block's source, with only the line ends of its comments.
func shown(block markdown.Block) string {
	var text strings.Builder
	for rest := block.Source(); rest != ""; {
		var before, comment string
		before, rest, _ = strings.Cut(rest, "<!--")
		comment, rest, _ = strings.Cut(rest, "-->")
		text.WriteString(before + strings.Repeat("\n", strings.Count(comment, "\n")))
	}
	return text.String()
}

func (r *cardReader) content(block markdown.Block) {
	isProse := block.Kind == markdown.Paragraph && !block.Nested
	if block.Kind == markdown.Item || block.Kind == markdown.HTMLBlock {
		r.noticeStrayBox(block)
	}
	switch {
	case r.part == otherPart:
	case isProse || r.part == headPart && (block.Kind == markdown.Item || block.Kind == markdown.Paragraph):
		r.prose(block)
	case r.part == checksPart && (block.Kind == markdown.CodeBlock ||
		block.Kind == markdown.HTMLBlock && strings.Contains(shown(block), "`")):
		check := Check{Kind: AmbiguousCheck, Text: markdown.OneLine(block.Source()), Line: block.Line}
		if block.Kind == markdown.CodeBlock {
			check.Meant = meantByBlock(block.Source())
		}
		r.session.Checks = append(r.session.Checks, check)
	case r.part == checksPart && block.Kind == markdown.Paragraph:
		r.check(block.Spans(), block.Line, false)
	case block.Kind != markdown.Item:
	case r.part == stepsPart:
		r.step(block)
	case r.part == checksPart:
		r.check(block.Spans(), block.Line, true)
	case r.part == readPart:
		r.session.Read = append(r.session.Read, r.paths(block)...)
	case r.part == changesPart:
		r.session.Changes = append(r.session.Changes, r.paths(block)...)
	}
}

// prose reads lines such as Goal and Status, which may wrap, and list
// names typed as a line of their own rather than a heading.
func (r *cardReader) prose(block markdown.Block) {
	const mostBytes = 4 << 10
	r.noticeStrayBox(block)
	var wrapping *string
	for line := range block.Spans().Lines() {
		text := line.Text()
		if part, ok := partLabelled(text); ok && wrapping == nil || ok && strings.HasSuffix(text, ":") {
			r.part, r.partLevel, wrapping = part, 3, nil
		} else if field, isField := r.field(text, line[0].Line, block); isField {
			wrapping = field
		} else if wrapping != nil {
			if *wrapping = strings.TrimSpace(*wrapping + " " + text); len(*wrapping) > mostBytes {
				r.card.Add(line[0].Line, fmt.Sprintf("the sentence wraps past the limit of %d KiB", mostBytes>>10),
					"end it with a blank line")
				return
			}
		} else if r.part == checksPart {
			r.check(line, line[0].Line, false)
		}
	}
}

// field reads a `Name: value` line, and returns the value if more lines may continue it.
func (r *cardReader) field(text string, line int, block markdown.Block) (wrapping *string, ok bool) {
	colon := strings.IndexAny(text, ":：")
	if colon < 0 || colon > len("**changes tests** ") {
		return nil, false
	}
	_, width := utf8.DecodeRuneInString(text[colon:])
	name, value := text[:colon], text[colon+width:]
	// Emphasis that CommonMark does not close, as in **Goal:**text, is still there.
	opening := name[:len(name)-len(strings.TrimLeft(name, "*_"))]
	name = strings.ToLower(strings.Trim(spaced(name), "*_ "))
	value = strings.TrimSpace(strings.TrimPrefix(value, opening))
	session := r.session
	switch {
	case name == "goal" && session.GoalLine == 0:
		session.Goal, session.GoalLine = value, line
		if !block.Nested && r.part == headPart {
			session.statusAfter = block.LastLine()
		}
		return &session.Goal, true
	case name == "one job":
		session.OneJob = value
		return &session.OneJob, true
	case name == "no proof":
		return r.reason("No proof", &session.NoProof, value, line), true
	case name == "changes tests":
		return r.reason("Changes tests", &session.ChangesTests, value, line), true
	case name == "retired":
		return r.reason("Retired", &session.Retired, value, line), true
	case name == "status" && session.StatusLine == 0:
		session.StatusLine = line
		switch status := Status(strings.ToLower(strings.Trim(value, "`. "))); status {
		case StatusOpen, StatusDone, StatusDropped:
			session.Status = status
		case "":
		default:
			r.card.Add(line, "the status is "+phrase.Quote(value),
				"write `Status: open`; `coldstart close` sets done or dropped")
		}
	case name == "goal", name == "status":
		r.card.Add(line, fmt.Sprintf("session %d has a second %s", session.Number, name),
			"keep one, or give the other a `## Session N: name` heading")
	default:
		return nil, false
	}
	return nil, true
}

// reason adds to one of the session's reasons, and returns it.
func (r *cardReader) reason(label string, reason *string, value string, line int) *string {
	*reason = strings.TrimSpace(*reason + " " + value)
	r.reasons = append(r.reasons, reasonLine{label, line, reason})
	return reason
}
