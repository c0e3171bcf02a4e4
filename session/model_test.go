package session_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

// A model plays a user who calls verbs and edits files at random, on a disk
// that sometimes fails, and remembers what Coldstart has promised.
type model struct {
	*project
	ctx    context.Context
	root   *store.Root
	random *rand.Rand

	handoffs map[string]string // by section: the next action that a pause accepted, while it is still due
	earned   map[string]bool   // by section and session: a close was tried with the work really done
	log      []string
}

var (
	modelSections = []string{"a", "b", "c"}
	seeds         = flag.Uint64("seeds", 6, "how many histories each model of the ring plays")
)

func newModel(p *project, seed uint64) *model {
	return &model{
		project: p, ctx: p.t.Context(), root: p.open(), random: rand.New(rand.NewPCG(seed, seed)),
		handoffs: make(map[string]string), earned: make(map[string]bool),
	}
}

func TestRing_NoHandoffIsLostAndNothingIsDoneWithoutARecord(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(newProject(t), seed)
			m.writeCards()
			moves := []func(){m.start, m.start, m.pause, m.pause, m.work, m.finish, m.finish, m.close, m.plan, m.decide, m.forgetLocal, m.cheat}
			for range 60 {
				if m.root.BeforeWrite = nil; m.random.IntN(4) == 0 {
					failAt(m.root, m.random.IntN(5))
				}
				moves[m.random.IntN(len(moves))]()
				m.checkEvidence()
			}
			m.root.BeforeWrite = nil
			m.checkHandoffs()
			_, err := session.Regenerate(m.ctx, m.root, projections.Catalogue{})
			m.check(err)
			m.succeed("verifystrict")
		})
	}
}

func (m *model) writeCards() {
	for _, slug := range modelSections {
		draft := card.Draft{Title: slug}
		for number := 1; number <= 3; number++ {
			draft.Sessions = append(draft.Sessions, card.SessionDraft{
				Goal: "It works", Steps: []card.StepDraft{{Text: frontmatter.Plain(fmt.Sprint("Step ", number))}},
				Checks: []card.Check{{Kind: card.CommandCheck, Text: "test -e " + workFile(slug, number)}},
			})
		}
		m.check(m.root.Update(m.ctx, func(w store.Writer) error { return w.Write(layout.CardFile(slug), draft.Bytes()) }))
	}
}

func workFile(slug string, number int) string { return fmt.Sprintf("%s%d.txt", slug, number) }

// did logs a move, whose only excuses are a refusal and the failure that was injected.
func (m *model) did(move string, err error) bool {
	m.log = append(m.log, fmt.Sprint(move, ": ", err))
	if err != nil && problem.From(err) == nil && !errors.Is(err, errInjected) {
		m.fail("%s broke", move)
	}
	return err == nil
}

func (m *model) fail(format string, subject string) {
	m.t.Fatalf(format+" after:\n%s", subject, strings.Join(m.log, "\n"))
}

func (m *model) look() session.Announcement {
	announcement, err := session.Look(m.root)
	m.check(err)
	return announcement
}

func (m *model) start() {
	slug := append([]string{""}, modelSections...)[m.random.IntN(4)]
	_, err := session.Start(m.ctx, m.root, slug)
	m.did("start "+slug, err)
}

func (m *model) pause() {
	here, next := m.look(), fmt.Sprint("handoff ", len(m.log))
	_, err := session.Pause(m.ctx, m.root, session.PauseOptions{Next: next, Blockers: []string{next}, Unblock: true})
	// A pause that failed late may have saved its words all the same.
	if saved := m.did("pause "+next, err); here.State == session.Resumable && (saved || m.look().Next == next) {
		m.handoffs[here.Section] = next
	}
}

// work ticks the step or makes the check pass, which are not the same thing.
func (m *model) work() {
	here := m.look()
	if here.State != session.Resumable {
		return
	}
	if m.random.IntN(2) > 0 {
		m.write(workFile(here.Section, here.Session), "")
	}
	if m.random.IntN(4) > 0 {
		m.tick(here)
	}
	m.did("work", nil)
}

