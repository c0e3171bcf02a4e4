package loop

import (
	"cmp"
	"context"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
)

// No record that an agent writes is kept as it is, but the words of its handoffs are.

// readHandoff takes the words that the agent left for its own session. Any that it typed
// into the pointer for another session are saved as a record, for otherHandoffs to find.
func (j *job) readHandoff(ctx context.Context) {
	root, err := store.Open(j.dir())
	if err != nil {
		return
	}
	defer root.Close() //nolint:errcheck // each write was checked
	handoff := j.state.Handoff
	if section, _ := history.Read(root, j.slug); section != nil && section.Session(j.state.Number) != nil {
		handoff = section.Handoff(section.Session(j.state.Number))
	}
	switch here, err := pointer.Locate(ctx, root); {
	case err != nil:
	case here.Slug() == j.slug && here.Handoff.Session == j.state.Number:
		handoff = here.Handoff
	case here.Unsaved():
		if _, err := session.Pause(ctx, root, session.PauseOptions{}); err != nil {
			j.tell(Step, "the handoff for "+here.Slug()+" could not be saved: "+err.Error())
		}
	}
	handoff.Next = cmp.Or(handoff.Next, j.state.Handoff.Next)
	j.state.Handoff = handoff
}

// otherHandoffs returns records of the words that the agent left for other sessions.
// Changes are all that it made, and kept is the tree of those that count.
func (j *job) otherHandoffs(ctx context.Context, changes []git.Change, kept string) ([]git.Entry, error) {
	var slugs, added []string
	for _, change := range j.inProject(changes) {
		if role, slug := layout.RoleOf(change.Path); role == layout.CloseRole && !change.Old.Exists() {
			slugs, added = lists.Union(slugs, []string{slug}), append(added, change.Path)
		}
	}
	if len(slugs) == 0 {
		return nil, nil
	}
	root, err := store.Open(j.dir())
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // read only
	var entries []git.Entry
	for _, slug := range slugs {
		section, _ := history.Read(root, slug) // a malformed card still has its records
		cards, err := j.git.Find(ctx, kept+":"+j.prefix+layout.CardFile(slug))
		if err != nil {
			return nil, err
		} else if section == nil || cards[0] == "" {
			continue
		}
		for _, handoff := range addedHandoffs(section, added) {
			if slug == j.slug && handoff.Session == j.state.Number {
				continue
			}
			entry, err := j.storeRecord(ctx, handoff)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (j *job) storeRecord(ctx context.Context, entry *record.Close) (git.Entry, error) {
	file, err := entry.File()
	if err != nil {
		return git.Entry{}, err
	}
	id, err := j.git.Store(ctx, string(file.Content))
	return git.Entry{Path: j.prefix + file.Path, Version: git.Version{Mode: git.PlainFile, ID: id}}, err
}

// addedHandoffs returns, for each session, a record of what the added records say and the others do not.
// It has no parents and lists no work, so it can neither lift a blocker nor change how a session is judged.
func addedHandoffs(section *history.Section, added []string) []*record.Close {
	isAdded := func(entry *record.Close) bool { return slices.Contains(added, entry.Path) }
	before := history.Of(section.Card, slices.DeleteFunc(slices.Clone(section.Records), isAdded))
	var handoffs []*record.Close
	for _, planned := range append([]*card.Session{nil}, section.Sessions...) {
		heads := section.Heads(planned)
		words := history.Without(section.Handoff(planned), before.Handoff(planned))
		if i := slices.IndexFunc(heads, isAdded); i >= 0 && words.HasWords() {
			// With the name and time of the agent's record, the next attempt gives the same file.
			handoffs = append(handoffs, &record.Close{
				Source: heads[i].Source, At: heads[i].At, Outcome: record.Planned,
				Section: section.Slug, Session: heads[i].Session, Key: heads[i].Key, Handoff: words,
			})
		}
	}
	return handoffs
}
