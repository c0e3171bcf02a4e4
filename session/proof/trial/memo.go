package trial

import (
	"context"
	"slices"
	"strings"
)

// A Memo spares several trials of one unchanged checkout from repeating each other's runs.
// The zero value is ready to use.
type Memo struct {
	passed map[copyRun]Outcome // in a copy with the work in place
	after  map[string]Outcome  // on the checkout, by command line
}

// A copyRun is a check, and all that decides how it fares in a copy.
type copyRun struct{ line, preparation string }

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
		t.Memo.after, t.Memo.passed = make(map[string]Outcome), make(map[copyRun]Outcome)
	}
	t.Memo.after[line] = outcome
	return outcome, err
}

func (c *comparison) copyRun(check int) copyRun {
	// The checks before this one may build what it uses.
	before := slices.Concat([]string{c.Config.Setup}, c.Config.Link, c.Checks[:check])
	return copyRun{c.Checks[check], strings.Join(before, "\x00")}
}

// recall confirms the suspicions of checks that an earlier trial found sound in the copy.
func (c *comparison) recall() {
	for i := range c.Checks {
		if outcome, passed := c.Memo.passed[c.copyRun(i)]; passed {
			c.confirm(i, outcome)
		}
	}
}
