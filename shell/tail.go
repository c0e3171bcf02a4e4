package shell

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
)

// A Tail is a writer that keeps only the end of what it is given, which is
// where a failing command says why. The zero value keeps 4 KiB.
type Tail struct {
	Limit int // in bytes

	mu  sync.Mutex
	end []byte
	cut bool
}

// Write never fails, and is safe for concurrent use.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, p...)
	if excess := len(t.end) - cmp.Or(t.Limit, 4<<10); excess > 0 {
		t.end, t.cut = t.end[excess:], true
	}
	return len(p), nil
}

// String returns the kept text without its trailing blank space. If the start
// was dropped, the text begins with a line holding only "…".
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	end := bytes.TrimRight(t.end, " \t\r\n")
	if !t.cut {
		return string(end)
	}
	if _, wholeLines, ok := bytes.Cut(end, []byte("\n")); ok {
		end = wholeLines
	}
	return "…\n" + strings.ToValidUTF8(string(end), "")
}
