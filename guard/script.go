package guard

import (
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on what is parsed. Go cannot recover from a stack overflow.
const (
	maxScript  = 1 << 20 // with all the scripts that it runs
	maxFrames  = 5000
	maxNesting = 16 // of commands that run commands, such as sudo and sh -c
)

var (
	errTooLong = errors.New("it is over the limit of 1 MiB")
	errTooDeep = errors.New("it nests too deeply")
)

// A trace is what an action would do, as far as its text shows.
type trace struct {
	commands []string // each simple command, in the form that rules match
	reads    []target
	writes   []target
	parsed   int   // bytes of script
	err      error // why the rest could not be followed
}

// A target is an absolute path, or a pattern that the shell would expand.
type target struct {
	path string
	glob bool
}

// A shell follows a script without running it. Both branches of a condition
// count, and whatever depends on a command's output is unknown and passed over.
type shell struct {
	trace         *trace
	dir           string          // empty when unknown
	vars          map[string]word // those with known values
	input, output string          // the known text of the pipes before and after a statement
	nesting       int
}

func (s *shell) subshell() *shell {
	sub := *s
	sub.vars = maps.Clone(s.vars)
	return &sub
}

// run follows the statements before any syntax error, since a shell runs those too.
func (s *shell) run(script string) {
	if s.trace.parsed += len(script); s.trace.parsed > maxScript {
		s.trace.err = errTooLong
		return
	}
	for stmt, err := range syntax.NewParser().StmtsSeq(shallowReader{strings.NewReader(script)}) {
		if err != nil {
			s.trace.err = err
			return
		}
		syntax.Walk(stmt, s.visit)
	}
}

// A shallowReader stops a recursive parser that has gone too deep.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	// Counting frames is slow, and most scripts are over in one read.
	if midway := r.Len() > 0 && int64(r.Len()) < r.Size(); midway && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

func (s *shell) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Stmt:
		s.statement(n)
		return false
	case *syntax.Subshell:
		s.subshell().statements(n.Stmts)
		return false
	case *syntax.CmdSubst:
		s.subshell().statements(n.Stmts)
		return false
	case *syntax.ProcSubst:
		s.subshell().statements(n.Stmts)
		return false
	case *syntax.FuncDecl:
		s.subshell().statement(n.Body)
		return false
	case *syntax.BinaryCmd:
		if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
			from, to := s.subshell(), s.subshell()
			from.statement(n.X)
			to.input = from.output
			to.statement(n.Y)
			return false
		}
	case *syntax.WordIter:
		var first word // it stands for the rest, so that a loop's body is followed once
		if len(n.Items) > 0 {
			first = s.fields(n.Items[0])[0]
		}
		s.set(n.Name.Value, first)
	case *syntax.DeclClause:
		s.assign(n.Args)
	}
	return true
}

func (s *shell) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		s.statement(stmt)
	}
}

func (s *shell) statement(stmt *syntax.Stmt) {
	stdin := s.input
	s.input, s.output = "", ""
	for _, r := range stmt.Redirs {
		syntax.Walk(r, s.visit)
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
			s.write(s.expand(r.Word))
		case syntax.DplOut:
			if file := s.expand(r.Word); strings.Trim(file.text, "0123456789-") != "" {
				s.write(file)
			}
		case syntax.RdrIn:
			s.read(s.expand(r.Word))
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = hereDocument(r)
		case syntax.WordHdoc:
			stdin = s.expand(r.Word).text
		default:
		}
	}
	if stmt.Cmd == nil {
		return
	}
	syntax.Walk(stmt.Cmd, s.visit)
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	if len(call.Args) == 0 {
		s.assign(call.Assigns)
	}
	var args []word
	for _, arg := range call.Args {
		args = append(args, s.fields(arg)...)
	}
	s.call(args, stdin)
}

func (s *shell) assign(list []*syntax.Assign) {
	for _, a := range list {
		if a.Name == nil || a.Naked {
			continue
		}
		value := s.expand(a.Value)
		value.known = value.known && !a.Append && a.Array == nil
		s.set(a.Name.Value, value)
	}
}

func (s *shell) set(name string, value word) {
	if delete(s.vars, name); value.known && len(s.vars) < maxVars {
		s.vars[name] = value
	}
}

// locate returns the absolute path that a word names, or "" if that is unknown.
func (s *shell) locate(w word) string {
	switch {
	case !w.known || w.text == "" || w.text == "-":
		return ""
	case filepath.IsAbs(w.text) || w.text[0] == '/': // on Windows, /dev/null is not IsAbs
		return filepath.Clean(w.text)
	case s.dir == "":
		return ""
	}
	return filepath.Join(s.dir, w.text)
}

func (s *shell) read(files ...word)  { s.trace.reads = append(s.trace.reads, s.targets(files)...) }
func (s *shell) write(files ...word) { s.trace.writes = append(s.trace.writes, s.targets(files)...) }

func (s *shell) targets(files []word) []target {
	var known []target
	for _, file := range files {
		if path := s.locate(file); path != "" {
			known = append(known, target{path, file.glob})
		}
	}
	return known
}
