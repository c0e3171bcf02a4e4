package receipt

import (
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
)

// writeGitHub writes workflow commands and nothing else, so no text from the
// tree can begin a line and pass for a command of its own.
func writeGitHub(w io.Writer, r page) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(level checks.Severity, title, place, text string) {
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", level, place, property.Replace(term.Clean(title)), data.Replace(text))
	}

	// GitHub shows only a step's first few errors, so what broke goes first.
	if r.Error != "" {
		annotate(checks.Error, "coldstart", "", strings.Join(term.Lines(r.Error), "\n"))
	}
	for _, class := range r.Classes {
		if class.Status == checks.Broken {
			annotate(checks.Error, class.Name+" is broken", "", reasonText(class))
		}
	}
	for _, class := range r.Classes {
		for _, f := range class.Findings {
			place := "file=" + property.Replace(term.Clean(repoPath(r, f))) + ","
			if f.Line > 0 {
				place += fmt.Sprintf("line=%d,", f.Line)
			}
			annotate(f.Severity, class.Name, place, problemText(f.Problem))
		}
	}

	runner, roster := r.heading()
	summary := []string{term.Clean(runner), term.Clean(roster)}
	if skipped := r.Named(checks.Skipped); len(skipped) > 0 {
		summary = append(summary, "skipped: "+term.Clean(phrase.List(skipped, len(skipped))))
	}
	annotate("notice", "coldstart", "", strings.Join(append(summary, term.Clean(lastLine(r))), "\n"))
}
