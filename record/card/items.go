package card

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/markdown"
)

// cutCheckbox reads the box at the start of an item. Any mark but x leaves it open.
func cutCheckbox(text string) (rest string, ticked, ok bool) {
	mark, rest, closed := strings.Cut(strings.TrimPrefix(text, "["), "]")
	mark = strings.TrimSpace(mark)
	if !strings.HasPrefix(text, "[") || !closed || utf8.RuneCountInString(mark) > 1 {
		return text, false, false
	}
	return strings.TrimSpace(rest), strings.EqualFold(mark, "x"), true
}

func (r *cardReader) step(block markdown.Block) {
	// The box is read from the source, where a link such as [x](y) is told from it.
	rest, ticked, ok := cutCheckbox(block.Source())
	if !ok || rest == "" {
		return
	}
	spans := block.Spans()
	text, _, boxed := cutCheckbox(spans.Text())
	if !boxed && len(spans) > 0 && spans[0].Link != "" { // a definition of [x] made a link of the box
		if rest[0] == '(' || rest[0] == '[' {
			return
		}
		text = spans[1:].Text()
	}
	if text != "" {
		r.session.Steps = append(r.session.Steps, Step{Text: text, Done: ticked, Line: block.Line})
	}
}

// check reads an item of the Checks list or, when it has code, a line of prose there.
func (r *cardReader) check(spans markdown.Spans, line int, isItem bool) {
	first := slices.IndexFunc(spans, func(span markdown.Span) bool { return span.Kind == markdown.Code })
	text, _, _ := cutCheckbox(spans.Text())
	check := Check{Kind: ManualCheck, Text: text, Line: line}
	if first >= 0 {
		lead, _, _ := cutCheckbox(spans[:first].Text())
		switch {
		case strings.ContainsFunc(lead, unicode.IsLetter):
		case lead == "" && spans[first+1:].Text() == "" && strings.TrimSpace(spans[first].Text) != "":
			check.Kind, check.Text = CommandCheck, strings.Clone(strings.TrimSpace(spans[first].Text))
		default:
			check.Kind, check.Meant = AmbiguousCheck, meantByItem(spans)
		}
	} else if strings.HasPrefix(text, "`") { // a command whose span was never closed
		check.Kind, check.Meant = AmbiguousCheck, strings.Trim(text, "`")
	}
	// Prose that names a command is a check too, unless it only leads into the list.
	if text != "" && (isItem || check.Kind != ManualCheck || first >= 0 && !strings.HasSuffix(text, ":")) {
		r.session.Checks = append(r.session.Checks, check)
	}
}

// BeginsWithWords reports whether text, written as a check, is a manual one.
func BeginsWithWords(text string) bool {
	reader := cardReader{session: &Session{}}
	reader.check(markdown.Inline(markdown.Escape(text)), 0, true)
	return len(reader.session.Checks) == 1 && reader.session.Checks[0].Kind == ManualCheck
}

// paths reads an item of a Read or Changes list: links or code spans, up to the
// first words about them; otherwise the item as it was typed.
func (r *cardReader) paths(block markdown.Block) []PathItem {
	var items []PathItem
	add := func(name string) {
		if name = strings.Clone(strings.TrimSpace(name)); name == "" {
			return
		} else if !glob.IsURL(name) {
			name = glob.Clean(name)
		}
		if item := (PathItem{name, block.Line}); len(items) == 0 || items[len(items)-1] != item {
			items = append(items, item)
		}
	}
	spans := block.Spans()
	_, listed, _ := splitAtPaths(spans)
	for _, span := range listed {
		if span.Link != "" {
			add(r.linkPath(span.Link))
		} else if span.Kind == markdown.Code {
			add(span.Text)
		}
	}
	if len(items) == 0 && spans.Text() != "" {
		add(unformat(barePath(block.Source())))
	}
	return items
}

// splitAtPaths splits an item around its first run of links and code spans. With none, all of it is the lead.
func splitAtPaths(spans markdown.Spans) (lead, listed, remark markdown.Spans) {
	isPath := func(span markdown.Span) bool {
		return span.Link != "" || span.Kind == markdown.Code && strings.TrimSpace(span.Text) != ""
	}
	first := slices.IndexFunc(spans, isPath)
	if first < 0 {
		return spans, nil, nil
	}
	end := first
	for i := first; i < len(spans); i++ {
		if words := strings.Trim(spans[i].Text, " ,;&"); isPath(spans[i]) {
			end = i + 1
		} else if words != "" && words != "and" {
			break
		}
	}
	return spans[:first], spans[first:end], spans[end:]
}

// barePath drops the remark from an item such as `server/router.go - the entry point`.
func barePath(source string) string {
	name, _, _ := strings.Cut(source, "\n")
	for _, remark := range []string{" - ", " – ", " — ", ": ", " (", " <!--"} {
		name, _, _ = strings.Cut(name, remark)
	}
	return name
}

func (r *cardReader) linkPath(target string) string {
	parsed, err := url.Parse(target)
	switch {
	case err != nil || glob.IsURL(target):
		return target
	case parsed.Path == "":
		return r.card.Path
	case strings.HasPrefix(parsed.Path, "/"):
		return parsed.Path[1:]
	}
	return path.Join(path.Dir(r.card.Path), parsed.Path)
}
