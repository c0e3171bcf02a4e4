package receipt

import (
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
)

// Text is read by people and agents, so one class cannot flood it.
const (
	maxFindings = 20
	maxWidth    = 600 // of a message or note
	maxNotes    = 6
	statusWidth = len(checks.Skipped)
)

var indent = strings.Repeat(" ", statusWidth+4)

func writeText(w io.Writer, style term.Style, r page) {
	runner, roster := r.heading()
	fmt.Fprintf(w, "%s\n%s\n\n", style.Dim(term.Clean(runner)), term.Clean(roster))

	var shown []checks.Result
	nameWidth := 0
	for _, class := range r.Classes {
		// The heading accounts for the unselected, and the error for those it stopped.
		if class.Status != checks.Unselected && (class.Status != checks.Skipped || r.Error == "") {
			shown = append(shown, class)
			nameWidth = max(nameWidth, term.Width(class.Name))
		}
	}
	for _, class := range shown {
		writeClass(w, style, class, nameWidth)
	}
	if len(shown) > 0 {
		fmt.Fprintln(w)
	}
	if r.Error != "" {
		fmt.Fprintf(w, "%s %s\n\n", style.Red("error:"), strings.Join(term.Lines(r.Error), "\n       "))
	}

	paint := style.Green
	if r.Exit != 0 {
		paint = style.Red
	}
	fmt.Fprintln(w, paint(term.Clean(lastLine(r))))
}

func writeClass(w io.Writer, style term.Style, class checks.Result, nameWidth int) {
	paint := style.Dim
	switch class.Status {
	case checks.OK:
		paint = style.Green
	case checks.Failed, checks.Broken:
		paint = style.Red
	case checks.Skipped, checks.Unselected:
	}
	margin := paint(term.Pad(string(class.Status), statusWidth)) + "  " + term.Pad(term.Clean(class.Name), nameWidth)
	remarks := remarks(style, class)
	if len(remarks) == 0 {
		fmt.Fprintln(w, strings.TrimRight(margin, " "))
	}
	for _, remark := range remarks {
		fmt.Fprintf(w, "%s  %s\n", margin, remark)
		margin = term.Pad("", statusWidth+2+nameWidth)
	}
	style.PrintBlock(w, indent, class.Detail)

	findings := class.Findings[:min(len(class.Findings), maxFindings)]
	for i, f := range findings {
		f.Message = term.Truncate(f.Message, maxWidth)
		if i+1 < len(findings) && findings[i+1].Fix == f.Fix {
			f.Fix = "" // said once, after the last finding that it mends
		}
		if f.Severity == checks.Warning {
			style.PrintWarning(w, indent, f.Problem)
		} else {
			style.PrintProblem(w, indent, f.Problem)
		}
	}
	if rest := len(class.Findings) - len(findings); rest > 0 {
		fmt.Fprintf(w, "%s… and %s; the json format lists them all\n", indent, phrase.Count(rest, "more finding"))
	}
}

// remarks returns the lines that stand beside a class's name.
func remarks(style term.Style, class checks.Result) []string {
	lines := term.Lines(class.Reason)
	notes := class.Notes[:min(len(class.Notes), maxNotes)]
	for _, note := range notes {
		lines = append(lines, style.Dim(term.Clean(term.Truncate(note, maxWidth))))
	}
	if rest := len(class.Notes) - len(notes); rest > 0 {
		lines = append(lines, style.Dim("… and "+phrase.Count(rest, "more note")))
	}
	return lines
}
