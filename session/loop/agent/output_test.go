package agent

import (
	"io"
	"testing"
	"time"

	"github.com/coldstart/coldstart/hosts"
)

func TestEnding_TellsARateLimitFromAFailure(t *testing.T) {
	t.Parallel()
	const claudeAnswer = `{"type":"assistant","message":{"content":[{"text":"Rate limit exceeded"}]}}` + "\n"
	for _, row := range []struct {
		host, printed string
		exit          int
		limited       bool
		wait          time.Duration
	}{
		{"", "", exitTryLater, true, 0},
		{"", "Rate limit reached. Please try again in 1.5s.", 1, true, 1500 * time.Millisecond},
		{"", "You've hit your session limit\n", 1, true, 0},
		{"", "HTTP 429\nRetry-After: 20\n", 1, true, 20 * time.Second},
		{"", "429 Too Many Requests\n", 0, false, 0},
		{"", "429 Too Many Requests\none\ntwo\nthree\n", 1, false, 0},
		{"", "Session 1 of rate-limit is not done: rate_limit.go:429: undefined", 1, false, 0},
		{"claude", claudeAnswer, 1, false, 0},
		{"claude", `{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit"}`, -1, true, 0},
		{"claude", `{"type":"system","subtype":"api_retry","error":"rate_limit"}` + "\n" + claudeAnswer, -1, false, 0},
		{"claude", `{"type":"result","is_error":true,"result":"Not logged in"}`, 1, false, 0},
		{"codex", `{"type":"turn.failed","error":{"message":"exceeded retry limit, last status: 429"}}`, 1, true, 0},
		{"gemini", `{"type":"result","status":"error","error":{"message":"RESOURCE_EXHAUSTED"}}`, 1, true, 0},
		{"gemini", `{"type":"result","status":"error","error":{"message":"Later"}}`, 173, true, 0},
		{"copilot", `{"type":"session.error","data":{"errorType":"rate_limit","message":"Later"}}`, 1, true, 0},
		{"opencode", `{"type":"error","error":{"data":{"message":"Later","statusCode":429}}}`, 0, true, 0},
	} {
		out := &output{log: io.Discard}
		if host, err := hosts.LookupHeadless(row.host); err == nil {
			out.host = &host
		}
		s := &stream{output: out}
		for i := range len(row.printed) { // however the pipe cuts it
			_, _ = io.WriteString(s, row.printed[i:i+1])
		}
		s.finish()
		if ended := out.ending(row.exit, nil, nil); ended.limited != row.limited || ended.wait != row.wait {
			t.Errorf("%+v: %+v", row, ended)
		}
	}
}

func TestBudget_AllowsNoMoreThanIsLeft(t *testing.T) {
	t.Parallel()
	b := &budget{limit: 12, idle: 3}
	expect := func(want float64) {
		t.Helper()
		if got, err := b.reserve(); got != want || (err != nil) != (want == 0) {
			t.Fatalf("allowed %v with %v, want %v", got, err, want)
		}
	}
	expect(4)
	expect(4)
	expect(4)
	b.settle(4, 1, true, false)
	expect(3)
	b.settle(4, 0, true, true) // cut off, so all of it
	expect(0)
	b.settle(4, 0, false, false) // rate limited, so nothing
	expect(2)
	b.settle(3, 0, true, false) // the host knows no price
	expect(0)
}
