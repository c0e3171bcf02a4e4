package importer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/markdown"
)

// An outline is a stretch of a document that can be cut and re-levelled by line.
// Lines are counted from 0, and the pieces of one document share them.
type outline struct {
	lines      []string
	start, end int
	blocks     []markdown.Block
}

// gone stands for a line that was moved elsewhere. No decoded text holds it.
const gone = "\x00"

func newOutline(body string) outline {
	body = strings.TrimRight(body, "\n")
	lines, blocks := strings.Split(body, "\n"), slices.Collect(markdown.Parse([]byte(body), 0).Blocks())
	if n := len(blocks); n > 0 && !blocks[n-1].Nested { // only the last block can be left open
		last := blocks[n-1].Line
		lines = append(lines[:last], strings.Split(markdown.Seal(strings.Join(lines[last:], "\n")), "\n")...)
	}
	return outline{lines, 0, len(lines), blocks}
}

func isHeading(block markdown.Block) bool { return block.Kind == markdown.Heading && !block.Nested }

// isPlain reports whether flattening a block to text loses nothing but emphasis.
// A tag with no attribute, such as <file>, is kept as it was typed.
func isPlain(spans markdown.Spans) bool {
	return !slices.ContainsFunc(spans, func(span markdown.Span) bool {
		return span.Link != "" || span.Kind == markdown.Image ||
			span.Kind == markdown.Tag && strings.Contains(span.Text, "=")
	})
}

// isTask reports whether a block is a checkbox, and not a legend such as `[P] = parallel`.
func isTask(block markdown.Block) bool {
	step, ok := card.StepOf(block)
	return ok && (step.Done || !unicode.In(rune(block.Source()[1]), unicode.Letter, unicode.Digit))
}

func (o outline) hasTasks() bool { return slices.ContainsFunc(o.blocks, isTask) }

// optionalTask matches a task that Kiro lets the user skip.
var optionalTask = pattern(`^\[.\]\\?\*\s`)

// finished reports whether a task is ticked, and every one that is not is optional.
func (o outline) finished() (ticked bool) {
	for _, block := range o.blocks {
		step, _ := card.StepOf(block)
		if isTask(block) && !step.Done && !optionalTask().MatchString(block.Source()) {
			return false
		}
		ticked = ticked || step.Done
	}
	return ticked
}

// heading returns the text of the heading that the outline begins with, if it does.
func (o outline) heading() string {
	if len(o.blocks) == 0 || !isHeading(o.blocks[0]) {
		return ""
	}
	return o.blocks[0].Spans().Text()
}

// cut splits the outline above its block i.
func (o outline) cut(i int) (above, below outline) {
	line := o.blocks[i].Line
	return outline{o.lines, o.start, line, o.blocks[:i]}, outline{o.lines, line, o.end, o.blocks[i:]}
}

// split cuts above every heading of the level or a higher one.
func (o outline) split(level int) []outline {
	return o.splitAbove(func(_ outline, block markdown.Block) bool { return isHeading(block) && block.Level <= level })
}

// splitAbove cuts above each block that begins a part, given the part so far.
func (o outline) splitAbove(begins func(soFar outline, block markdown.Block) bool) []outline {
	var parts []outline
	for i := 0; i < len(o.blocks); i++ {
		if above, below := o.cut(i); o.blocks[i].Line > o.start && begins(above, o.blocks[i]) {
			parts, o, i = append(parts, above), below, 0
		}
	}
	return append(parts, o)
}

// taskNumber matches the start of a line such as `- [ ] 2. Add the form`, and not that of 2.1.
var taskNumber = pattern(`^[-*+] +\[.\]\\?\*? +\**\d+\.?\**\s+`)

func (o outline) isNumberedTask(block markdown.Block) bool {
	return isTask(block) && taskNumber().MatchString(o.lines[block.Line])
}

// namedPhase matches a heading such as "Task 2: Add the form".
var namedPhase = pattern(`^(?i:task|step) \d`)

// phaseLevel returns the level of the headings that group the tasks: that of
// "Phase …" or "Task 1", or else the highest that makes more than one group.
func (o outline) phaseLevel() int {
	several := 0
	for level := 2; level <= 4; level++ {
		groups := slices.DeleteFunc(o.split(level), func(part outline) bool { return !part.hasTasks() })
		if slices.ContainsFunc(groups, func(group outline) bool {
			return beginsWith(group.heading(), "phase") || namedPhase().MatchString(group.heading())
		}) {
			return level
		}
		if several == 0 && len(groups) > 1 && level <= 3 {
			several = level
		}
	}
	return max(several, 2)
}

