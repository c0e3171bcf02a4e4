package receipt

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/audit"
)

// GitHub takes a comment of up to 65,536 characters. These bound the parts of one, in bytes.
const (
	roomForErrors   = 22_000
	roomForWarnings = 16_000
	roomForSessions = 16_000
	roomForNotes    = 4000
	longestText     = 600
	longestOutput   = 2000
)

// writeMarkdown writes a page for a pull request or a job summary: what needs a reader comes first.
func writeMarkdown(w io.Writer, r page) {
	outcome := [...]string{"passed", "failed", "could not judge"}[r.Exit]
	fmt.Fprintf(w, "## Coldstart %s: %s\n\n%s\n", r.activity, outcome, literal(r.claim))
	if r.Error != "" {
		fmt.Fprintf(w, "\n%s", fenced(r.Error, ""))
	}
	writePart(w, "### Errors\n\n", findingItems(r, checks.Error), roomForErrors)
	writePart(w, "### To review\n\n", findingItems(r, checks.Warning), roomForWarnings)
	if r.audit != nil {
		const head = "### Sessions\n\n| Session | Goal | Verdict | Checks |\n| --- | --- | --- | --- |\n"
		writePart(w, head, sessionRows(r.audit.Sessions), roomForSessions)
	}
	writePart(w, "### Notes\n\n", noteItems(r), roomForNotes)
	runner, roster := r.heading()
	fmt.Fprintf(w, "\n%s\n", literal(fmt.Sprintf("%s; %s; exit %d", runner, roster, r.Exit)))
}

// writePart writes as many items as there is room for, and counts the rest.
func writePart(w io.Writer, head string, items []string, room int) {
	if len(items) == 0 {
		return
	}
	fmt.Fprint(w, "\n", head)
	for i, item := range items {
		if room -= len(item); room < 0 {
			fmt.Fprintf(w, "\nAnd %s more; the json format lists them all.\n", phrase.Number(len(items)-i))
			return
		}
		fmt.Fprint(w, item)
	}
}

func findingItems(r page, severity checks.Severity) []string {
	var items []string
	for _, class := range r.Classes {
		for _, f := range class.Findings {
			if f.Severity != severity {
				continue
			}
			item := "- " + code(problem.Place(repoPath(r, f), f.Line)) + ": " + literal(f.Message) + "\n"
			if f.Detail != "" {
				item += "\n" + fenced(f.Detail, "  ") + "\n"
			}
			if severity == checks.Error {
				item += "  - Fix: " + literal(f.Fix) + "\n"
			}
			items = append(items, item)
		}
	}
	return items
}

func noteItems(r page) []string {
	var items []string
	for _, class := range r.Classes {
		for _, note := range class.Notes {
			items = append(items, "- "+literal(note)+"\n")
		}
	}
	return items
}

// sessionRows puts the sessions that need a reader first, since the table may be cut short.
func sessionRows(sessions []*audit.Session) []string {
	order := []audit.Verdict{
		audit.Fails, audit.Unjudged, audit.Dropped, audit.Retired, audit.Manual, audit.Holds, audit.Imported,
	}
	sessions = slices.SortedStableFunc(slices.Values(sessions), func(a, b *audit.Session) int {
		return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict)
	})
	rows := make([]string, len(sessions))
	for i, s := range sessions {
		name := fmt.Sprint(s.Section, " ", s.Number)
		cells := []string{literal(name), literal(s.Goal), verdictCell(s), checksCell(s.Checks)}
		for j, cell := range cells {
			cells[j] = strings.ReplaceAll(cell, "|", `\|`)
		}
		rows[i] = "| " + strings.Join(cells, " | ") + " |\n"
	}
	return rows
}

func verdictCell(s *audit.Session) string {
	words := []string{string(s.Verdict)}
	if s.Verdict == audit.Fails || s.Verdict == audit.Unjudged {
		words[0] = "**" + words[0] + "**"
	}
	if s.Proof == record.Proved {
		words = append(words, string(s.Proof))
	}
	caveats := record.Evidence{Proof: s.Proof, Exceptions: s.Exceptions}.Caveats()
	return strings.Join(lists.Trimmed(append(words, caveats)), ", ")
}

func checksCell(results []audit.Check) string {
	const most = 5
	var parts []string
	for _, check := range results {
		remarks := []string{check.Failure, check.Tests()}
		if check.FailsWithout {
			remarks = append(remarks, "fails without the work")
		}
		outcome := cmp.Or(strings.Join(lists.Trimmed(remarks), ", "), "passed")
		parts = append(parts, code(check.Run)+" ("+literal(outcome)+")")
	}
	return phrase.List(parts, most)
}

// literal returns users' text as Markdown that only reads as that text. A word that GitHub would
// turn into a link, a mention or a reference to an issue is set as code.
func literal(text string) string {
	text = phrase.Clip(text, longestText)
	if strings.Count(text, "`")%2 == 1 {
		return markdown.CodeSpan(text)
	}
	var words []string
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 {
			words = append(words, part)
		} else {
			words = append(words, autolinked().ReplaceAllString(part, "`$0`"))
		}
	}
	return markdown.EscapeLabel(strings.Join(words, "`"))
}

var autolinked = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S*(@\w|[#!]\d|://)\S*`) })

func code(text string) string { return markdown.CodeSpan(phrase.Clip(text, longestText)) }

// fenced returns the end of some output as a code block that nothing in it can close.
func fenced(text, indent string) string {
	lines := term.Lines(strings.ToValidUTF8(text[max(0, len(text)-longestOutput):], ""))
	fence := markdown.FenceFor(strings.Join(lines, "\n"))
	return indent + strings.Join(slices.Concat([]string{fence + "text"}, lines, []string{fence}), "\n"+indent) + "\n"
}
