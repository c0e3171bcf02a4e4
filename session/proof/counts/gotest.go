package counts

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
)

// Env returns the variables to add to a check's environment, so that every
// `go test` in it names its tests. Without them it prints "ok" for a package
// whose only test was skipped, and a package counts as one test.
//
// Unlike -v, the flag -test.v means nothing to the other go commands.
func Env(ctx context.Context) []string {
	// The variable hides what `go env -w` has saved, so ask for the flags in force.
	ask := exec.CommandContext(ctx, "go", "env", "GOFLAGS")
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local") // download nothing
	flags, err := ask.Output()
	if err != nil {
		return nil // no Go here
	}
	return []string{"GOFLAGS=" + strings.TrimSpace("-test.v "+string(flags))}
}

var (
	goResult  = pattern(`^ *--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$`)
	goVerdict = pattern(`^(ok  |FAIL|\?   )\t(\S+)(\t\d+\.\d+s|\t\(cached\)|` +
		`\t\[no test files\]| \[(?:build|setup) failed\])`)
)

// maxOpen bounds what is remembered of packages and tests that have not ended.
const maxOpen = 1000

// A goReader reads go test, whose -json wraps the same lines as its -v.
type goReader struct {
	packages map[string]*goPackage // by name; plain text is of one package at a time, under ""
}

// A goPackage is a package whose verdict is still to come.
type goPackage struct {
	tests   Counts
	verbose bool
	passed  bool            // its program said so, which it does last
	parents map[string]bool // only their subtests count, or skipping them all would be a pass
}

func (r *goReader) read(line string, total *tally) {
	var event struct{ Package, Output string }
	if strings.HasPrefix(line, `{"`) && json.Unmarshal([]byte(line), &event) == nil {
		line = strings.TrimSuffix(event.Output, "\n")
	}
	open := r.packages[event.Package]
	if open == nil {
		if r.packages == nil || len(r.packages) >= maxOpen {
			r.packages = make(map[string]*goPackage)
		}
		open = &goPackage{parents: make(map[string]bool)}
		r.packages[event.Package] = open
	}
	if name, ok := strings.CutPrefix(line, "=== RUN   "); ok {
		open.begin(name)
	} else if result := goResult().FindStringSubmatch(line); result != nil {
		open.end(result[2], result[1])
	} else if strings.HasSuffix(line, "PASS") {
		open.passed = true
	} else if verdict := goVerdict().FindStringSubmatch(line); verdict != nil {
		delete(r.packages, event.Package)
		open.noteEnding(verdict[2], verdict[1] == "ok  ", total)
		switch {
		case strings.Contains(verdict[3], "["), strings.HasSuffix(line, "[no tests to run]"):
			total.add(Counts{})
		case open.verbose:
			total.add(open.tests)
		case verdict[1] == "FAIL": // one, however many tests it names: a pass would be one too
			total.add(Counts{Failed: 1})
		default:
			total.add(Counts{Passed: 1})
		}
	}
}

func (p *goPackage) noteEnding(name string, ok bool, total *tally) {
	total.goReported = total.goReported || p.verbose
	switch {
	case ok && !p.passed:
		total.note(name, quiet)
	case p.verbose:
		total.note(name, Finished)
	}
}

func (p *goPackage) begin(name string) {
	p.verbose = true
	for i := range name {
		if name[i] == '/' && len(p.parents) < maxOpen {
			p.parents[name[:i]] = true
		}
	}
}

func (p *goPackage) end(name, result string) {
	switch {
	case p.parents[name]:
		delete(p.parents, name)
	case result == "PASS":
		p.tests.Passed++
	case result == "FAIL":
		p.tests.Failed++
	default:
		p.tests.Skipped++
	}
}

// isGoProgress reports whether a line only says that a Go test runs or has passed.
func isGoProgress(line string) bool {
	line = strings.TrimLeft(line, " ")
	for _, start := range []string{"=== RUN   ", "=== PAUSE ", "=== CONT  ", "=== NAME  ", "--- PASS: "} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}
