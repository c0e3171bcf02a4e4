package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// schema is the version of the JSON that the verbs print.
const schema = 1

// output holds a verb's result until the verb is over, so that one write
// delivers it and one error says whether it arrived.
type output struct {
	bytes.Buffer
	to io.Writer
}

// Fd lets term.For see the terminal behind the buffer.
func (o *output) Fd() uintptr {
	if file, ok := o.to.(interface{ Fd() uintptr }); ok {
		return file.Fd()
	}
	return ^uintptr(0)
}

func (o *output) flush() error {
	_, err := o.WriteTo(o.to)
	return err
}

// A page is where a verb writes its result as text.
type page struct {
	io.Writer
	term.Style
	spell func(string) string
}

// say writes a line of Coldstart's own words, which may hold users' text and
// commands to respell.
func (p page) say(parts ...string) { fmt.Fprintln(p, term.Clean(p.spell(strings.Join(parts, "")))) }

// field writes a label and a user's text, which is never respelled.
func (p page) field(label, text string) { fmt.Fprintln(p, p.Cyan(label), term.Clean(text)) }

func (a *app) page(w io.Writer) page { return page{Writer: w, Style: term.For(w), spell: a.spell} }

// show prints a verb's result, which must be a struct: as JSON, or through text.
func show[T any](a *app, result T, text func(page, T)) error {
	if a.format == "json" {
		return writeJSON(a, result, verdict{Schema: schema})
	}
	text(a.page(a.out), result)
	return nil
}

// A verdict opens every JSON result.
type verdict struct {
	Schema   int          `json:"schema"`
	Exit     int          `json:"exit"`
	Error    string       `json:"error,omitempty"`
	Problems problem.List `json:"problems,omitempty"`
}

// writeJSON prints one object with the fields of the verdict and of the result.
func writeJSON[T any](a *app, result T, outcome verdict) error {
	var parts bytes.Buffer
	encoder := json.NewEncoder(&parts)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(outcome); err != nil {
		return err
	}
	if err := encoder.Encode(result); err != nil {
		return err
	}
	object := strings.Replace(strings.Replace(parts.String(), "}\n{}", "}", 1), "}\n{", ",", 1)
	a.out.Reset()
	return json.Indent(&a.out.Buffer, []byte(escapeControls(object)), "", "  ")
}

// escapeControls escapes what JSON allows raw but a terminal would obey.
func escapeControls(object string) string {
	var escaped strings.Builder
	for _, r := range object {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// fail reports an error, and returns the exit code that it means.
func (a *app) fail(err error) int { return failAfter(a, struct{}{}, err) }

// failAfter is fail for a verb that has a result all the same, which joins the JSON.
func failAfter[T any](a *app, result T, err error) int {
	outcome := verdict{Schema: schema, Exit: exitFault, Problems: slices.Clone(problem.From(err))}
	for i, problem := range outcome.Problems {
		outcome.Problems[i].Fix, outcome.Problems[i].Kind = a.spell(problem.Fix), cmp.Or(problem.Kind, "record")
	}
	if outcome.Problems == nil {
		outcome.Exit, outcome.Error = exitBroken, a.spell(err.Error())
	}
	if a.asksForJSON() {
		_ = writeJSON(a, result, outcome) // plain data always encodes
	} else {
		_ = a.out.flush() // the result comes first; the exit code is a failure already
	}
	for line := range strings.Lines(outcome.Error) {
		fmt.Fprintln(a.Stderr, "coldstart:", term.Clean(strings.TrimSuffix(line, "\n")))
	}
	printProblems(a.page(a.Stderr), outcome.Problems)
	return outcome.Exit
}

// asksForJSON also looks at the arguments, since a bad flag stops their parsing.
func (a *app) asksForJSON() bool {
	i := slices.Index(a.Args, "--format")
	return a.format == "json" || slices.Contains(a.Args, "--format=json") ||
		i >= 0 && i+1 < len(a.Args) && a.Args[i+1] == "json"
}

// printProblems prints each problem; of many with one remedy, only the first few.
func printProblems(p page, problems problem.List) {
	const most = 10
	run := 0
	for i, shown := range problems {
		if run++; i > 0 && shown.Fix != problems[i-1].Fix {
			run = 1
		}
		switch last := i+1 == len(problems) || problems[i+1].Fix != shown.Fix; {
		case last && run > most+1:
			shown = problem.Problem{Message: "and " + phrase.Number(run-most) + " more like these", Fix: shown.Fix}
		case last:
		case run > most:
			continue
		default:
			shown.Fix = "" // said once, after the last problem that it mends
		}
		p.PrintProblem(p, "", shown)
	}
}
