package session

import (
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// PauseOptions are what a pause adds to the handoff.
type PauseOptions struct {
	Next     string   // empty keeps the present one
	Blockers []string // join those that are there
	Reading  []string // replaces the list, but for its decisions
	Unblock  bool     // first clears the blockers
}

// Paused is the handoff that a pause saved.
type Paused struct {
	Record   string   `json:"record"` // empty with no active section
	Section  string   `json:"section"`
	Session  int      `json:"session"`
	Next     string   `json:"next"`
	Blockers []string `json:"blockers"`
	Reading  []string `json:"reading"`
}

// Pause saves the handoff and sets the mode to idle. It claims nothing, so it
// works whatever else is wrong with the record.
func Pause(ctx context.Context, root *store.Root, options PauseOptions) (Paused, error) {
	reading, err := glob.FromFlag("--read", options.Reading)
	if err != nil {
		return Paused{}, err
	}
	var paused Paused
	err = root.Update(ctx, func(w store.Writer) error {
		here, err := locateForChange(root)
		if err != nil {
			return err
		}
		to := here.current()
		if next := strings.TrimSpace(options.Next); next != "" {
			to.Next = next
		}
		if options.Unblock {
			to.Blockers = nil
		}
		to.Blockers = lists.Union(to.Blockers, lists.Trimmed(options.Blockers))
		if len(reading) > 0 {
			to.Reading = lists.Union(reading, slices.DeleteFunc(to.Reading, func(name string) bool { return !strings.HasPrefix(name, layout.DecisionsDir+"/") }))
		}
		paused = Paused{"", to.Section, to.Session, to.Next, lists.OrEmpty(to.Blockers), lists.OrEmpty(to.Reading)}
		var files batch
		lastClose := here.pointer.LastClose
		if here.hasFolder() {
			entry, err := here.pauseRecord(ctx, to.Section, to)
			if err != nil {
				return err
			}
			files.add(entry.File())
			paused.Record, lastClose = entry.Path, entry.Path
		}
		files.add(here.pointer.Edit(to.Handoff, record.Idle, lastClose))
		files.add(record.Checkout{Mode: record.Idle}.File())
		return files.write(w)
	})
	return paused, err
}
