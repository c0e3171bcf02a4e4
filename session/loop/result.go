package loop

import (
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/queue"
)

// A Result is the outcome of a run.
type Result struct {
	Branch    string    `json:"branch"` // empty if there was nothing to take
	Since     string    `json:"since"`  // the commit that the branch grew from
	Merged    int       `json:"merged"` // sessions on the branch
	Sections  []Section `json:"sections"`
	FollowUps []string  `json:"follow_ups"`        // sections that the agents have added, or added to
	Stopped   string    `json:"stopped,omitempty"` // why the run ended with work left
	Dollars   float64   `json:"cost_usd,omitempty"`

	Order      []Turn `json:"order,omitempty"` // of a dry run
	Incomplete bool   `json:"-"`               // work that was taken or named is not done
}

// An Outcome is what became of a section.
type Outcome string

// The outcomes.
const (
	Done        Outcome = "done"
	NeedsPerson Outcome = "needs-person"
	Failed      Outcome = "failed"
	NotStarted  Outcome = "not-started"
)

// A Section is one that the run was given.
type Section struct {
	Slug     string  `json:"slug"`
	Outcome  Outcome `json:"outcome"`
	Attempts int     `json:"attempts"`
	Reason   string  `json:"reason"`           // why it is not done; if it is, its caveats
	Branch   string  `json:"branch,omitempty"` // holds its unfinished work
	Log      string  `json:"log,omitempty"`    // of its last attempt
}

// A Turn is a session that a run would take. Those of one round run side by side.
type Turn struct {
	Round   int    `json:"round"`
	Slug    string `json:"slug"`
	Session int    `json:"session"`
	Command string `json:"command"`
}

func (r *runner) summarize(ctx context.Context, stopped error) (Result, error) {
	q, err := r.loadQueue(ctx)
	if err != nil {
		return Result{}, err
	}
	run := r.journal.Read()
	result := Result{Since: run.Start, Sections: []Section{}, FollowUps: []string{}, Dollars: r.agent.Spent()}
	if r.begun || len(run.Sections) > 0 {
		result.Branch = runBranch(r.journal)
	}
	for _, section := range run.Sections {
		result.Merged += section.Done
	}
	if stopped != nil {
		result.Stopped, result.Incomplete = stopped.Error(), true
	}
	for _, slug := range r.plan.wanted {
		section := r.describe(slug, q.Find(slug), result.Stopped)
		result.Sections = append(result.Sections, section)
		if section.Outcome != Done && (section.Outcome != NotStarted || len(r.Sections) > 0) {
			result.Incomplete = true
		}
	}
	for _, section := range r.plan.tree.Cards {
		if planned, known := r.plan.planned[section.Slug]; !known || len(section.Sessions) > len(planned) {
			result.FollowUps = append(result.FollowUps, section.Slug)
		}
	}
	return result, nil
}

// describe says what became of a section. Its item is nil if it is finished, or malformed.
func (r *runner) describe(slug string, item *queue.Item, stopped string) Section {
	state := r.journal.Read().Sections[slug]
	section := Section{
		Slug: slug, Outcome: Outcome(state.Outcome), Attempts: state.Attempts, Reason: state.Reason, Log: state.Log,
	}
	if state.Saved != "" {
		section.Branch = r.job(r.journal, slug).workBranch()
	}
	switch {
	case section.Outcome != "":
	case state.Done > 0 && (item == nil || !r.plan.allows(slug, item.Session)):
		section.Outcome, section.Reason = Done, strings.Join(state.Caveats, "; ")
	case state.Done > 0 && !item.Startable():
		section.Outcome = NeedsPerson
		section.Reason = phrase.Count(state.Done, "session") + " done, but not the next: " +
			r.whyNotStarted(slug, item, stopped)
	case state.Log != "" && stopped != "":
		section.Outcome, section.Reason = Failed, "it was cut short: "+stopped
	default:
		section.Outcome, section.Reason = NotStarted, r.whyNotStarted(slug, item, stopped)
	}
	return section
}

// whyNotStarted says why a section's next session was not taken.
func (r *runner) whyNotStarted(slug string, item *queue.Item, stopped string) string {
	if item == nil {
		return "its card is malformed: " + summary(slug, r.plan.tree.Card(slug).Problems)
	}
	switch item.State() {
	case queue.Taken:
		return "it was begun in " + phrase.List(item.TakenBy, mostNamed)
	case queue.Blocked:
		return "blocked: " + strings.Join(item.Handoff.Blockers, "; ")
	case queue.Stub:
		return "it is a stub, lacking " + phrase.List(history.Lacks(item.Session), mostNamed)
	case queue.Waiting:
		return "it needs " + phrase.List(item.Waits, mostNamed)
	case queue.Ready:
	}
	switch {
	case !item.Startable():
		return "its card must be mended: " + item.Session.Rework()
	case r.DryRun:
		return "this is a dry run"
	case stopped != "":
		return stopped
	}
	return "another run has it"
}

// dryRun works out the order of work, as if each session took as long as any other and ended as done.
func (r *runner) dryRun(ctx context.Context) (Result, error) {
	result, err := r.summarize(ctx, nil)
	if err != nil {
		return result, err
	}
	q, err := r.loadQueue(ctx)
	if err != nil {
		return result, err
	}
	result.Incomplete = false
	mayTake := func(item *queue.Item) bool {
		return item.Startable() && r.plan.allows(item.Section.Slug, item.Session) && !item.Session.NeedsRework()
	}
	for round := 1; ; round++ {
		items := r.pick(q, nil, mayTake)
		if len(items) == 0 {
			return result, nil
		}
		for _, item := range items {
			command := r.agent.CommandLine(r.allowedCommands(item.Session))
			result.Order = append(result.Order, Turn{round, item.Section.Slug, item.Session.Number, command})
			assumeDone(q, item)
		}
	}
}

// assumeDone moves a queue past an item's session.
func assumeDone(q *queue.Queue, item *queue.Item) {
	section := item.Section
	later := section.Sessions[slices.Index(section.Sessions, item.Session)+1:]
	if i := slices.IndexFunc(later, section.IsOpen); i >= 0 {
		item.Session, item.Handoff = later[i], section.Handoff(later[i])
		return
	}
	item.Session = nil
	for _, other := range q.Items {
		other.Waits = lists.Missing([]string{section.Slug}, other.Waits)
	}
}
