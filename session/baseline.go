package session

import (
	"context"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
)

// A beginning is how things stood when the active session was first started,
// in this checkout or in the one that paused it.
type beginning struct {
	*record.Baseline                   // nil if the session was never started
	carried          map[string]string // the files that it had changed by its last pause
	closes           string            // the folder of its records: a commit that adds one is its work, wherever it was made
}

// beginning prefers the earlier of the local baseline and a pause record's, so
// that neither a fresh clone nor a deleted local folder can reset it.
func (p *place) beginning() (beginning, error) {
	local, err := p.root.Baseline(p.pointer.Section, p.number())
	if err != nil {
		return beginning{}, err
	}
	begun := beginning{Baseline: local, closes: record.ClosesDir(p.pointer.Section)}
	for entry, err := range history(p.root, p.pointer.Section) {
		switch {
		case err != nil:
			return beginning{}, err
		case entry.Session != p.number():
		case (entry.Outcome == record.Done || entry.Outcome == record.Dropped) && entry.Previous != p.pointer.LastClose:
			return begun, nil // anything older is from before the session was reopened
		case entry.Baseline != nil:
			if begun.carried == nil {
				begun.carried = entry.Changed
			}
			if begun.Baseline == nil || entry.Baseline.At.Before(begun.At) {
				begun.Baseline = entry.Baseline
			}
		}
	}
	return begun, nil
}

// baselineToKeep returns the active session's baseline, taking one if it has none.
func (p *place) baselineToKeep(ctx context.Context) (*record.Baseline, error) {
	if begun, err := p.beginning(); err != nil || begun.Baseline != nil {
		return begun.Baseline, err
	}
	baseline := &record.Baseline{At: time.Now().UTC(), Terms: p.session.Terms()}
	repo, ok, err := watchingRepo(ctx, p.root)
	if !ok {
		return baseline, err
	}
	status, err := repo.Status(ctx, p.root.GitPrefix())
	if err != nil {
		return nil, err
	}
	baseline.Git, baseline.Head = true, status.Head
	baseline.Dirty, err = p.root.Fingerprints(ctx, slices.DeleteFunc(status.Dirty, record.InRecord))
	return baseline, err
}

// blinded returns a baseline that is fit to commit: the names of files that were
// already dirty are nobody else's business, so it holds only their digests.
func blinded(baseline *record.Baseline) *record.Baseline {
	public := *baseline
	public.Dirty = make(map[string]string, len(baseline.Dirty))
	for name, fingerprint := range baseline.Dirty {
		if !isBlind(name) {
			name = blindName(name)
		}
		public.Dirty[name] = fingerprint
	}
	return &public
}

// A blind name begins with a slash, as no path from git does.
func blindName(name string) string { return "/" + record.Digest([]byte(name)) }
func isBlind(name string) bool     { return name == "" || name[0] == '/' }

// weakened returns the steps and checks of the baseline that the block no longer has.
func weakened(before, now record.Terms) []string {
	var lost []string
	for _, step := range missingFrom(now.Steps, before.Steps) {
		lost = append(lost, "step: "+step)
	}
	for _, check := range missingFrom(now.Checks, before.Checks) {
		lost = append(lost, string(check.Kind)+" check: "+check.Text)
	}
	return lost
}

// missingFrom returns the items of want that have lacks, counting repeats.
func missingFrom[T comparable](have, want []T) []T {
	spare := make(map[T]int, len(have))
	for _, item := range have {
		spare[item]++
	}
	var missing []T
	for _, item := range want {
		if spare[item]--; spare[item] < 0 {
			missing = append(missing, item)
		}
	}
	return missing
}
