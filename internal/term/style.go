package term

import (
	"io"
	"os"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// A Style colours text for one writer. The zero value leaves text plain.
// It does not clean: pass users' text through [Clean] first.
type Style struct{ colour bool }

// For returns the style for w: coloured if w is a terminal, unless NO_COLOR is
// set or TERM is dumb. A writer that wraps a file can offer its Fd method.
func For(w io.Writer) Style {
	return Style{os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(w)}
}

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// Size returns the size of the terminal w. It is not ok unless there is one whose cursor can be moved.
func Size(w io.Writer) (columns, rows int, ok bool) {
	file, isFile := w.(interface{ Fd() uintptr })
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0, 0, false
	}
	columns, rows, err := term.GetSize(int(file.Fd()))
	return columns, rows, err == nil && columns > 0
}

// Bold is for headings and subjects.
func (s Style) Bold(text string) string { return s.paint(color.Bold, text) }

// Dim is for what a reader may skip.
func (s Style) Dim(text string) string { return s.paint(color.Faint, text) }

// Red is for failure.
func (s Style) Red(text string) string { return s.paint(color.FgRed, text) }

// Green is for success.
func (s Style) Green(text string) string { return s.paint(color.FgGreen, text) }

// Yellow is for warnings.
func (s Style) Yellow(text string) string { return s.paint(color.FgYellow, text) }

// Cyan is for labels and commands.
func (s Style) Cyan(text string) string { return s.paint(color.FgCyan, text) }

func (s Style) paint(attribute color.Attribute, text string) string {
	if !s.colour || text == "" {
		return text
	}
	c := color.New(attribute)
	c.EnableColor() // the library's own guess is about stdout alone
	return c.Sprint(text)
}
