package session

import (
	"cmp"
	"context"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// newestFirst yields a section's close records, newest first, reading each only when
// it is asked for. It passes over malformed ones, which verification reports.
func newestFirst(root *store.Root, slug string) iter.Seq2[*record.Close, error] {
	return func(yield func(*record.Close, error) bool) {
		names, err := record.CloseFiles(root, slug)
		if err != nil && problem.From(err) == nil {
			yield(nil, err)
			return
		}
		for _, name := range slices.Backward(names) {
			if entry, err := record.ReadClose(root, name); problem.From(err) == nil && !yield(entry, err) {
				return
			}
		}
	}
}

// A destination is a handoff to put in the pointer, with what the checkout
// needs to tell later whether the work has moved past it.
type destination struct {
	record.Handoff
	ticked int
	parked bool          // its session must be replanned, so the pointer stops short of it
	from   *record.Close // the record that saved it, if one did
}

// freshHandoff is where a session begins.
func freshHandoff(plan *card.Card, session *card.Session, decisions []*record.Decision) destination {
	if session == nil {
		return destination{Handoff: record.Handoff{Section: plan.Slug}}
	}
	next, _ := session.FirstOpenStep()
	reading := slices.DeleteFunc(card.Paths(session.Read), glob.Escapes)
	return destination{ticked: session.Ticked(), Handoff: record.Handoff{
		Section: plan.Slug, Session: session.Number, Next: next,
		Reading: lists.Union(reading, bindingDecisions(session, decisions)),
	}}
}

// bindingDecisions returns the files of the most specific standing decisions
// whose paths overlap what the session changes.
func bindingDecisions(session *card.Session, decisions []*record.Decision) []string {
	const most = 5
	type match struct {
		*record.Decision
		specificity int
	}
	var matches []match
	for _, decision := range decisions {
		best := -1
		for _, pattern := range decision.Paths {
			if slices.ContainsFunc(session.Changes, func(change card.PathItem) bool { return glob.Overlap(pattern, change.Path) }) {
				best = max(best, glob.Specificity(pattern))
			}
		}
		if best >= 0 && decision.Standing() {
			matches = append(matches, match{decision, best})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.specificity, a.specificity), b.Date.Compare(a.Date))
	})
	var files []string
	for _, match := range matches[:min(len(matches), most)] {
		files = append(files, match.Path)
	}
	return files
}

// standing returns the records of a section that hand off to one of its sessions
// and that no other has replaced, newest first. Only a merge leaves more than one.
func standing(root *store.Root, slug string, number int) ([]*record.Close, error) {
	var entries []*record.Close
	replaced := make(map[string]bool)
	for entry, err := range newestFirst(root, slug) {
		if err != nil {
			return nil, err
		}
		if entry.Handoff.Section != slug || entry.Handoff.Session != number {
			continue
		}
		if !replaced[path.Base(entry.Path)] {
			entries = append(entries, entry)
		}
		if entry.Replaces == nil {
			break
		}
		for _, name := range entry.Replaces {
			replaced[name] = true
		}
	}
	return entries, nil
}

// savedHandoffs returns the standing records of an open session of a card: the
// one with that number or, for 0, the one that was handed over last.
func savedHandoffs(root *store.Root, card *card.Card, number int) ([]*record.Close, error) {
	for entry, err := range newestFirst(root, card.Slug) {
		if err != nil {
			return nil, err
		}
		if session := history.OpenSessionOf(card, entry.Handoff); session != nil && (number == 0 || number == session.Number) {
			return standing(root, card.Slug, entry.Handoff.Session)
		}
	}
	return nil, nil
}

// takeUp returns where to resume a session of a card, or for 0 the card: at its
// last handoff on every branch, with any decisions filed since, or else at its beginning.
func takeUp(root *store.Root, card *card.Card, number int, decisions []*record.Decision) (destination, error) {
	saved, err := savedHandoffs(root, card, number)
	if len(saved) == 0 {
		return freshHandoff(card, card.Session(number), decisions), err
	}
	session := card.Session(saved[0].Handoff.Session)
	fresh := freshHandoff(card, session, nil)
	to := destination{Handoff: record.Handoff{Section: card.Slug, Session: session.Number}, ticked: fresh.ticked, from: saved[0]}
	for _, entry := range saved {
		to.absorb(entry.Handoff, fresh.Next)
	}
	if len(to.Reading) == 0 {
		to.Reading = fresh.Reading
	}
	// Ticks that a merge brought together say nothing of either branch's next action.
	if len(saved) == 1 && fresh.ticked > to.from.Ticked {
		to.Next = fresh.Next
	}
	to.Reading = lists.Union(to.Reading, bindingDecisions(session, decisions))
	return to, nil
}

