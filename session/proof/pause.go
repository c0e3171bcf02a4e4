package proof

import (
	"context"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record"
)

// A Pause is what a record holds of a paused session, so that any checkout can resume it.
type Pause struct {
	Start *record.Start // nil if the session was never started
	record.Work

	baseline *Baseline
}

// NewPause works out a pause. Trouble with the baseline or with git must not cost
// the handoff, so it has no error: the close will meet the same trouble, and say so.
func NewPause(ctx context.Context, s Subject) Pause {
	b, _ := Load(ctx, s)
	if b == nil {
		// The new record replaces the last, so it must not lose what that one carried.
		if carried := carriers(s); len(carried) > 0 {
			return Pause{Start: carried[0].Start, Work: carried[0].Work}
		}
		return Pause{}
	}
	start := &record.Start{
		Head: b.First, Terms: b.Terms.hashes(), Replanned: b.Replanned.hashes(), Unplanned: b.Unplanned,
	}
	found, err := b.findChanges(ctx, s)
	switch {
	case err != nil || found.unchecked != "":
	case b.Paused: // the baseline stays, so that the next start still says what changed meanwhile
		found.dropPauseChanges()
	default:
		b.Claimed = slices.Collect(maps.Values(found.changes))
		err = b.advance(ctx, found)
	}
	if err != nil {
		start.Unchecked = "git failed when the session was paused"
		return Pause{Start: start}
	}
	b.Paused, start.Unchecked = true, found.unchecked
	return Pause{Start: start, Work: found.work(), baseline: b}
}

// Save notes in this checkout that the session is paused, or dropped.
func (p Pause) Save(s Subject, dropped bool) error {
	if p.baseline == nil {
		return nil
	}
	p.baseline.Dropped = dropped
	return p.baseline.Save(s)
}
