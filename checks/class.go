package checks

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A class is one kind of defect, and the means of finding it. Each is declared
// by a function, so that nothing is built until verification needs it.
type class struct {
	name    string
	summary string // one line, without a full stop
	doc     string // what it catches, why, and what it leaves alone
	scope   scope

	// run reports defects through the pass. It returns an error only when it
	// could not judge.
	run      func(context.Context, *pass) error
	selfTest selfTest

	// commands says that run may start the project's commands. Such classes
	// take turns, since commands share a working tree, and set their own timeouts.
	commands bool
	own      *record.ProjectClass // the declaration, for one of the project's classes
}

// A scope says which shapes a class applies to.
type scope string

const (
	bothShapes  scope = "both"
	harnessOnly scope = "harness"
)

func (s scope) covers(shape record.Shape) bool { return s == bothShapes || shape == record.Harness }

// source returns the file that declares a class, and the line if it is known.
func (c class) source() (path string, line int) {
	if c.own != nil {
		return layout.ConfigFile, c.own.Line
	}
	return sourceDir + "/" + strings.ReplaceAll(c.name, "-", "_") + ".go", 0
}

// A setting is what all the classes of one run share. They only read it.
type setting struct {
	Options
	tree   *record.Tree
	roster []class
	// ask returns the matrix's verdict on a built-in class.
	ask func(context.Context, class) (hermetic.Verdict, error)
}

func (s *setting) progressf(format string, args ...any) {
	if s.Progress != nil {
		_, _ = io.WriteString(s.Progress, fmt.Sprintf(format, args...)+"\n") // progress is no part of the result
	}
}

// A pass is one class's run: what it may look at, and what it has to say.
type pass struct {
	*setting
	findings []Finding
	notes    []string
	absent   map[string]bool // application files already noted
}

// report adds errors.
func (p *pass) report(problems ...problem.Problem) {
	for _, problem := range problems {
		p.add(Error, problem)
	}
}

// reportOrReturn reports an error that is the tree's fault, and returns any other.
func (p *pass) reportOrReturn(err error) error {
	problems := problem.From(err)
	if problems == nil {
		return err
	}
	p.report(problems...)
	return nil
}

// ratchet adds a warning that strict mode makes an error.
func (p *pass) ratchet(problem problem.Problem) { p.add(Warning, problem) }

func (p *pass) add(severity Severity, problem problem.Problem) {
	if p.Strict {
		severity = Error
	}
	p.findings = append(p.findings, Finding{severity, problem.Path, problem.Line, problem.Message, problem.Fix, problem.Detail})
}

// notef adds a fact that is no defect.
func (p *pass) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// judged says how much the class looked at, ahead of its other notes.
func (p *pass) judged(n int, noun string) {
	p.notes = slices.Insert(p.notes, 0, phrase.Count(n, noun)+" checked")
}

// noteAbsent notes, once, an application file that the record names in vain.
// That is no finding: it may be on another branch, or still to be written.
func (p *pass) noteAbsent(name, namedIn string, line int) {
	if p.absent == nil {
		p.absent = make(map[string]bool)
	}
	if !p.absent[name] {
		p.absent[name] = true
		p.notef("%s:%d names %s, an application file that is not here", namedIn, line, name)
	}
}

// sound reports whether a file that the class depends on is well-formed. If
// not, the class fails too, because what it did not judge must not pass.
func (p *pass) sound(source problem.Source) bool {
	if len(source.Problems) > 0 {
		p.unjudged(source.Problems[0])
	}
	return len(source.Problems) == 0
}

// legible is sound for a class that needs only a file's text.
func (p *pass) legible(file *record.File) bool {
	switch {
	case file.Undecodable != nil:
		p.unjudged(*file.Undecodable)
	case file.Irregular != nil && layout.IsMarkdown(file.Path):
		p.unjudged(*file.Irregular)
	default:
		return file.IsText
	}
	return false
}

// pages yields the Markdown files, and fails on those that are not legible.
func (p *pass) pages(yield func(*record.File) bool) {
	assets := 0
	for _, file := range p.tree.Files {
		switch {
		case !layout.IsMarkdown(file.Path):
		case p.legible(file):
			if !yield(file) {
				return
			}
		case file.Row != nil && file.Row.Kind == record.AssetKind && !layout.IsMap(file.Path):
			assets++
		}
	}
	if assets > 0 {
		p.notef("%s of the kind %s not read", phrase.Count(assets, "Markdown file"), record.AssetKind)
	}
}

// needsEveryText fails the class where text may have gone unread: in a harness
// root, only the registry says which files besides Markdown are text.
func (p *pass) needsEveryText() {
	if p.tree.Config.Shape == record.Harness {
		p.sound(p.tree.Registry.Source)
	}
}

func (p *pass) unjudged(cause problem.Problem) {
	cause.Message = "not judged, because " + cause.Message
	p.report(cause)
}

// guess returns `; did you mean "x"?` for a mistyped name, or nothing. It gives
// up after the first findings, since each guess looks at every candidate.
func (p *pass) guess(typed string, candidates []string) string {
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
