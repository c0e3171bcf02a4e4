package card

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/phrase"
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
	conditions    bool // of being done
	notes         bool // where a command is only an example
}

// namesChecks reports whether a heading's name is a usual one for checks, such as "manual test plan".
func namesChecks(name string) bool {
	switch name {
	case "commands", "done when", "definition of done", "success criteria":
		return true
	}
	for _, ending := range []string{" criteria", " plan", " steps", " commands"} {
		name = strings.TrimSuffix(name, ending)
	}
	if _, second, qualified := strings.Cut(name, " "); qualified {
		name = second
	}
	switch name {
	case "check", "checks", "test", "tests", "testing", "acceptance", "proof", "qa":
		return true
	}
	return !strings.ContainsAny(name, " -") && (strings.HasPrefix(name, "verif") || strings.HasPrefix(name, "validat"))
}

// namesConditions is stricter, since it judges prose: "Input validation" and "Tests" head a part of the work.
func namesConditions(name string) bool {
	if rest, isManual := strings.CutPrefix(name, "manual"); isManual {
		return rest == "" || namesChecks(name)
	}
	switch name {
	case "verification", "verify", "qa", "acceptance", "acceptance criteria", "success criteria", "done when",
		"definition of done":
		return true
	}
	return false
}

// mentionsNotes reports whether a heading, in lower case, has a word such as "notes" or "example".
func mentionsNotes(heading string) bool {
	for word := range strings.FieldsFuncSeq(heading, func(r rune) bool { return !phrase.IsWordRune(r) }) {
		switch word {
		case "note", "notes", "context", "background", "example", "examples", "reference", "references", "usage":
			return true
		}
	}
	return false
}

func (o *outline) enterHeading(level int, text string) {
	if _, _, isSession := cutSessionHeading(text); isSession || level == 1 {
		text = "" // it names the work, not the kind of text below it
	}
	o.enter(level, text)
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
		if heading == "" {
			continue
		}
		text := strings.ToLower(heading)
		part, _ := partNamed(text)
		t.steps = t.steps || part == stepsPart
		name := headingName(text)
		t.checks = t.checks || part == checksPart || namesChecks(name)
		t.conditions = t.conditions || namesConditions(name)
		t.notes = t.notes || mentionsNotes(text)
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
