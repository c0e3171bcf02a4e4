package history_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/history"
)

// cardOf returns a card with one session for each goal.
func cardOf(goals ...string) *card.Card {
	plan := &card.Card{Slug: "s"}
	for i, goal := range goals {
		plan.Sessions = append(plan.Sessions, &card.Session{Number: i + 1, Goal: goal, Status: card.StatusOpen})
	}
	return plan
}

// A branch is a set of records by name, with the blockers that were ever given and cleared in them.
type branch struct {
	records        map[string]*record.Close
	given, cleared map[string]bool
}

func newBranch() *branch {
	return &branch{make(map[string]*record.Close), make(map[string]bool), make(map[string]bool)}
}

func (b *branch) section(plan *card.Card) *history.Section {
	var records []*record.Close
	for _, name := range slices.Sorted(maps.Keys(b.records)) {
		records = append(records, b.records[name])
	}
	return history.Of(plan, records)
}

// add files a record of a session under a name.
func (b *branch) add(plan *card.Card, number int, name string, outcome record.Outcome, handoff record.Handoff) {
	entry := b.section(plan).NewRecord(outcome, plan.Session(number), "")
	entry.Format, entry.Path, entry.Handoff = record.Format, layout.ClosesDir("s")+"/"+name+".json", handoff
	b.records[name] = entry
}

func (b *branch) merge(other *branch) {
	maps.Copy(b.records, other.records)
	maps.Copy(b.given, other.given)
	maps.Copy(b.cleared, other.cleared)
}

func TestHandoff_IsWhatWasGivenAndNotClearedWhateverTheNames(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		plan, branches := cardOf("One"), []*branch{newBranch(), newBranch(), newBranch()}
		for step := range rapid.IntRange(1, 30).Draw(t, "steps") {
			b := rapid.SampledFrom(branches).Draw(t, "branch")
			if rapid.Bool().Draw(t, "merge") {
				b.merge(rapid.SampledFrom(branches).Draw(t, "other"))
			} else {
				name := fmt.Sprint(rapid.IntRange(10, 99).Draw(t, "clock"), "-", step)
				handoff := b.section(plan).Handoff(plan.Sessions[0])
				handoff.Blockers = slices.DeleteFunc(handoff.Blockers, func(blocker string) bool {
					b.cleared[blocker] = rapid.Bool().Draw(t, "clear")
					return b.cleared[blocker]
				})
				maps.DeleteFunc(b.cleared, func(_ string, cleared bool) bool { return !cleared })
				handoff.Blockers, b.given[name] = append(handoff.Blockers, name), true
				b.add(plan, 1, name, record.Paused, handoff)
				if heads := b.section(plan).Heads(plan.Sessions[0]); len(heads) != 1 {
					t.Fatalf("a pause left %d heads", len(heads))
				}
			}
			want := slices.Sorted(maps.Keys(b.given))
			want = slices.DeleteFunc(want, func(blocker string) bool { return b.cleared[blocker] })
			got := b.section(plan).Handoff(plan.Sessions[0]).Blockers
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("the blockers are %v, want %v", got, want)
			}
		}
	})
}

func TestHandoff_FollowsItsSessionThroughAnyReordering(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		goals, b := []string{"One", "Two", "Three", "Four"}, newBranch()
		for i, goal := range goals {
			b.add(cardOf(goals...), i+1, goal, record.Paused, record.Handoff{Next: "For " + goal})
		}
		section := b.section(cardOf(rapid.Permutation(append(goals, "New")).Draw(t, "order")...))
		for _, session := range section.Sessions {
			want := strings.TrimSuffix("For "+session.Goal, "For New")
			if got := section.Handoff(session).Next; got != want {
				t.Fatalf("%s has %q", session.Goal, got)
			}
		}
	})
}

func TestHandoff_NoDamageToParentsHidesTheNewest(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		plan, b, names := cardOf("One"), newBranch(), []string{"a", "b", "c", "d"}
		for _, name := range names {
			b.add(plan, 1, name, record.Paused, record.Handoff{Next: name})
		}
		parent := rapid.SampledFrom([]string{"a.json", "b.json", "c.json", "lost.json"})
		for _, name := range names[:3] {
			b.records[name].Parents = rapid.SliceOfN(parent, 0, 2).Draw(t, "parents")
		}
		handoff := b.section(plan).Handoff(plan.Sessions[0])
		if !strings.HasPrefix(handoff.Next, "d") {
			t.Fatalf("the handoff is %q", handoff.Next)
		}
		b.add(plan, 1, "0", record.Paused, handoff)
		if mended := b.section(plan); len(mended.Unlinked) > 0 || len(mended.Heads(plan.Sessions[0])) != 1 {
			t.Fatalf("a pause did not mend it: %v", mended.Unlinked)
		}
	})
}

func TestUnlinked_NamesAGapThatBringsBackAnOldHandoff(t *testing.T) {
	t.Parallel()
	plan, b := cardOf("One"), newBranch()
	for _, name := range []string{"a", "b", "c", "d"} {
		b.add(plan, 1, name, record.Paused, record.Handoff{Next: name})
	}
	delete(b.records, "b")
	if got := b.section(plan).Unlinked; len(got) != 1 || got[0].Path != b.records["c"].Path {
		t.Errorf("got %v, want the record after the gap", got)
	}
}

func TestEnding_MustComeAfterAnyReopening(t *testing.T) {
	t.Parallel()
	plan, b := cardOf("One"), newBranch()
	plan.Sessions[0].Status = card.StatusDone
	for _, step := range []struct {
		name     string // against the order of events
		outcome  record.Outcome
		finished bool
	}{{"d", record.Dropped, false}, {"c", record.Done, true}, {"b", record.Paused, false}, {"a", record.Done, true}} {
		b.add(plan, 1, step.name, step.outcome, record.Handoff{})
		if got := b.section(plan).Finished(); got != step.finished {
			t.Errorf("after a record that says %s, finished is %v", step.outcome, got)
		}
	}
}

func TestJoin_AddsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	for other, want := range map[string]string{
		"": "Write tests first", "Write tests first": "Write tests first",
		"Write tests": "Write tests first; also: Write tests",
	} {
		got := history.Join(record.Handoff{Next: "Write tests first"}, record.Handoff{Next: other})
		if got.Next != want {
			t.Errorf("with %q: got %q, want %q", other, got.Next, want)
		}
	}
}
