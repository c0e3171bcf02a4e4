package trial

import (
	"context"
	"fmt"
)

// A Memo spares several trials of one unchanged checkout from repeating each other's runs.
// The zero value is ready to use.
type Memo struct {
	after    map[string]Outcome  // on the checkout, by command line
	withWork map[string]*copyRun // by memoKey
}

// Commands counts the distinct commands that have run on the checkout.
func (m *Memo) Commands() int { return len(m.after) }

// runOnCheckout runs a check there, unless it has run already.
func (t *trial) runOnCheckout(ctx context.Context, check int) (Outcome, error) {
	line := t.Checks[check]
	if outcome, ran := t.Memo.after[line]; ran {
		return outcome, nil
	}
	t.announce("check", check)
	outcome, err := Check(ctx, t.command(line, t.Root.Dir))
	if t.Memo.after == nil {
		t.Memo.after, t.Memo.withWork = make(map[string]Outcome), make(map[string]*copyRun)
	}
	t.Memo.after[line] = outcome
	return outcome, err
}

// memoKey holds all that decides how the checks fare in a copy with the work.
func (c *comparison) memoKey() string {
	return fmt.Sprintf("%q %q %q", c.Config.Setup, c.Config.Link, c.Checks)
}
