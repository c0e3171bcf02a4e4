package proof

import (
	"context"
	"maps"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
)

// A Pause is what a record carries of a session that is put down, for any checkout to go on from.
type Pause struct {
	Start *record.Start // nil if the session was never started
	record.Work

	baseline *Baseline
}

// PutDown works out a pause. Trouble with the baseline or with git must not cost
// the handoff, so it has no error: the close will meet the same trouble, and say so.
func PutDown(ctx context.Context, s Subject) Pause {
	b, _ := Load(ctx, s)
	if b == nil {
		return Pause{}
	}
	pause := Pause{Start: &record.Start{Head: b.Head, Terms: b.Terms.hashes()}, baseline: b}
	found, err := b.survey(ctx, s)
	if err == nil && found.unchecked == "" && b.Paused {
		// It was put down already, so what changed outside Changes since is not its own.
		own, outside := setOf(b.Own), setOf(found.outside(s))
		maps.DeleteFunc(found.changes, func(path string, _ git.Change) bool { return outside[path] && !own[path] })
	} else if err == nil && found.unchecked == "" {
		b.Own, b.Paused = found.paths(), true
		err = b.advance(ctx, found)
	}
	if err != nil {
		pause.Start.Unchecked, pause.baseline = "git failed when the session was paused", nil
		return pause
	}
	b.Paused, pause.Start.Unchecked, pause.Work = true, found.unchecked, found.work(s)
	return pause
}

// Save notes in this checkout that the session is put down, or given up.
func (p Pause) Save(s Subject, dropped bool) error {
	if p.baseline == nil {
		return nil
	}
	p.baseline.Dropped = dropped
	return p.baseline.Save(s)
}
