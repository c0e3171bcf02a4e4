package term

import (
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/record/problem"
)

// PrintProblem writes p, cleaned, with each line indented. Only its message is required.
//
//	path:line: message
//	  detail
//	  fix: what to do
func (s Style) PrintProblem(w io.Writer, indent string, p problem.Problem) { s.print(w, indent, "", p) }

// PrintWarning is PrintProblem for a problem that does not fail the run.
func (s Style) PrintWarning(w io.Writer, indent string, p problem.Problem) {
	s.print(w, indent, s.Yellow("warning:")+" ", p)
}

func (s Style) print(w io.Writer, indent, label string, p problem.Problem) {
	head := label + Clean(p.Message)
	if p.Path != "" {
		head = s.Bold(Clean(p.Place())) + ": " + head
	}
	fmt.Fprintf(w, "%s%s\n", indent, head)
	s.PrintBlock(w, indent+"  ", p.Detail)
	if p.Fix != "" {
		fmt.Fprintf(w, "%s  %s %s\n", indent, s.Cyan("fix:"), Clean(p.Fix))
	}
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
