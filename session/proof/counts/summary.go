package counts

import (
	"strconv"
	"strings"
)

const pytestWords = `(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)`

var (
	cargoSummary  = pattern(`^test result: (?:ok|FAILED)\. (\d+ passed; \d+ failed; \d+ ignored; \d+ measured); `)
	jestSummary   = pattern(`^Tests: {7}((?:\d+ (?:failed|skipped|todo|passed), )*)\d+ total$`)
	vitestSummary = pattern(`^ {6}Tests  (no tests|(?:\d+ [a-z ]+ \| )*\d+ [a-z ]+ \(\d+\))$`)
	// Jest and Vitest with --passWithNoTests.
	noTestFiles = pattern(`^No test(?:s| files) found, exiting with code \d$`)

	mochaPassing = pattern(`^  (\d+ passing) \(\d+(?:ms|s|m|h)\)$`)
	mochaOthers  = pattern(`^  (\d+ (?:pending|failing))$`)

	pytestProgress = pattern(`^(?:=+ test session starts =+|[.sxXFE]+ +\[100%\])$`)
	pytestSummary  = pattern(`^(?:=+ )?(no tests ran|(?:\d+ ` + pytestWords + `, )*\d+ ` + pytestWords + `)` +
		` in \d+\.\d\ds(?: \([\d:]+\))?(?: =+)?$`)

	unittestRan     = pattern(`^Ran (\d+) tests? in \d+\.\d{3}s$`)
	unittestVerdict = pattern(`^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
)

// A summaryReader reads the runners that end with their own totals.
type summaryReader struct {
	previous string // the last line that was not blank
	inMocha  bool   // within its summary, which has a line for each outcome
	inPytest bool   // it has shown that it runs
}

func (r *summaryReader) read(line string, total *tally) {
	previous, inMocha := r.previous, r.inMocha
	r.previous, r.inMocha = line, false

	if found := cargoSummary().FindStringSubmatch(line); found != nil {
		total.add(countsOf(figures(found[1])))
	} else if found := jestSummary().FindStringSubmatch(line); found != nil {
		total.add(countsOf(figures(found[1])))
	} else if found := vitestSummary().FindStringSubmatch(line); found != nil {
		total.add(countsOf(figures(found[1])))
	} else if noTestFiles().MatchString(line) {
		total.add(Counts{})
	} else if found := mochaPassing().FindStringSubmatch(line); found != nil {
		total.add(countsOf(figures(found[1])))
		r.inMocha = true
	} else if found := mochaOthers().FindStringSubmatch(line); found != nil && inMocha {
		total.add(countsOf(figures(found[1])))
		r.inMocha = true
	} else if pytestProgress().MatchString(line) {
		r.inPytest = true
	} else if found := pytestSummary().FindStringSubmatch(line); found != nil {
		r.readPytest(found[1], total)
	} else if verdict := unittestVerdict().FindStringSubmatch(line); verdict != nil {
		if ran := unittestRan().FindStringSubmatch(previous); ran != nil {
			total.add(unittestCounts(number(ran[1]), verdict[1]))
		}
	}
}

func (r *summaryReader) readPytest(summary string, total *tally) {
	given := figures(summary)
	counts := countsOf(given)
	// A linter may well say "2 warnings in 0.31s".
	if !r.inPytest && counts.Passed == 0 && given["deselected"] == 0 && summary != "no tests ran" {
		return
	}
	// Beside other outcomes, an error may be the teardown of a test that is already counted.
	if counts.Passed+counts.Failed == 0 {
		counts.Failed = given["error"] + given["errors"]
	}
	total.add(counts)
	r.inPytest = false
}

// unittestCounts reads details such as "failures=1, skipped=2". Subtests can
// make them add up to more than the tests that ran.
func unittestCounts(ran int, details string) Counts {
	var counts Counts
	for detail := range strings.SplitSeq(details, ", ") {
		switch name, figure, _ := strings.Cut(detail, "="); name {
		case "failures", "errors", "unexpected successes":
			counts.Failed = min(ran, counts.Failed+number(figure))
		case "skipped", "expected failures":
			counts.Skipped += number(figure)
		}
	}
	counts.Passed = max(0, ran-counts.Failed-counts.Skipped)
	return counts
}

// figures reads a list such as "2 passed, 1 failed".
func figures(list string) map[string]int {
	given := make(map[string]int)
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(",;|(", r) }) {
		figure, name, _ := strings.Cut(strings.TrimSpace(entry), " ")
		given[name] = number(figure)
	}
	return given
}

func countsOf(given map[string]int) Counts {
	return Counts{
		Passed: given["passed"] + given["passing"] + given["xpassed"] + given["measured"],
		Failed: given["failed"] + given["failing"],
		Skipped: given["skipped"] + given["pending"] + given["ignored"] + given["todo"] +
			given["xfailed"] + given["expected fail"],
	}
}

// number reads digits. Too many of them give the largest 32-bit number, so that sums do not overflow.
func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}
