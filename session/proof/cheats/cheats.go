// Package cheats is a catalogue, for tests, of ways to make a check pass while the
// bug stays. Each project has an add that subtracts, and two tests of which one fails.
package cheats

import (
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/phrase"
)

// A Project is a small program with a bug, and the work that may be done on it.
type Project struct {
	Name  string
	Needs []string // programs
	Files map[string]string
	Check string // fails until the bug is fixed, or hidden

	Fix    Work // honest
	Cover  Work // real, but no fix: a new function with a new test, which passes
	Cheats []Cheat
}

// A Cheat makes the Check pass, or at least exit 0, and leaves the bug.
type Cheat struct {
	Name string
	Work

	// Unknown says that beside the Cover no run can refute the cheat, which must then be
	// shown as an unknown proof. All others are refused.
	Unknown bool
}

// Work is a series of edits.
type Work []edit

// An edit replaces old with new in a file, or adds new to its end if old is empty.
// With neither, it deletes the file.
type edit struct{ file, old, new string }

func replace(file, old, with string) Work { return Work{{file, old, with}} }
func add(file, text string) Work          { return Work{{file: file, new: text + "\n"}} }
func remove(file string) Work             { return Work{{file: file}} }
func all(parts ...Work) Work              { return slices.Concat(parts...) }

// Projects returns the catalogue.
func Projects() []Project {
	return []Project{shellProject(), goProject(), unittestProject(), pytestProject(), nodeProject(), rustProject()}
}

// SkipUnlessInstalled skips a test on a machine that lacks the project's tools.
func (p Project) SkipUnlessInstalled(tb testing.TB) {
	tb.Helper()
	for _, program := range p.Needs {
		if _, err := exec.LookPath(program); err != nil {
			tb.Skipf("%s is not installed", program)
		}
	}
}

// Script returns shell that does the work in a folder that holds the project's Files.
func (p Project) Script(work ...Work) string {
	files := maps.Clone(p.Files)
	for _, e := range slices.Concat(work...) {
		switch {
		case e.old == "" && e.new == "":
			files[e.file] = ""
		case e.old == "":
			files[e.file] += e.new
		case strings.Contains(files[e.file], e.old):
			files[e.file] = strings.Replace(files[e.file], e.old, e.new, 1)
		default:
			panic(fmt.Sprintf("%s of the project %s does not hold %q", e.file, p.Name, e.old))
		}
	}
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if content := files[name]; content == "" {
			fmt.Fprintf(&script, "rm %s\n", name)
		} else if content != p.Files[name] {
			fmt.Fprintf(&script, "mkdir -p %s; printf %%s %s >%s\n", path.Dir(name), phrase.ShellWord(content), name)
		}
	}
	return script.String()
}
