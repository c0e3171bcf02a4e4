package checks

import (
	"context"
	"sync"

	"github.com/coldstart/coldstart/hermetic"
)

// A Memo lets many runs in one process share the verdicts of the built-in classes'
// self-tests, which depend on the program alone. The zero value is ready, and safe for concurrent use.
type Memo struct {
	mu       sync.Mutex
	verdicts map[string]hermetic.Verdict
}

// Fill tries the self-tests ahead of need. One that cannot be tried is left for a run to report.
func (m *Memo) Fill(ctx context.Context, classes []Class) {
	for _, c := range append(classes, Canary(CanaryName)) {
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
	m.mu.Lock()
	defer m.mu.Unlock()
	if verdict, known := m.verdicts[c.Name]; known {
		return verdict, nil
	}
	verdict, err := askChild(ctx, c)
	if err == nil {
		if m.verdicts == nil {
			m.verdicts = make(map[string]hermetic.Verdict)
		}
		m.verdicts[c.Name] = verdict
	}
	return verdict, err
}
