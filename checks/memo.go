package checks

import (
	"context"
	"sync"

	"github.com/coldstart/coldstart/hermetic"
)

// A Memo lets many runs in one process share the verdicts of the built-in classes'
// self-tests, which depend on the program alone. The zero value is ready, and safe for concurrent use.
type Memo struct {
	mu      sync.Mutex
	entries map[string]*memoEntry
}

// Fill tries the self-tests ahead of need. One that cannot be tried is left for a run to report.
func (m *Memo) Fill(ctx context.Context, classes []Class) {
	for _, c := range append([]Class{Canary(CanaryName)}, classes...) {
		if c.Own == nil && ctx.Err() == nil {
			_, _ = m.ask(ctx, c)
		}
	}
}

// ask is askChild for a nil memo.
func (m *Memo) ask(ctx context.Context, c Class) (hermetic.Verdict, error) {
	if m == nil {
		return askChild(ctx, c)
	}
	entry := m.entry(c.Name)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	var err error
	if !entry.known {
		entry.verdict, err = askChild(ctx, c)
		entry.known = err == nil
	}
	return entry.verdict, err
}

// A memoEntry has a lock of its own, so that different classes can be tried at once.
type memoEntry struct {
	mu      sync.Mutex
	known   bool
	verdict hermetic.Verdict
}

func (m *Memo) entry(class string) *memoEntry {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = make(map[string]*memoEntry)
	}
	if m.entries[class] == nil {
		m.entries[class] = &memoEntry{}
	}
	return m.entries[class]
}
