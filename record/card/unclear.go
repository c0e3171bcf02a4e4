package card

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// Text is unclear if it may be meant to hold up the close, and would not. Since it may as well be prose,
// the card can still be read; strict verification objects once the session is active.

// Unclear returns the session's ambiguous checks and its other unclear text. The problems have no Path.
func (s *Session) Unclear() problem.List {
	var unclear problem.List
	for _, check := range s.Checks {
		if check.Kind == AmbiguousCheck {
			unclear = append(unclear, problem.Problem{
				Line:    check.Line,
				Message: "the check " + phrase.Quote(check.Text) + " is ambiguous, so it will never be run",
				Fix: "for a command, leave one code span alone in the list item; " +
					"for a manual check, begin with words",
			})
		}
	}
	return append(unclear, s.unclear...)
}

// Rework says what strict verification would object to once the session became active, if anything.
func (s *Session) Rework() string {
	if s.TwoJobs() {
		return fmt.Sprintf(`on line %d, the goal has "and"`, s.GoalLine)
	} else if unclear := s.Unclear(); len(unclear) > 0 {
		return fmt.Sprintf("on line %d, %s", unclear[0].Line, unclear[0].Message)
	}
	return ""
}

// NeedsRework reports whether there is any.
func (s *Session) NeedsRework() bool { return s.Rework() != "" }

func addUnclear(list *problem.List, line int, message, fix string) {
	const most = 20
	if len(*list) < most {
		*list = append(*list, problem.Problem{Line: line, Message: message, Fix: fix})
	}
}

func (r *cardReader) noticeUnclear(block markdown.Block) {
	if r.imported || block.Kind != markdown.Item && block.Kind != markdown.Paragraph {
		return
	} else if len(r.card.Sessions) == 0 {
		r.noticeNeedsLine(block)
		return
	}
	list := &r.card.Sessions[len(r.card.Sessions)-1].unclear
	switch part, isItem := r.part, block.Kind == markdown.Item; {
	case r.session == nil || part == otherPart:
		if !isItem || !r.outline.topic().conditions || r.outline.topic().notes {
			return
		} else if _, isStep := StepOf(block); !isStep {
			addUnclear(list, block.Line, "the item is not under Checks, so it would hold up no close",
				"move it under `### Checks`; or, if it only describes the work, under `### Notes`")
		}
	case part == checksPart && !isItem && isManualProse(block):
		addUnclear(list, block.Line, "the manual check is not a list item, so it would hold up no close",
			"begin it with `- `; or, if it is only a remark, move it under `### Notes`")
	case part == stepsPart && isItem && hasOddBox(block):
		addUnclear(list, block.Line, "the item does not begin with `[ ]`, so it is no step", "write `- [ ] text`")
	case part == headPart:
		for line, value := range labelledLines(block, "check", "checks", "verify") {
			if strings.HasPrefix(value, "`") {
				addUnclear(list, line, "the command is not under Checks, so nothing would run it",
					"make it an item under `### Checks`")
			}
		}
	}
}

// isManualProse reports whether a paragraph under Checks begins with "manual", and is no lead-in and no check.
func isManualProse(block markdown.Block) bool {
	text := strings.ToLower(block.Spans().Text())
	needsNone := strings.HasSuffix(strings.TrimRight(text, "."), "none") || strings.Contains(text, "not needed")
	return strings.HasPrefix(text, "manual") && !needsNone &&
		!strings.HasSuffix(text, ":") && !strings.Contains(text, "`")
}

// hasOddBox reports whether an item shows an open box that is not typed as one, as in **[ ] a**.
func hasOddBox(block markdown.Block) bool {
	if bytes.HasPrefix(block.Typed(), []byte("[")) {
		return false
	}
	text := block.Spans().Text()
	return strings.HasPrefix(text, "[ ] ") || strings.IndexAny(text, "☐□⬜") == 0
}

// noticeNeedsKey looks for a key of the front matter that is another word for needs.
func (r *cardReader) noticeNeedsKey(document frontmatter.Document) {
	for _, key := range document.Keys() {
		switch strings.ReplaceAll(strings.ToLower(key), "_", "-") {
		case "need", "depends", "depends-on", "depends on", "dependson", "blocked-by":
			if document.IsEmpty(key) {
				continue
			}
			addUnclear(&r.unclearNeeds, document.Line(key),
				phrase.Quote(key)+" is not read, so this section would wait for nothing", "call it `needs`")
		}
	}
}

// noticeNeedsLine looks for a line such as "Depends on: accounts" in the opening prose.
func (r *cardReader) noticeNeedsLine(block markdown.Block) {
	for line, value := range labelledLines(block, "needs", "depends on") {
		name, _, _ := strings.Cut(value, ",")
		if name = strings.Trim(name, "[]`. "); name == layout.Slug(name) &&
			!slices.Contains([]string{"none", "nothing", "tbd"}, name) {
			addUnclear(&r.unclearNeeds, line, "the line is prose, so this section would wait for nothing",
				"put `needs: [SECTION]` between two `---` lines at the top; if it names no section, reword it")
		}
	}
}

// reportNeeds is called last. What a section needs matters to the session that comes next.
func (r *cardReader) reportNeeds(document frontmatter.Document) {
	if next := r.card.Session(0); next != nil && !document.Has("needs") && !r.imported {
		r.noticeNeedsKey(document)
		next.unclear = append(next.unclear, r.unclearNeeds...)
	}
}

// labelledLines yields the number and the value of each line that reads "Label: value", for any of the labels.
func labelledLines(block markdown.Block, labels ...string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := block.Line
		for line := range bytes.Lines(block.Typed()) {
			if colon := bytes.IndexByte(line[:min(len(line), len("> **depends on**:"))], ':'); colon >= 0 {
				label := strings.ToLower(strings.Trim(string(line[:colon]), "*_> \t"))
				if slices.Contains(labels, label) && !yield(number, strings.Trim(string(line[colon+1:]), "*_ \t\n")) {
					return
				}
			}
			number++
		}
	}
}