// cutAtTasks splits the outline above the list that holds its first checkbox.
func (o outline) cutAtTasks() (above, below outline, ok bool) {
	i := slices.IndexFunc(o.blocks, isTask)
	for i > 0 && o.blocks[i-1].Nested {
		i--
	}
	if i <= 0 || o.blocks[i].Kind != markdown.Item ||
		strings.IndexAny(o.lines[o.blocks[i].Line], "-*+0123456789") != 0 {
		return above, below, false
	}
	above, below = o.cut(i)
	return above, below, true
}

// remove takes lines out of the text, which must have them in another place.
func (o outline) remove(first, last int) {
	for i := first; i <= last; i++ {
		o.lines[i] = gone
	}
}

// removeHeading removes the first heading that matches, if its flat text says all that it does.
func (o outline) removeHeading(matches func(markdown.Block) bool) {
	i := slices.IndexFunc(o.blocks, func(block markdown.Block) bool { return isHeading(block) && matches(block) })
	if i >= 0 && isPlain(o.blocks[i].Spans()) && !strings.Contains(o.blocks[i].Source(), "<!--") {
		o.remove(o.blocks[i].Line, o.blocks[i].LastLine())
	}
}

func (o outline) removeTitle(title string) {
	o.removeHeading(func(block markdown.Block) bool { return block.Level == 1 && block.Spans().Text() == title })
}

// removeMarkers leaves a blank line where a marker was all that parted two blocks.
func (o outline) removeMarkers(marker *regexp.Regexp) {
	for _, block := range o.blocks {
		if i := block.Line; block.Kind == markdown.HTMLBlock && marker.MatchString(strings.TrimSpace(o.lines[i])) {
			if o.lines[i] = ""; i == 0 || o.lines[i-1] == "" {
				o.lines[i] = gone
			}
		}
	}
}

// removeClosingRule removes the rule that parted a group of tasks from the next.
func (o outline) removeClosingRule() {
	last := o.end - 1
	for last > o.start && o.lines[last] == "" {
		last--
	}
	if last > o.start && o.lines[last] == "---" && o.lines[last-1] == "" {
		o.remove(last, last)
	}
}

// ends returns what is said of a group of tasks as a whole: the blocks above its
// first task or subheading, and those below its last task.
func (o outline) ends() (opening, closing outline) {
	first := slices.IndexFunc(o.blocks, func(block markdown.Block) bool {
		return isTask(block) || isHeading(block) && block.Line > o.blocks[0].Line
	})
	last := len(o.blocks) - 1
	for !isTask(o.blocks[last]) {
		last--
	}
	opening, _ = o.cut(first)
	_, closing = o.cut(last)
	return opening, closing
}

// takeLabelled returns the first line such as `**Goal**: text` that has the label, with
// the lines that continue it. It is moved, unless it has a link to keep.
func (o outline) takeLabelled(label string) string {
	for _, block := range o.blocks {
		if block.Kind != markdown.Paragraph || block.Nested {
			continue
		}
		for first := block.Line; first <= block.LastLine(); first++ {
			if value, ok := cutLabel(markdown.Inline(o.lines[first]), label); !ok || value.Text() == "" {
				continue
			}
			last := first
			for last < block.LastLine() && o.lines[last+1] != gone && !strings.HasPrefix(o.lines[last+1], "**") {
				last++
			}
			source := strings.Join(o.lines[first:last+1], " ")
			spans := markdown.Inline(source)
			value, ok := cutLabel(spans, label)
			if ok && isPlain(spans) && !strings.Contains(source, "<!--") && !strings.Contains(source, "][") {
				o.remove(first, last)
			}
			return value.Text()
		}
	}
	return ""
}

func (o outline) headings() []markdown.Block {
	return slices.DeleteFunc(slices.Clone(o.blocks), func(block markdown.Block) bool {
		return !isHeading(block) || o.lines[block.Line] == gone
	})
}

// text returns the outline's Markdown, with its headings moved down until none is above top.
func (o outline) text(top int) string {
	headings, shift := o.headings(), 0
	for _, heading := range headings {
		shift = max(shift, top-heading.Level)
	}
	lines := slices.Clone(o.lines[o.start:o.end])
	for _, heading := range headings {
		if at := heading.Line - o.start; shift > 0 {
			for i := at; i <= heading.LastLine()-o.start; i++ {
				lines[i] = gone
			}
			lines[at] = strings.Repeat("#", min(heading.Level+shift, 6)) + " " +
				strings.ReplaceAll(heading.Source(), "\n", " ")
		}
	}
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	var kept []string
	for i, line := range lines {
		afterGap := len(kept) == 0 || i > 0 && lines[i-1] == gone && isBlank(kept[len(kept)-1])
		if line != gone && (!isBlank(line) || !afterGap) {
			kept = append(kept, line)
		}
	}
	return strings.TrimRight(strings.Join(kept, "\n"), " \t\n")
}
