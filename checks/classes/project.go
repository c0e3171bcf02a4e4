package classes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/shell"
)

// projectClasses puts the commands of config.yaml under the class contract.
func projectClasses(config record.Config) []checks.Class {
	var classes []checks.Class
	for _, own := range config.Classes {
		planted := slices.Sorted(maps.Keys(own.Plant))
		classes = append(classes, checks.Class{
			Name:    own.Name,
			Summary: own.Summary,
			Doc: fmt.Sprintf("This is one of the project's own classes, from %s. It runs %s.\n\nIts self-test "+
				"plants %s in a copy of the project.",
				layout.ConfigFile, asCode(own.Run), phrase.List(planted, len(planted))),
			Run:      func(ctx context.Context, p *checks.Pass) error { return runProjectClass(ctx, p, &own) },
			SelfTest: checks.SelfTest{Defects: []checks.Defect{{Plant: own.Plant, Subject: layout.ConfigFile}}},
			Commands: true,
			Own:      &own,
		})
	}
	return classes
}

// asCode returns a command line as a code span on one line.
func asCode(line string) string { return markdown.CodeSpan(markdown.OneLine(line)) }

// An outcome is the verdict of a project's command.
type outcome struct {
	exit   int // 0, or one of the codes that mean findings
	output string
}

// runCommand runs a class's command, as cmd says where and how.
func runCommand(ctx context.Context, own *record.ProjectClass, cmd shell.Command) (outcome, error) {
	output := &shell.Tail{Limit: 1 << 20}
	cmd.Line, cmd.Timeout, cmd.Stdout, cmd.Stderr = own.Run, own.Timeout, output, output
	cmd.Env = []string{"NO_COLOR=1"}
	cmd.Guards = append(cmd.Guards, shell.Guard{Root: cmd.Dir})
	exit, err := cmd.Run(ctx)

	const cannotExecute, notFound = 126, 127
	switch {
	case err != nil:
		err = fmt.Errorf("%s %w", asCode(own.Run), err)
	case exit == 0 || slices.Contains(own.Codes, exit):
		return outcome{exit, output.String()}, nil
	case exit == cannotExecute || exit == notFound:
		err = fmt.Errorf("%s exited %d: a program that it needs is missing or cannot be run", asCode(own.Run), exit)
	default:
		err = fmt.Errorf("%s exited %d; if that means findings, add it to the class's `codes`", asCode(own.Run), exit)
	}
	return outcome{}, &checks.CommandError{Err: err, Output: outputTail(output.String())}
}

// outputTail returns as much of the end of a command's output as a receipt shows.
func outputTail(output string) string {
	tail := shell.Tail{Limit: 2 << 10}
	fmt.Fprint(&tail, output)
	return tail.String()
}

func runProjectClass(ctx context.Context, p *checks.Pass, own *record.ProjectClass) error {
	p.Progressf("running %s: %s", own.Name, markdown.OneLine(own.Run))
	result, err := runCommand(ctx, own, shell.Command{Dir: p.Tree.Root.Dir})
	if err != nil {
		return err
	}
	exited := fmt.Sprintf("%s exited %d", asCode(own.Run), result.exit)
	p.Notef("%s", exited)
	if result.exit == 0 {
		return nil
	}

	report, fix := func(found problem.Problem) { p.Report(found) }, "make "+asCode(own.Run)+" pass"
	if own.Ratchet {
		report = p.Ratchet
	}
	for line := range strings.Lines(result.output) {
		if problem, ok := parseFinding(p.Tree.Root, line); ok {
			problem.Message, problem.Fix = cmp.Or(problem.Message, exited), fix
			report(problem)
		}
	}
	if len(p.Findings()) == 0 {
		report(problem.Problem{
			Path: layout.ConfigFile, Line: own.Line, Message: exited, Fix: fix, Detail: outputTail(result.output),
		})
	} else if strings.HasPrefix(result.output, "…\n") {
		p.Notef("its output was too long to keep, so these are only the last of its findings")
	}
	return nil
}

// placeSyntax matches `file:line: text`, with or without a column, and the
// `file(line,column): text` of TypeScript and MSBuild.
var placeSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+?)(?::(\d{1,9})(?::\d+:|:|\s|$)|\((\d{1,9})(?:,\d+)?\):)\s*(.*)$`)
})

// parseFinding reads a line of output that points into one of the project's files.
// The file must exist, which tells a place from a time of day or a port.
func parseFinding(root *store.Root, line string) (problem.Problem, bool) {
	const longest = 500 // a match in minified code is one very long line
	if len(line) > longest {
		line = strings.ToValidUTF8(line[:longest], "") + "…"
	}
	match := placeSyntax().FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return problem.Problem{}, false
	}
	name := match[1]
	if unquoted, err := strconv.Unquote(name); err == nil { // as git spells a name that is not ASCII
		name = unquoted
	}
	if relative, err := filepath.Rel(root.Dir, name); err == nil {
		name = relative
	}
	name = filepath.ToSlash(filepath.Clean(name))
	if info, err := root.Stat(name); err != nil || info.IsDir() {
		return problem.Problem{}, false
	}
	number, _ := strconv.Atoi(match[2] + match[3]) // nine digits at most
	return problem.Problem{Path: name, Line: number, Message: match[4]}, true
}
