package receipt

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// In JUnit's terms a run is a suite and a class is a test case.
type (
	junitReport struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
		Output   string      `xml:"system-out"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		Failure *junitOutcome `xml:"failure"`
		Error   *junitOutcome `xml:"error"`
		Skipped *junitOutcome `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitOutcome struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

func writeJUnit(w io.Writer, r page) error {
	runner, roster := r.heading()
	suite := junitSuite{Name: "coldstart", Output: term.Clean(runner) + "\n" + term.Clean(roster) + "\n" + lastLine(r)}
	for _, class := range r.Classes {
		suite.add(r, class)
	}
	if r.Error != "" {
		// Viewers show only cases, and would paint a suite of skips green.
		suite.add(r, checks.Result{Name: r.activity, Status: checks.Broken, Reason: r.Error})
	}

	fmt.Fprint(w, xml.Header)
	e := xml.NewEncoder(w)
	e.Indent("", "  ")
	err := e.Encode(junitReport{Suite: suite})
	fmt.Fprintln(w)
	return err
}

func (s *junitSuite) add(r page, class checks.Result) {
	var output, findings strings.Builder
	for _, note := range class.Notes {
		fmt.Fprintln(&output, term.Clean(note))
	}
	for _, f := range class.Findings {
		place := term.Clean(problem.Place(repoPath(r, f), f.Line))
		fmt.Fprintf(&findings, "%s: %s: %s\n", place, f.Severity, problemText(f.Problem))
	}

	c := junitCase{Name: class.Name, Class: s.Name}
	switch class.Status {
	case checks.OK:
		output.WriteString(findings.String())
	case checks.Failed:
		s.Failures++
		c.Failure = &junitOutcome{phrase.Count(len(class.Findings), "finding"), findings.String()}
	case checks.Broken:
		s.Errors++
		c.Error = &junitOutcome{term.Clean(class.Reason), reasonText(class) + "\n" + findings.String()}
	case checks.Skipped, checks.Unselected:
		s.Skipped++
		c.Skipped = &junitOutcome{Message: term.Clean(class.Reason)}
	}
	c.Output = output.String()
	s.Tests++
	s.Cases = append(s.Cases, c)
}
