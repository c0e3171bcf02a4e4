// Package counts reads how many tests passed, failed and were skipped from what
// a command prints. It knows go test, pytest, unittest, TAP, node:test, Jest,
// Vitest, Mocha and cargo test.
//
// A run in which no test passed is refused, so a summary is recognised only in
// the exact shape that its runner prints. In doubt there is none.
package counts

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
)

// Counts are the tests of a run. What kept tests from running, such as a build
// error, is no test; nor is a test that a filter left out without a word.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"` // also those marked as to do, or as expected to fail
}

func (c Counts) plus(other Counts) Counts {
	return Counts{c.Passed + other.Passed, c.Failed + other.Failed, c.Skipped + other.Skipped}
}

func (c Counts) all() int { return c.Passed + c.Failed + c.Skipped }

// A Watcher is a writer for a command's combined output, of which it keeps no
// more than a line. The zero value is ready, and is safe for concurrent use.
type Watcher struct {
	// Plain, if set, gets the output for showing to a person: without colour
	// codes, and without the lines about passing Go tests that [Env] brings on.
	Plain io.Writer

	shown, piped stream
}

// Write never fails.
func (w *Watcher) Write(p []byte) (int, error) {
	w.shown.write(p, w.Plain)
	return len(p), nil
}

// Piped returns a writer for shell.Command's field of that name. Without it,
// `cargo test | tail -3` would show only the last of several summaries.
func (w *Watcher) Piped() io.Writer { return &w.piped }

// Counts returns the sum of all summaries, and whether there was one. Call it
// when the command has ended, and before reading Plain.
func (w *Watcher) Counts() (counts Counts, recognised bool) {
	total := w.total()
	return total.Counts, total.recognised
}

func (w *Watcher) total() tally {
	shown, piped := w.shown.end(w.Plain), w.piped.end(nil)
	if piped.recognised && piped.all() >= shown.all() {
		return piped
	}
	return shown
}

// A tally is the sum of the summaries so far.
type tally struct {
	Counts
	recognised bool
	suites     Suites
	goReported bool // some package named its tests
}

func (t *tally) add(summary Counts) { t.Counts, t.recognised = t.plus(summary), true }

// maxLine is the length at which a line is cut. No summary comes near it.
const maxLine = 16 << 10

// A stream splits output into lines, and shows each to every runner's reader.
type stream struct {
	mu      sync.Mutex
	line    []byte
	total   tally
	goTest  goReader
	cargo   cargoReader
	tap     tapReader
	summary summaryReader
	afterCR bool // so that CRLF is one line end
}

// Write is for the piped stream, which nobody is shown.
func (s *stream) Write(p []byte) (int, error) {
	s.write(p, nil)
	return len(p), nil
}

func (s *stream) write(p []byte, plain io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(p) > 0 {
		if s.afterCR {
			p, s.afterCR = bytes.TrimPrefix(p, []byte("\n")), false
		}
		end := bytes.IndexAny(p, "\r\n")
		if end < 0 {
			s.extend(p)
			return
		}
		s.extend(p[:end])
		s.endLine(plain)
		p, s.afterCR = p[end+1:], p[end] == '\r'
	}
}

func (s *stream) extend(p []byte) {
	s.line = append(s.line, p[:min(len(p), maxLine-len(s.line))]...)
}

var terminalCodes = pattern(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)`)

func (s *stream) endLine(plain io.Writer) {
	line := string(s.line)
	s.line = s.line[:0]
	if strings.Contains(line, "\x1b") {
		line = terminalCodes().ReplaceAllLiteralString(line, "")
	}
	if plain != nil && !isGoProgress(line) {
		_, _ = io.WriteString(plain, line+"\n") // only for show
	}
	if line = strings.TrimRight(line, " "); line != "" {
		s.goTest.read(line, &s.total)
		s.cargo.read(line, &s.total)
		s.tap.read(line, &s.total)
		s.summary.read(line, &s.total)
	}
}

func (s *stream) end(plain io.Writer) tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.line) > 0 {
		s.endLine(plain)
	}
	s.cargo.endTarget(&s.total)
	s.tap.endRun(&s.total)
	return s.total
}

// pattern compiles on first use, since hooks must start quickly.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
