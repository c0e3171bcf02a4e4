package counts

import (
	"maps"
	"strings"
)

// Suites are the test programs of a run that its output names: Go's packages, node:test's
// files and Cargo's targets. A sum would hide that one of them ran nothing.
type Suites map[string]Ending

// An Ending says how a suite ended.
type Ending int

// The endings. The zero value is that of a suite which the output does not name.
const (
	Finished Ending = iota + 1 // it ran tests, and reported on them
	CutShort                   // it gave no report, and did not fail
	Empty                      // it is a file that passed with no test, as a helper or a plain script does
	quiet                      // as CutShort, or else go test was not asked for a report
)

const maxSuites = 100_000

func (t *tally) note(suite string, ending Ending) {
	if t.suites == nil {
		t.suites = make(Suites)
	}
	if len(t.suites) < maxSuites {
		t.suites[suite] = ending
	}
}

var (
	plainGoTest = pattern(`(?:^|[;&|(] *)go test\b`)
	mutesGoTest = pattern(`GOFLAGS|v=(?:false|0)`)
)

// Suites returns how each suite ended, given the command line, which ran with [Env].
// Call it when the command has ended.
func (w *Watcher) Suites(line string) Suites {
	total := w.total()
	goReports := total.goReported || plainGoTest().MatchString(line) && !mutesGoTest().MatchString(line)
	suites := maps.Clone(total.suites)
	for name, ending := range suites {
		switch {
		case ending == quiet && goReports && !strings.Contains(line, " -list"):
			suites[name] = CutShort
		case ending == quiet, ending == Empty && strings.Contains(line, "--test-name-pattern"):
			delete(suites, name)
		}
	}
	return suites
}

var (
	cargoTarget = pattern(`^ +Running (?:unittests )?(\S+) \(`)
	cargoBegins = pattern(`^running \d+ tests?$`)
)

// A cargoReader notices a target that begins its tests, and never sums them up.
type cargoReader struct {
	target string // with --quiet, Cargo names none
	open   bool
}

func (r *cargoReader) read(line string, total *tally) {
	if target := cargoTarget().FindStringSubmatch(line); target != nil {
		r.endTarget(total)
		r.target = target[1]
	} else if cargoBegins().MatchString(line) {
		r.endTarget(total)
		r.open = true
	} else if strings.Contains(line, "test result: ") {
		*r = cargoReader{}
	}
}

func (r *cargoReader) endTarget(total *tally) {
	if r.open {
		total.note(strings.TrimSpace("cargo test "+r.target), CutShort)
		*r = cargoReader{}
	}
}
