package agent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/coldstart/coldstart/hosts"
)

const (
	largestLog  = 64 << 20 // of one call; an agent in a loop must not fill the disk
	longestLine = 1 << 20  // longer ones hold files, not reports
	lastLines   = 3
)

// An output logs what one process of the agent prints, and gathers what that tells.
type output struct {
	log       io.Writer
	host      *hosts.Headless
	allowance float64
	stop      context.CancelCauseFunc

	mu         sync.Mutex
	lastOutput time.Time
	logged     int
	logErr     error
	dollars    float64
	answered   bool
	failure    string
	resets     time.Time
	last       []string // lines that are none of a host's events
}

func (o *output) lastOutputTime() time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lastOutput
}

// A stream is standard output or standard error. Each has its own unfinished line.
type stream struct {
	*output
	line []byte
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastOutput = time.Now()
	s.writeLog(p)
	for part := range bytes.Lines(p) {
		if len(s.line) < longestLine {
			s.line = append(s.line, part...)
		}
		if part[len(part)-1] == '\n' {
			s.read(bytes.TrimSpace(s.line))
			s.line = s.line[:0]
		}
	}
	return len(p), nil
}

// finish reads a last line that has no end.
func (s *stream) finish() { s.read(bytes.TrimSpace(s.line)) }

func (o *output) writeLog(p []byte) {
	if o.logged > largestLog || o.logErr != nil {
		return
	}
	if o.logged += len(p); o.logged > largestLog {
		p = []byte("\n[the rest is left out]\n")
	}
	if _, err := o.log.Write(p); err != nil {
		o.logErr = fmt.Errorf("write the agent's log: %w", err)
		o.stop(o.logErr)
	}
}

func (o *output) read(line []byte) {
	switch {
	case len(line) == 0:
	case o.host == nil || line[0] != '{':
		o.last = append(o.last[max(len(o.last)+1-lastLines, 0):], string(line))
	default:
		o.take(o.host.Read(line))
	}
}

func (o *output) take(report hosts.Report) {
	if report.Answered {
		o.answered, o.failure, o.resets, o.last = true, "", time.Time{}, nil
	} else if report.Failure != "" {
		o.failure = report.Failure
	}
	if !report.Resets.IsZero() {
		o.resets = report.Resets
	}
	if o.dollars += report.Dollars; o.allowance > 0 && o.dollars > o.allowance {
		o.stop(stoppedError("was stopped at its share of --max-cost"))
	}
}

// These match what providers say, and not the mere words: the work itself may be a rate limiter.
var (
	rateLimit = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\brate.limited\b|\brate_limit(_error|_exceeded|:)` +
			`|\b(rate|usage|session|weekly|hour)[ _-]?limit (is |was |has been )?(reached|exceeded)` +
			`|\b(hit|reached|exceeded?) (your|the|a) .{0,40}(limit|quota)` +
			`|too many requests|resource.exhausted|resource has been exhausted|overloaded_error|quota increase` +
			`|\b(error|status|code|http)\b.{0,25}\b(429|529)\b`)
	})
	retryHint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:retry|try again|resets?)[ -](?:in|after):? ?(\d+(?:\.\d+)?) ?(ms|[smh]|\b)`)
	})
)

func isRateLimit(failure string) bool { return failure != "" && rateLimit().MatchString(failure) }

// waitIn returns how long a failure says to wait, or zero.
func waitIn(failure string) time.Duration {
	found := retryHint().FindStringSubmatch(failure)
	if found == nil {
		return 0
	} else if found[2] == "" {
		found[2] = "s"
	}
	wait, _ := time.ParseDuration(found[1] + strings.ToLower(found[2])) // too large is as good as unknown
	return wait
}