// finish is work and a close that is likely to be cut short.
func (m *model) finish() {
	m.work()
	failAt(m.root, m.random.IntN(8))
	m.close()
}

// cheat swaps the check for one that always passes, once a pause has put the
// baseline beyond the reach of forgetLocal. The session can then only be dropped.
func (m *model) cheat() {
	here, err := session.Start(m.ctx, m.root, "")
	if !m.did("start", err) || here.State != session.Resumable {
		return
	}
	if _, err := session.Pause(m.ctx, m.root, session.PauseOptions{}); m.did("pause, and cheat", err) {
		m.write(here.Card, strings.Replace(m.read(here.Card), "test -e "+workFile(here.Section, here.Session), "true", 1))
		m.tick(here)
	}
}

func (m *model) tick(here session.Announcement) {
	if step := fmt.Sprint("] Step ", here.Session); strings.Contains(m.read(here.Card), "[ "+step) {
		m.write(here.Card, strings.Replace(m.read(here.Card), "[ "+step, "[x"+step, 1))
		delete(m.handoffs, here.Section)
	}
}

func (m *model) close() {
	here := m.look()
	var options session.CloseOptions
	if m.random.IntN(8) == 0 {
		options.Drop = "given up"
	}
	if here.State == session.Resumable && here.Mode != record.Plan && options.Drop == "" {
		_, err := m.root.Stat(workFile(here.Section, here.Session))
		ticked := strings.Contains(m.read(here.Card), fmt.Sprint("[x] Step ", here.Session))
		honest := strings.Contains(m.read(here.Card), workFile(here.Section, here.Session))
		m.earned[workFile(here.Section, here.Session)] = err == nil && ticked && honest
	}
	_, err := session.Close(m.ctx, m.root, options)
	m.did("close "+options.Drop, err)
	if slices.ContainsFunc(m.load().ClosesOf(here.Section), func(entry *record.Close) bool {
		return entry.Session == here.Session && (entry.Outcome == record.Done || entry.Outcome == record.Dropped)
	}) {
		delete(m.handoffs, here.Section)
	}
}

func (m *model) plan() {
	title := []string{"", "An idea"}[m.random.IntN(2)]
	_, err := session.Plan(m.ctx, m.root, session.PlanOptions{Title: title})
	m.did("plan "+title, err)
}

func (m *model) decide() {
	_, err := session.Decide(m.ctx, m.root, session.DecideOptions{Title: "A choice"})
	m.did("decide", err)
}

func (m *model) forgetLocal() { m.did("forget", os.RemoveAll(m.root.Abs(layout.LocalDir))) }

func (m *model) checkEvidence() {
	tree := m.load()
	for _, slug := range modelSections {
		for _, block := range tree.Card(slug).Sessions {
			name := workFile(slug, block.Number)
			if block.Status == card.StatusDone && (tree.Proof(slug, block.Number) == nil || !m.earned[name]) {
				m.fail("%s is done without evidence", name)
			}
			if block.Status == card.StatusOpen && tree.Proof(slug, block.Number) != nil && m.look().State != session.CloseCut {
				m.fail("the close of %s was cut short, and nothing says so", name)
			}
		}
	}
	if here := m.look(); here.State == session.Resumable && m.handoffs[here.Section] != "" &&
		(here.Next != m.handoffs[here.Section] || !slices.Equal(here.Blockers, []string{here.Next})) {
		m.fail("the handoff of %s was lost", here.Section)
	}
}

func (m *model) checkHandoffs() {
	if m.look().State == session.CloseCut {
		m.succeed("close")
	}
	for _, slug := range modelSections {
		if next := m.handoffs[slug]; next != "" && !strings.Contains(m.succeed("start", slug), "Next: "+next+"\n") {
			m.fail("the handoff of %s was lost", slug)
		}
	}
}
