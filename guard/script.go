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

// The limits that an action can pass, each with its remedy.
var (
	errTooLong = errors.New("it is over the limit of 1 MiB; write long text with a file tool, or in several parts")
	errTooDeep = errors.New("it nests too deeply; split it into simpler commands")
	errTooMany = errors.New("it names more than the limit of 2,000 paths; name their folder, or use several calls")
	errTooWide = errors.New("it goes through more than the limit of 100,000 files; name a narrower folder, " +
		"leave large ones out, or ask only for file names")
	errTooSlow  = errors.New("git took over 5 seconds to name its files; name a narrower folder, or use several calls")
	errTooLarge = errors.New("it is over the limit of 16 MiB or 2,000 paths; split it into several calls")
)

// A trace is what an action would do, as far as its text shows.
type trace struct {
	commands  []string // each simple command, in the form that rules match
	reads     []target
	writes    []target
	parsed    int   // bytes of script
	limit     error // the one that kept the rest from being followed
	syntaxErr error // the shell itself will report it

	printed     map[*syntax.CmdSubst]word // the output of substitutions, where it is known
	staged      []*gitQuery               // by git add and git commit, so far
	gitMoved    bool                      // a command of git has changed commits or files, so far
	modeChanged bool                      // by a call of Coldstart, so far
}

// A target is an absolute path, or a pattern that the shell would expand.
type target struct {
	path      string
	glob      bool
	use       use
	rulesOnly bool       // only rules judge it, since the mode may have changed by then
	below     *recursion // what is reached in it, if it is a folder and anything is
}

// A use is what happens to a target, where that is more than a plain read or write.
type use int

const (
	plain    use = iota
	removing     // with all that it holds
	undoing      // its changes are thrown away, which breaks no rule and leaves no scope
)

// A shell follows a script without running it. Both branches of a condition
// count, and whatever depends on a command's output is unknown and passed over.
type shell struct {
	trace         *trace
	own           []word // the command by which the project calls Coldstart
	dir           string // empty when unknown
	pushed        *dirStack
	vars          map[string]word // those with known values
	input, output string          // the known text of the pipes before and after a statement
	fed, listed   []target        // the files whose names those pipes carry
	piped         bool            // standard input is a pipe or a file
	diverted      bool            // so is standard output
	nesting       int
}

// A dirStack holds the folders that pushd left. It never changes, so subshells share it.
type dirStack struct {
	dir   string
	below *dirStack
}

func (s *shell) subshell() *shell {
	sub := *s
	sub.vars = maps.Clone(s.vars)
	return &sub
}

// withinLimit counts a script towards the limit, and reports whether it is within it.
func (s *shell) withinLimit(script string) bool {
	if s.trace.parsed += len(script); s.trace.parsed > maxScript {
		s.trace.limit = errTooLong
	}
	return s.trace.parsed <= maxScript
}

// run follows the statements before any syntax error, since a shell runs those too.
func (s *shell) run(script string) {
	if !s.withinLimit(script) {
		return
	}
	for stmt, err := range syntax.NewParser().StmtsSeq(shallowReader{strings.NewReader(script)}) {
		if errors.Is(err, errTooDeep) {
			s.trace.limit = errTooDeep
			return
		} else if err != nil {
			s.trace.syntaxErr = err
			return
		}
		syntax.Walk(stmt, s.visit)
	}
}

// A shallowReader stops a recursive parser that has gone too deep.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	// Counting frames is slow, and most scripts are over in one read.
	midway := r.Len() > 0 && int64(r.Len()) < r.Size()
	if midway && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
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
		sub := s.subshell()
		sub.statements(n.Stmts)
		s.trace.printed[n] = word{found: sub.listed}
		// Of text, only a folder's path is kept: it is how scripts find the project.
		if len(n.Stmts) == 1 && filepath.IsAbs(sub.output) && len(sub.output) <= maxValue {
			s.trace.printed[n] = literal(sub.output)
		}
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
			from.diverted = true
			from.statement(n.X)
			to.input, to.fed, to.piped = from.output, from.listed, true
			to.statement(n.Y)
			s.listed = to.listed
			return false
		}
	case *syntax.WordIter:
		var first word // it stands for the rest, so that a loop's body is followed once
		if len(n.Items) > 0 {
			first = s.fields(n.Items[0])[0]
		}
		s.set(n.Name.Value, first)
	case *syntax.DeclClause:
		for _, arg := range n.Args {
			syntax.Walk(arg, s.visit)
		}
		s.assign(n.Args)
		return false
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
	s.input, s.output, s.listed = "", "", nil
	defer func(piped, diverted bool) { s.piped, s.diverted = piped, diverted }(s.piped, s.diverted)
	for _, r := range stmt.Redirs {
		syntax.Walk(r, s.visit)
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
			s.write(s.expand(r.Word))
			s.diverted = s.diverted || r.N == nil || r.N.Value == "1"
		case syntax.DplOut:
			if file := s.expand(r.Word); strings.Trim(file.text, "0123456789-") != "" {
				s.write(file)
			}
		case syntax.RdrIn:
			s.read(s.expand(r.Word))
			s.piped = true
		case syntax.Hdoc, syntax.DashHdoc:
			stdin, s.piped = hereDocument(r), true
		case syntax.WordHdoc:
			stdin, s.piped = s.expand(r.Word).text, true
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
	if delete(s.vars, name); (value.known || value.found != nil) && len(s.vars) < maxVars {
		s.vars[name] = value
	}
}

// locate returns the absolute path that a word names, or "" if that is unknown.
func (s *shell) locate(w word) string {
	if !w.known || w.text == "" || w.text == "-" {
		return ""
	}
	return absolute(s.dir, w.text)
}

func (s *shell) read(files ...word) {
	s.trace.reads = append(s.trace.reads, s.targets(plain, files)...)
	for _, file := range files {
		s.trace.reads = append(s.trace.reads, file.found...)
	}
}

func (s *shell) write(files ...word) { s.change(plain, files) }

func (s *shell) change(how use, files []word) {
	s.trace.writes = append(s.trace.writes, s.targets(how, files)...)
}

func (s *shell) targets(how use, files []word) []target {
	var known []target
	for _, file := range files {
		if path := s.locate(file); path != "" {
			known = append(known, target{path: path, glob: file.glob, use: how, rulesOnly: s.trace.modeChanged})
		}
	}
	return known
}
