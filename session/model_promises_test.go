package session_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/session/board"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/search"
)

// The model keeps what Coldstart has promised as empty files in the checkout, so that git carries
// them through clones, switches and merges. A word is due once it is given, until it is taken back.

// The parts of a handoff.
const (
	nextPart    = "next"
	blockerPart = "blocker"
)

func (m *model) promise(name, part, word string) { m.write("given/"+name+"/"+part+"/"+word, "") }

func (m *model) takeBack(name, part string) {
	for _, word := range m.due(name, part) {
		m.write("taken-back/"+word, "")
	}
}

func (m *model) due(name, part string) []string {
	entries, err := m.root.List("given/" + name + "/" + part)
	m.check(err)
	var words []string
	for _, entry := range entries {
		if !m.exists("taken-back/" + entry.Name()) {
			words = append(words, entry.Name())
		}
	}
	return words
}

// expect compares the words in what a view says with those that are due.
func (m *model) expect(view, goal, part string, texts ...string) {
	m.t.Helper()
	got := regexp.MustCompile(`word\d+x`).FindAllString(strings.Join(texts, " "), -1)
	if slices.Sort(got); !slices.Equal(got, m.due(nameOf(goal), part)) {
		m.fail(fmt.Sprintf("%s gives %q the %s %v, want %v", view, goal, part, got, m.due(nameOf(goal), part)))
	}
}

func (m *model) checkViews() {
	m.t.Helper()
	tree := m.load()
	for _, slug := range modelSections {
		section := history.In(tree, slug)
		for _, block := range section.Sessions {
			if block.Status == card.StatusOpen {
				m.expect("the history", block.Goal, nextPart, section.Handoff(block).Next)
				m.expect("the history", block.Goal, blockerPart, section.Handoff(block).Blockers...)
			} else if section.Ending(block) == nil || !m.exists("earned/"+nameOf(block.Goal)) {
				m.fail(nameOf(block.Goal) + " is finished without evidence")
			}
		}
	}
	here := m.look()
	if here.State == session.Resumable {
		m.expect("look", here.Goal, nextPart, here.Next)
		m.expect("look", here.Goal, blockerPart, here.Blockers...)
	}
	view, err := board.Read(m.t.Context(), m.root, false)
	m.check(err)
	for _, row := range view.Sections {
		active := row.Column == board.Active
		if active != (row.Slug == here.Section) || active && row.Goal != here.Goal {
			m.fail("the board and look disagree on " + row.Slug)
		}
		if row.Goal != "" {
			m.expect("the board", row.Goal, blockerPart, row.Blockers...)
		}
	}
}

func (m *model) checkSearch() {
	for _, plan := range m.load().Cards {
		for _, block := range plan.Sessions {
			name := nameOf(block.Goal)
			for _, word := range slices.Concat(m.due(name, nextPart), m.due(name, blockerPart)) {
				matches, err := search.Run(m.t.Context(), m.root, search.Query{Words: word, Limit: 1})
				if m.check(err); matches.Total == 0 || matches.Hits[0].Slug != plan.Slug {
					m.fail("search does not find " + word + " in " + plan.Slug)
				}
			}
		}
	}
}
