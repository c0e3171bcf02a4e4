package card

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/markdown"
)

// leadInLevel ranks a line that ends in a colon below all six levels of heading.
const leadInLevel = 7

// An outline holds the headings above a block, by level.
type outline struct {
	headings [leadInLevel + 1]string

	// Worked out only for a block that needs them.
	known      *topic
	forbidding *bool
}

// A topic is what those headings say of the block.
type topic struct {
	steps, checks bool // by any of their usual names
	notes         bool // where a command is only an example
}

var (
	checksName = pattern(`^([a-z]+ )?(checks?|verif[a-z]+|validat[a-z]+|tests?|testing|acceptance|proof|qa)` +
		`( criteria| plan| steps| commands)?$|^(commands|done when|definition of done|success criteria)$`)
	notesName = pattern(`\b(notes?|context|background|examples?|references?|usage)\b`)
)

func (o *outline) enterHeading(heading markdown.Block) {
	text := heading.Spans().Text()
	if _, _, isSession := cutSessionHeading(text); isSession || heading.Level == 1 {
		text = "" // it names the work, not the kind of text below it
	}
	o.enter(heading.Level, text)
}

func (o *outline) enter(level int, text string) {
	clear(o.headings[level:])
	o.headings[level], o.known, o.forbidding = text, nil, nil
}

func (o *outline) topic() topic {
	if o.known != nil {
		return *o.known
	}
	var t topic
	for _, heading := range o.headings {
		text := strings.ToLower(spaced(heading))
		part, _ := partNamed(text)
		t.steps, t.checks = t.steps || part == stepsPart, t.checks || part == checksPart
		// Most cards have no other headings, so hooks compile no pattern.
		if _, isBare := partLabelled(text); text != "" && !isBare {
			t.checks = t.checks || checksName().MatchString(headingName(text))
			t.notes = t.notes || notesName().MatchString(text)
		}
	}
	o.known = &t
	return t
}

// forbids reports whether a heading forbids the paths below it, as "Do not touch:" does.
func (o *outline) forbids() bool {
	if o.forbidding == nil {
		o.forbidding = new(slices.ContainsFunc(o.headings[:], func(heading string) bool {
			text := strings.ToLower(spaced(heading))
			_, isBare := partLabelled(text)
			return text != "" && !isBare && forbiddingLead().MatchString(text)
		}))
	}
	return *o.forbidding
}
