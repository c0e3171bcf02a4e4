package card

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
)

// A doubt is text that looks like work, and is not read as its author must have
// meant. It is a problem only while there is work left that it could be part of:
// to read it after all would change the terms on which a session was closed.
type doubt struct {
	session      *Session // nil outside any
	line         int
	message, fix string
}

var (
	// Words before a path, or in a lead-in, that turn it from allowed to forbidden.
	forbiddingLead = pattern(`^no\b|n['’]t\b|\b(not|never|dont|nothing|except|avoid|exclud\w+|leave|skip|` +
		`ignore|forbidden|prohibited|protected|frozen|` +
		`off.limits|read.?only|untouched|unchanged|out.of.scope|hands off)\b|~~|❌|🚫|⛔`)
	// A remark after a path may forbid something else, as in "(do not change its API)", so all of it must match.
	forbiddingRemark = pattern(`^\PL*((is|are|must|should|may|stays?|remains?|do|leave|keep|please|it|be) )*` +
		`((not|never|don['’]?t) (to )?(be )?(touch|chang|edit|modif)\w*( it| this| these| them)?|no changes|` +
		`off.limits|read.?only|untouched|unchanged|alone|as is|out.of.scope|excluded|forbidden)\PL*$`)

	// Not a file's name or an identifier: a word alone, a script, or a program with arguments.
	commandShape = pattern(`^([a-z]+|\./\S+\.sh|(! |\$ |\w+=\S* )*[a-z.\[][\w./-]* [^=:].*)$`)
	// The mark of a heading or an item, which Markdown sees only before a plain space.
	markAndNoBreak = pattern(`^[ \t]*(#+|[-*+]|\d+[.)])\x{a0}|^[ \t]*\x{a0}[\s\x{a0}]*(#+|[-*+]) `)
)

