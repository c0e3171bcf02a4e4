package session

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// A beginning is how things stood when the active session was first started,
// in this checkout or in the one that paused it.
type beginning struct {
	*record.Baseline                   // nil if the session was never started
	carried          map[string]string // the files that it had changed by its last pause
	closes           string            // the folder of its records: a commit that adds one is its work, wherever it was made
}

// beginning returns the earliest of the session's baselines, local or carried by
// a pause, so that no fresh clone, deleted local folder or new name can reset it.
func (p *place) beginning() (beginning, error) {
	begun := beginning{closes: layout.ClosesDir(p.pointer.Section)}
	active := record.SessionID{Section: p.pointer.Section, Number: p.number()}
	ended := make(map[int]time.Time) // what is older is from before a session was reopened
	for entry, err := range newestFirst(p.root, active.Section) {
		switch {
		case err != nil:
			return beginning{}, err
		case !ended[entry.Session].IsZero():
		case (entry.Outcome == record.Done || entry.Outcome == record.Dropped) && entry.Previous != p.pointer.LastClose:
			ended[entry.Session] = entry.At
		case entry.Baseline == nil:
		case entry.Session == active.Number || p.wasCalled(record.SessionID{Section: active.Section, Number: entry.Session}, entry.Baseline):
			if begun.carried == nil {
				begun.carried = entry.Changed
			}
			begun.consider(entry.Baseline)
		}
	}
	sessions, err := record.Baselined(p.root)
	for _, id := range sessions {
		local, err := record.ReadBaseline(p.root, id.Section, id.Number)
		if id == active && err != nil {
			return beginning{}, err
		} else if local != nil && (id == active || local.At.After(ended[active.Number]) && p.wasCalled(id, local)) {
			begun.consider(local)
		}
	}
	return begun, err
}

// consider takes a baseline that is no later than the one in hand. A local one
// comes last, and so wins a tie: it still has the names of its dirty files.
func (b *beginning) consider(baseline *record.Baseline) {
	if b.Baseline == nil || !baseline.At.After(b.At) {
		b.Baseline = baseline
	}
}

// wasCalled reports whether the active session is the one that took a baseline
// under another section's name or another number, and no longer goes by them.
func (p *place) wasCalled(id record.SessionID, baseline *record.Baseline) bool {
	matches := func(session *card.Session) bool {
		return session != nil && (session.Goal == baseline.Goal || id.Section == p.pointer.Section && slices.Equal(session.Terms().Steps, baseline.Steps))
	}
	if !matches(p.session) {
		return false
	}
	card, err := card.Read(p.root, id.Section)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !matches(card.Session(id.Number))
}

// baselineToKeep returns the active session's baseline, taking one if it has none.
func (p *place) baselineToKeep(ctx context.Context) (*record.Baseline, error) {
	if begun, err := p.beginning(); err != nil || begun.Baseline != nil {
		return begun.Baseline, err
	}
	config, _ := record.ReadConfig(p.root) // a broken one must not cost the announcement, and close will report it
	baseline := &record.Baseline{At: time.Now().UTC(), Terms: p.session.Terms(), Gates: config.Gates()}
	repo, ok, err := watchingRepo(ctx, p.root)
	if !ok {
		return baseline, err
	}
	status, err := repo.Status(ctx, p.root.GitPrefix())
	if err != nil {
		return nil, err
	}
	baseline.Git, baseline.Head = true, status.Head
	baseline.Dirty, err = p.root.Fingerprints(ctx, slices.DeleteFunc(append(status.Dirty, status.Nested...), layout.InRecord))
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
func blindName(name string) string { return "/" + store.Digest([]byte(name)) }
func isBlind(name string) bool     { return name == "" || name[0] == '/' }

// weakened returns the steps and checks of the baseline that the block no longer has.
func weakened(before, now card.Terms) []string {
	var lost []string
	for _, step := range lists.Missing(now.Steps, before.Steps) {
		lost = append(lost, "step: "+step)
	}
	for _, check := range lists.Missing(now.Checks, before.Checks) {
		lost = append(lost, string(check.Kind)+" check: "+check.Text)
	}
	return lost
}
