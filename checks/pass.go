package checks

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A Pass is one class's run: what it may look at, and what it has to say.
type Pass struct {
	Options
	Tree   *record.Tree // shared with the other classes, so only to be read
	Roster []Class

	ask      func(context.Context, Class) (hermetic.Verdict, error)
	ignored  func() ([]string, error) // shared by the classes of a run
	onlyHere map[string]bool          // likewise
	findings []Finding
	counts   map[Severity]int // of findings, listed or not
	notes    []string
	absent   map[string]bool // application files already noted
}

// mostListed bounds a class's errors, its warnings and its absent files. One file could hold half a million.
const mostListed = 50_000

// Report adds errors.
func (p *Pass) Report(problems ...problem.Problem) {
	for _, problem := range problems {
		p.add(Error, problem)
	}
}

// ReportOrReturn reports an error that is the tree's fault, and returns any other.
func (p *Pass) ReportOrReturn(err error) error {
	problems := problem.From(err)
	if problems == nil {
		return err
	}
	p.Report(problems...)
	return nil
}

// Ratchet adds a warning that strict mode makes an error.
func (p *Pass) Ratchet(problem problem.Problem) { p.add(Warning, problem) }

func (p *Pass) add(severity Severity, problem problem.Problem) {
	if p.Strict {
		severity = Error
	}
	if p.counts == nil {
		p.counts = make(map[Severity]int)
	}
	if p.counts[severity]++; p.counts[severity] > mostListed {
		if p.counts[severity] == mostListed+1 {
			p.Notef("only the first %s are listed", phrase.Count(mostListed, string(severity)))
		}
		return
	}
	p.findings = append(p.findings, Finding{severity, problem})
}

// Notef adds a fact that is no defect.
func (p *Pass) Notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// NoteChecked says how much the class looked at, ahead of its other notes.
func (p *Pass) NoteChecked(n int, noun string) {
	p.notes = slices.Insert(p.notes, 0, phrase.Count(n, noun)+" checked")
}

// NoteAbsent notes, once, an application file that the record names and that is absent.
// That is no finding: it may be on another branch, or still to be written.
func (p *Pass) NoteAbsent(name, namedIn string, line int) {
	if p.absent == nil {
		p.absent = make(map[string]bool)
	}
	if !p.absent[name] && len(p.absent) < mostListed {
		p.absent[name] = true
		p.Notef("%s:%d names %s, an application file that is not here", namedIn, line, name)
	}
}

// RequireValid reports whether a file that the class depends on is well-formed. If
// not, the class fails too, because what it did not judge must not pass.
func (p *Pass) RequireValid(source problem.Source) bool {
	if len(source.Problems) > 0 {
		p.CannotJudge(source.Problems[0])
	}
	return len(source.Problems) == 0
}

// CannotJudge fails the class for a problem that kept it from judging.
func (p *Pass) CannotJudge(cause problem.Problem) {
	cause.Message = "not judged, because " + cause.Message
	p.Report(cause)
}

// Suggest returns `; did you mean "x"?` for a mistyped name, or nothing. It gives
// up after the first findings, since each guess looks at every candidate.
func (p *Pass) Suggest(typed string, candidates []string) string {
	const guesses = 20
	if len(p.findings) >= guesses {
		return ""
	}
	return didYouMean(typed, candidates)
}

func didYouMean(typed string, candidates []string) string {
	if meant := phrase.Closest(typed, candidates); meant != "" {
		return "; did you mean " + phrase.Quote(meant) + "?"
	}
	return ""
}

// Findings returns what the class has reported so far.
func (p *Pass) Findings() []Finding { return p.findings }

// TrySelfTest runs the self-test of a built-in class, intact and then neutered.
func (p *Pass) TrySelfTest(ctx context.Context, c Class) (hermetic.Verdict, error) {
	return p.ask(ctx, c)
}

// Progressf tells whoever waits that a slow step begins.
func (p *Pass) Progressf(format string, args ...any) {
	if p.Progress != nil {
		_, _ = io.WriteString(p.Progress, fmt.Sprintf(format, args...)+"\n") // progress is no part of the result
	}
}