// pattern compiles on first use, since hooks must start quickly.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// spaced turns no-break spaces, which come with pasted text, into plain ones.
func spaced(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

func (r *cardReader) doubt(line int, message, fix string) {
	r.doubts = append(r.doubts, doubt{r.session, line, message, fix})
}

// reportDoubts is called last, when each session's status is known.
func (r *cardReader) reportDoubts() {
	hasWorkLeft := r.card.Session(0) != nil
	for _, d := range r.doubts {
		if d.session == nil && hasWorkLeft || d.session != nil && d.session.Status == StatusOpen {
			r.card.Add(d.line, d.message, d.fix)
		}
	}
}

// notice looks at each block for work that the reader would pass over. A heading comes with its text.
func (r *cardReader) notice(block markdown.Block, heading string) {
	// An import keeps another tool's text around its sessions and in their steps.
	if r.imported && (r.session == nil || r.part == stepsPart) {
		return
	}
	switch block.Kind {
	case markdown.Heading:
		r.outline.enterHeading(block.Level, heading)
		return
	case markdown.Paragraph:
		r.noticeNoBreak(block)
		if bytes.HasSuffix(bytes.TrimRight(block.Typed(), "*_ \n"), []byte(":")) {
			r.outline.enter(leadInLevel, block.Spans().Text())
		}
	case markdown.Item:
		r.noticeNoBreak(block)
	default:
	}
	r.noticeUnclear(block)
	switch {
	case r.session == nil:
		r.noticeOutside(block)
	case r.part == checksPart:
	case r.part != stepsPart && isOpenBox(block) && (r.part < readPart || !strings.ContainsAny(block.Source(), "`/")):
		r.doubt(block.Line, "the open checkbox is not under Steps, so it would hold up no close",
			"move it under `### Steps`, where `####` headings may group steps; or take its box away")
	case r.part == changesPart:
		r.noticeProhibition(block)
	case r.part != readPart && r.isCommand(block, r.part == otherPart):
		r.doubt(block.Line, "the command is not under Checks, so nothing would run it",
			"move it under `### Checks`; or, if it is only an example, under `### Notes`")
	}
}

// noticeOutside looks at a block in no session. The opening prose may hold any
// list, unless its heading says that the list is steps or checks.
func (r *cardReader) noticeOutside(block markdown.Block) {
	const fix = "move it into a session, or head its block `## Session N: name`"
	isLater := len(r.card.Sessions) > 0
	if isOpenBox(block) && (isLater || r.outline.topic().steps) {
		r.doubt(block.Line, "the open checkbox is in no session, so it would hold up no close",
			fix+"; or take its box away")
	} else if r.isCommand(block, false) {
		r.doubt(block.Line, "the command is in no session, so nothing would run it", fix)
	}
}

func isOpenBox(block markdown.Block) bool {
	if block.Kind != markdown.Item {
		return false
	}
	step, ok := StepOf(block)
	return ok && !step.Done
}

// isCommand reports whether a block looks like a check: any code under a heading
// such as Verification or, if shape is enough, an item that is just a command line.
func (r *cardReader) isCommand(block markdown.Block, shapeIsEnough bool) bool {
	if block.Kind == markdown.CodeBlock {
		return r.outline.topic().checks && (r.session == nil || r.part != stepsPart)
	}
	if block.Kind == markdown.HTMLBlock || !bytes.ContainsRune(block.Typed(), '`') {
		return false
	}
	topic := r.outline.topic()
	if !topic.checks && (!shapeIsEnough || topic.notes) {
		return false
	}
	if _, isStep := StepOf(block); isStep && r.session != nil && r.part == stepsPart {
		return false
	}
	asCheck := cardReader{session: &Session{}}
	asCheck.check(block.Spans(), block.Line, block.Kind == markdown.Item)
	if len(asCheck.session.Checks) == 0 {
		return false
	}
	check := asCheck.session.Checks[0]
	if topic.checks && check.Kind == CommandCheck {
		return true
	}
	return (topic.checks || check.Kind == CommandCheck) &&
		slices.ContainsFunc(block.Spans(), func(span markdown.Span) bool {
			return span.Kind == markdown.Code && commandShape().MatchString(span.Text)
		})
}

// noticeProhibition complains of an item of Changes that means to forbid its path.
func (r *cardReader) noticeProhibition(block markdown.Block) {
	if block.Kind != markdown.Item {
		return
	}
	source := spaced(block.Source())
	paths := r.paths(block)
	if len(paths) == 0 {
		return
	}
	lead, remark := "", strings.TrimPrefix(source, barePath(source))
	if before, listed, after := splitAtPaths(block.Spans()); listed != nil {
		lead, remark = before.Text(), after.Text()
	} else if strings.HasSuffix(strings.TrimRight(source, "*_ \n"), ":") { // it leads into the items below
		r.outline.enter(leadInLevel, source)
		return
	}
	matches := func(words func() *regexp.Regexp, text string) bool {
		return text != "" && words().MatchString(strings.ToLower(spaced(text)))
	}
	if r.outline.forbids() || matches(forbiddingLead, lead) || matches(forbiddingRemark, remark) {
		r.doubt(block.Line, "the item seems to forbid "+phrase.Quote(paths[0].Path)+", but Changes would allow it",
			"delete the item, or move it under `### Notes`: whatever Changes does not list is out of scope")
	}
}

func (r *cardReader) noticeNoBreak(block markdown.Block) {
	if !bytes.Contains(block.Typed(), []byte("\u00a0")) {
		return
	}
	const message, fix = "a no-break space keeps this line from being a heading or a list item", "type a plain space"
	for i, line := range strings.Split(block.Source(), "\n") {
		if !markAndNoBreak().MatchString(line) {
			continue
		}
		// Without its heading, a session or the title is not there to be found open.
		text := strings.TrimLeft(spaced(line), "# ")
		if _, _, isSession := cutSessionHeading(text); isSession || r.card.Title == "" {
			r.card.Add(block.Line+i, message, fix)
		} else {
			r.doubt(block.Line+i, message, fix)
		}
	}
}
