package term

import (
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/record/problem"
)

// A Finding is something wrong at a place, as it is shown to a person. Only
// Message is required.
type Finding struct {
	Path    string
	Line    int
	Warning bool
	Message string
	Detail  string // a block: a unified diff, or a command's output
	Fix     string
}

// PrintFinding writes f, cleaned, with each line indented:
//
//	path:line: message
//	  detail
//	  fix: what to do
func (s Style) PrintFinding(w io.Writer, indent string, f Finding) {
	head := Clean(f.Message)
	if f.Warning {
		head = s.Yellow("warning:") + " " + head
	}
	if f.Path != "" {
		head = s.Bold(Clean(Place(f.Path, f.Line))) + ": " + head
	}
	fmt.Fprintf(w, "%s%s\n", indent, head)
	s.PrintBlock(w, indent+"  ", f.Detail)
	if f.Fix != "" {
		fmt.Fprintf(w, "%s  %s %s\n", indent, s.Cyan("fix:"), Clean(f.Fix))
	}
}

// Place returns "path:line", which editors can open, or the path alone for line 0.
func Place(path string, line int) string {
	return problem.Problem{Path: path, Line: max(line, 0)}.Place()
}

// PrintBlock writes a block, cleaned and indented, in colour if it is a unified diff.
func (s Style) PrintBlock(w io.Writer, indent, block string) {
	isDiff := strings.HasPrefix(block, "--- ")
	for _, line := range Lines(block) {
		switch {
		case isDiff && strings.HasPrefix(line, "+"):
			line = s.Green(line)
		case isDiff && strings.HasPrefix(line, "-"):
			line = s.Red(line)
		case isDiff && strings.HasPrefix(line, "@@"):
			line = s.Cyan(line)
		}
		fmt.Fprintln(w, strings.TrimRight(indent+line, " "))
	}
}