const otherBranch = "; from the other branch: "

// absorb joins another handoff of the session, so that neither is lost. The first
// open step, which the card holds anyway, is the next action only if there is no other.
func (d *destination) absorb(other record.Handoff, firstStep string) {
	actions := lists.Union(strings.Split(d.Next, otherBranch), strings.Split(other.Next, otherBranch))
	actions = slices.DeleteFunc(actions, func(action string) bool { return action == "" || action == firstStep })
	d.Next = cmp.Or(strings.Join(actions, otherBranch), firstStep)
	d.Blockers, d.Reading = lists.Union(d.Blockers, other.Blockers), lists.Union(d.Reading, other.Reading)
}

// newRecord begins a record in a section's folder, dated after every record
// that is there, whatever the clocks of other machines said.
func (p *place) newRecord(outcome record.Outcome, slug string, number int, to destination) (*record.Close, error) {
	entry := &record.Close{
		Outcome: outcome, Section: slug, Session: number, At: time.Now(), Previous: p.pointer.LastClose,
		Handoff: to.Handoff, Parked: to.parked, Ticked: to.ticked, Seen: make(map[string]string),
	}
	for latest, err := range newestFirst(p.root, slug) {
		if err != nil {
			return nil, err
		}
		entry.At = later(entry.At, latest.At)
		break
	}
	if to.Section == slug {
		earlier, err := standing(p.root, slug, to.Session)
		if err != nil {
			return nil, err
		}
		entry.Replaces = make([]string, len(earlier))
		for i, replaced := range earlier {
			entry.Replaces[i] = path.Base(replaced.Path)
		}
	}
	for _, name := range watchedReading(to.Reading) {
		entry.Seen[name] = p.root.Fingerprint(name)
	}
	return entry, nil
}

// later returns moment, moved if need be so that its record sorts after the other's.
func later(moment, other time.Time) time.Time {
	if least := other.Add(time.Millisecond); moment.Before(least) {
		return least
	}
	return moment
}

// watchedReading returns the files of a reading list whose changes are noticed.
// They are hashed at every look, so there is a limit.
func watchedReading(reading []string) []string {
	const most = 32
	watched := slices.DeleteFunc(slices.Clone(reading), func(name string) bool { return glob.IsURL(name) || glob.Escapes(name) })
	return watched[:min(len(watched), most)]
}

// current returns the active handoff as it stands now.
func (p *place) current() destination {
	to := destination{Handoff: p.handoff}
	to.Session, to.Next, to.Reading = p.number(), p.next(p.lastClose()), p.reading()
	to.Reading = slices.DeleteFunc(slices.Clone(to.Reading), glob.Escapes)
	if p.session != nil {
		to.ticked = p.session.Ticked()
	}
	return to
}

// pauseRecord returns the record that saves a handoff in a section's folder,
// with the active session's baseline if it has one.
func (p *place) pauseRecord(ctx context.Context, folder string, to destination) (*record.Close, error) {
	if folder != p.pointer.Section {
		return p.newRecord(record.Paused, folder, 0, to)
	}
	entry, err := p.newRecord(record.Paused, folder, p.number(), to)
	if err != nil {
		return nil, err
	}
	// Trouble with the baseline or with git must not cost the handoff. The
	// baseline stays where it is, and close will meet the same trouble and say so.
	if begun, err := p.beginning(); err == nil && begun.Baseline != nil {
		entry.Baseline, entry.Changed = blinded(begun.Baseline), begun.carried
		if work, err := survey(ctx, p.root, begun); err == nil && work.unchecked == "" {
			entry.Changed = work.changed
		}
	}
	return entry, nil
}

// displace returns the record that saves the pointer's handoff before it moves
// to another, or nil if there is nothing that the cards and records do not hold.
// A note that belongs to no card is filed with the section that replaces it.
func (p *place) displace(ctx context.Context, replacement string, decisions []*record.Decision) (*record.Close, error) {
	to, folder := p.current(), replacement
	var known destination
	if p.hasFolder() {
		folder = p.pointer.Section
	}
	if p.card != nil {
		var err error
		if known, err = takeUp(p.root, p.card, 0, decisions); err != nil {
			return nil, err
		}
	}
	news := to.Next != "" && to.Next != known.Next || !slices.Equal(to.Blockers, known.Blockers) ||
		len(lists.Union(known.Reading, to.Reading)) > len(known.Reading) || p.open() && to.Session != known.Session
	if !news && !p.startedHere() {
		return nil, nil
	}
	return p.pauseRecord(ctx, folder, to)
}
