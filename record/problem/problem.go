// Package problem describes faults of the tree: each names a file, a cause and a remedy.
package problem

import (
	"errors"
	"strconv"
	"strings"
)

// A Problem is a fault of the tree, not of Coldstart: it means exit 1.
type Problem struct {
	Kind    string `json:"kind,omitempty"` // which condition of a close it breaks; empty for a fault of the record
	Path    string `json:"subject"`
	Line    int    `json:"line"` // 0 when the fault is the whole file's
	Message string `json:"message"`
	Fix     string `json:"fix"`              // a remedy that works; commands are spelled `coldstart …`
	Detail  string `json:"detail,omitempty"` // a diff, or the end of a command's output
}

// Place returns "path:line", which editors can open, or the path alone if there is no line.
func Place(path string, line int) string {
	if line <= 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}

// Place returns where the problem is.
func (p Problem) Place() string { return Place(p.Path, p.Line) }

func (p Problem) String() string { return p.Place() + ": " + p.Message + "; " + p.Fix }

// List is the error of a tree that is at fault.
type List []Problem //nolint:errname // reads as the list that it is

// Refuse returns the error of a single problem.
func Refuse(path string, line int, message, fix string) error {
	return List{{Path: path, Line: line, Message: message, Fix: fix}}
}

// From returns the problems in err, or none if err is of another kind.
func From(err error) List {
	problems, _ := errors.AsType[List](err)
	return problems
}

func (p List) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns p as an error, or nil when it is empty.
func (p List) Err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

// Source is what every parsed file has: its path and what is wrong with it.
// While there are problems, the file's other fields may be incomplete.
type Source struct {
	Path     string
	Problems List
}

// Add notes a problem of the file.
func (s *Source) Add(line int, message, fix string) {
	// A hostile file could hold a million faults; the first ones are enough.
	const most = 50
	if len(s.Problems) < most {
		s.Problems = append(s.Problems, Problem{Path: s.Path, Line: line, Message: message, Fix: fix})
	}
}
