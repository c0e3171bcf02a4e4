package session

import (
	"cmp"
	"context"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
	"github.com/coldstart/coldstart/session/proof"
	"github.com/coldstart/coldstart/session/reading"
)

// PauseOptions are what a pause adds to the handoff.
type PauseOptions struct {
	Section  string   // empty: the active one
	Next     string   // empty keeps the present one
	Blockers []string // join those that are there
	Reading  []string // replaces the list
	Unblock  bool     // first clears the blockers
	Branch   string   // the branch that the record is for, if it is not the one that is checked out
}

// Paused is the handoff that a pause saved.
type Paused struct {
	Record   string   `json:"record"` // empty if there was nothing to file
	Section  string   `json:"section"`
	Session  int      `json:"session"`
	Next     string   `json:"next"`
	Blockers []string `json:"blockers"`
	Reading  []string `json:"reading"`

	// NotStarted is set for a session that could be built and has no baseline, so the record carries no work.
	NotStarted bool `json:"not_started"`
}

// Pause saves a session's handoff and sets the mode to idle. It marks nothing done, so
// it works whatever else is wrong with the record. A build of another section goes on.
func Pause(ctx context.Context, root *store.Root, options PauseOptions) (Paused, error) {
	list, err := glob.FromFlag("--read", options.Reading)
	if err != nil {
		return Paused{}, err
	}
	var paused Paused
	err = root.Update(ctx, func(w store.Writer) error {
		here, err := pointer.Locate(ctx, root)
		if err != nil {
			return err
		}
		at, err := positionOf(here, options.Section)
		if err != nil {
			return err
		} else if at.Section != nil && at.Section.Finished() {
			return errFinished(at.Section)
		}
		options.applyTo(&at.Handoff, list)
		at.Branch = cmp.Or(options.Branch, at.Branch)
		var files batch
		// A section that was neither named, started nor given a handoff gets no record.
		if at.Section != nil && (options.Section != "" || at.Unsaved() || len(at.Section.Heads(at.Session)) > 1 ||
			at.Session != nil && proof.Running(subjectAt(at))) {
			paused.Record = files.addHandoff(ctx, at, record.Paused, files.pauseBaseline(ctx, at))
		} else if at.Section == nil {
			files.addNote(append([]string{options.Next}, options.Blockers...)...)
		}
		if at == here || !here.Building() {
			at.Mode = record.Idle
			files.addPointer(w, files.switchTo(ctx, here, at))
		}
		paused.Section, paused.Session, paused.Next = at.Handoff.Section, at.Handoff.Session, at.Handoff.Next
		paused.Blockers, paused.Reading = lists.OrEmpty(at.Handoff.Blockers), lists.OrEmpty(at.Handoff.Reading)
		if err := files.write(w); err != nil || at.Session == nil {
			return err
		}
		paused.NotStarted = !at.IsStub() && !proof.Started(subjectAt(at))
		if paused.Next == "" {
			paused.Next, _ = at.Session.FirstOpenStep()
		}
		// The handoff is saved, whatever is wrong with the decisions.
		list, _ := reading.ListAndCache(ctx, root, readingAt(at))
		paused.Reading = lists.OrEmpty(list)
		return nil
	})
	return paused, err
}

func (o PauseOptions) applyTo(handoff *record.Handoff, list []string) {
	if next := lists.Trimmed([]string{o.Next}); len(next) > 0 {
		handoff.Next = next[0]
	}
	if o.Unblock {
		handoff.Blockers = nil
	}
	if handoff.Blockers = lists.Union(handoff.Blockers, lists.Trimmed(o.Blockers)); len(list) > 0 {
		handoff.Reading = list
	}
}
