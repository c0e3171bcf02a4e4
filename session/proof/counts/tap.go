package counts

import "strings"

var (
	tapResult = pattern(`^( *)(ok|not ok) \d+(?: -)?(?: (.*))?$`)
	tapPlan   = pattern(`^1\.\.(\d+)( # .*)?$`)
	tapSkip   = pattern(`(?i)(?:^|\s)# *(?:skip|todo)`)

	specResult = pattern(`^( *)(✔|✖|﹣) (.*) \([\d.]+ms\)(?: # .*)?$`)
	nodeFigure = pattern(`^[#ℹ] (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d+)[\d.]*$`)
	// Node names a file by its absolute path, or from version 22 by its relative one.
	nodeFile = pattern(`^(?:(?:/|[A-Z]:\\).*|(?:\S*[/\\._-])?(?:tests?|spec)(?:[/\\._-]\S*)?)\.[cm]?[jt]s$`)
)

// A tapReader reads TAP, and node:test, which ends its TAP or its own "spec"
// format with figures that also cover nested tests.
type tapReader struct {
	tests     Counts // of the top level
	declared  bool   // a version line or a reason came, so even `1..0` is surely TAP
	hasPlan   bool
	planned   int
	wasNested bool           // the last result was a subtest's
	files     Counts         // that reported no test; node counts each as one
	figures   map[string]int // of node's summary
}

func (r *tapReader) read(line string, total *tally) {
	if strings.HasPrefix(line, "TAP version ") {
		r.endRun(total)
		r.declared = true
	} else if plan := tapPlan().FindStringSubmatch(line); plan != nil {
		if r.hasPlan {
			r.endRun(total)
		}
		r.hasPlan, r.planned, r.declared = true, number(plan[1]), r.declared || tapSkip().MatchString(plan[2])
	} else if result := tapResult().FindStringSubmatch(line); result != nil {
		r.beginResult(total)
		outcome := outcomeOf(result[2] == "ok", result[3])
		if result[1] == "" {
			r.tests = r.tests.plus(outcome)
		}
		r.noticeFile(result[1], result[3], outcome, total)
	} else if result := specResult().FindStringSubmatch(line); result != nil {
		r.beginResult(total)
		r.noticeFile(result[1], result[3], outcomeOf(result[2] == "✔", line), total)
	} else if figure := nodeFigure().FindStringSubmatch(line); figure != nil {
		r.readFigure(figure[1], number(figure[2]), total)
	}
}

// beginResult starts a new run, if the last has all the results that it planned.
func (r *tapReader) beginResult(total *tally) {
	if r.isComplete() {
		r.endRun(total)
	}
}

func outcomeOf(passed bool, description string) Counts {
	switch {
	case tapSkip().MatchString(description):
		return Counts{Skipped: 1}
	case passed:
		return Counts{Passed: 1}
	}
	return Counts{Failed: 1}
}

func (r *tapReader) noticeFile(indent, name string, outcome Counts, total *tally) {
	if indent == "" && !r.wasNested && nodeFile().MatchString(name) {
		if r.files = r.files.plus(outcome); outcome.Passed > 0 {
			total.note(name, Empty)
		}
	}
	r.wasNested = indent != ""
}

func (r *tapReader) readFigure(name string, figure int, total *tally) {
	if name == "tests" {
		r.figures = make(map[string]int)
	} else if r.figures == nil {
		return
	}
	r.figures[name] = figure
	if name == "duration_ms" {
		total.add(Counts{
			Passed:  max(0, r.figures["pass"]-r.files.Passed),
			Failed:  max(0, r.figures["fail"]+r.figures["cancelled"]-r.files.Failed),
			Skipped: r.figures["skipped"] + r.figures["todo"],
		})
		*r = tapReader{}
	}
}

func (r *tapReader) isComplete() bool {
	return r.hasPlan && r.tests.all() == r.planned && (r.planned > 0 || r.declared)
}

// endRun counts a run of plain TAP. It waits for the next run or the end of
// the output, since node's figures may still follow.
func (r *tapReader) endRun(total *tally) {
	if r.isComplete() {
		total.add(r.tests)
	}
	*r = tapReader{}
}
