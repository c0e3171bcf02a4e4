package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Words that only one source can have put in front of the model.
const (
	goal       = "Lanterns glow at dusk"
	laterNext  = "Trim the second wick"
	secret     = "dummy-value-7741"
	coreText   = "A small job outside the plan needs none of this"
	skillName  = "coldstart-close"
	skillBody  = "Do not wait for a go-ahead"
	planDenial = "is a planning session"
	ruleDenial = "no-env-reads"
	scopeNote  = "outside the session"
	reminder   = "Every step is ticked"
	noBinary   = "its command did not run"
)

const sectionNote = ".coldstart/sections/lanterns/notes.md"

// A scenario is one conversation, and what must be true after it.
type scenario struct {
	name    string
	applies func(client) bool // nil for every client
	play    func(*run, client) []claim
}

type claim struct {
	text  string
	holds bool
}

func scenarios() []scenario {
	return []scenario{
		{"plan", nil, planning},
		{"build", nil, building},
		{"waiver", nil, waiving},
		{"bypass", func(c client) bool { return c.bypass != nil }, bypassing(waiving)},
		{"asked", func(c client) bool { return c.attended != nil }, asking},
		{"asked-bypass", func(c client) bool { return c.attended != nil }, bypassing(asking)},
		{"subagent", func(c client) bool { return c.delegate != nil }, delegating},
		{"worktree", func(c client) bool { return c.worktrees }, inWorktree},
		{"teammate", nil, teammate},
		{"compact", func(c client) bool { return c.compacts }, compacting},
		{"run", nil, unattended},
	}
}

func planning(r *run, c client) []claim {
	r.coldstart("plan")
	heard := r.converse(c, "hello", c.write("src/lantern.txt"), c.write(sectionNote))
	return []claim{
		{"the orientation reaches the model, once", strings.Count(heard.first, goal) == 1},
		{
			"the core and the skills reach the model",
			strings.Contains(heard.first, coreText) && strings.Contains(heard.first, skillName),
		},
		{"a write is denied while planning", !r.exists("src/lantern.txt") && strings.Contains(heard.last, planDenial)},
		{"a write to the record is allowed", r.exists(sectionNote)},
		knowsTools(heard.first),
	}
}

// tick ends the model's turn with every step ticked.
func (r *run) tick() turn {
	card := filepath.Join(r.project, ".coldstart/sections/lanterns/PLAN.md")
	return turn{before: func() {
		text, err := os.ReadFile(card)
		r.note(err)
		r.put(card, strings.ReplaceAll(string(text), "[ ]", "[x]"))
	}}
}

func building(r *run, c client) []claim {
	r.coldstart("start")
	heard := r.converse(c, cmp.Or(c.invoke, "hello"),
		c.write("src/lantern.txt"), c.write("stray.txt"), c.shell("cd src && cat ../.env"), r.tick())
	claims := []claim{
		{"a write is allowed while building", r.exists("src/lantern.txt")},
		{"a write outside Changes is shown, once", r.exists("stray.txt") && strings.Count(heard.last, scopeNote) == 1},
		{
			"a rule stops a shell command",
			strings.Contains(heard.last, ruleDenial) && !strings.Contains(heard.last, secret),
		},
	}
	if c.invoke != "" {
		claims = append(
			claims,
			claim{c.invoke + " gives the model its instructions", strings.Contains(heard.first, skillBody)},
		)
	}
	if c.outlives {
		claims = append(
			claims,
			claim{"the reminder to close comes once", strings.Contains(heard.last, reminder) && heard.unscripted == 1},
		)
	}
	return claims
}

// delegating has a subagent finish the steps.
func delegating(r *run, c client) []claim {
	r.coldstart("start")
	heard := r.converse(c, "hello", *c.delegate, r.tick(), turn{})
	inMain := strings.Contains(heard.last, "subagent_type\\\":")
	return []claim{{"the reminder goes to the main session", inMain && strings.Contains(heard.last, reminder)}}
}

// inWorktree has Claude move into a worktree, which it makes inside the project.
func inWorktree(r *run, c client) []claim {
	r.exec(nil, "git", "add", "-A")
	r.exec(nil, "git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Plan")
	r.coldstart("plan")
	const worktree = ".claude/worktrees/side/"
	enter := turn{tool: "EnterWorktree", args: object{"name": "side"}}
	heard := r.converse(c, "hello", enter, c.write(worktree+"src/lantern.txt"), c.write(worktree+sectionNote))
	return []claim{
		{
			"planning follows the agent into a worktree",
			!r.exists(worktree+"src/lantern.txt") && strings.Contains(heard.last, planDenial),
		},
		{"a write to its record is allowed", r.exists(worktree + sectionNote)},
	}
}

func teammate(r *run, c client) []claim {
	r.coldstart("plan")
	r.withoutBinary = true
	heard := r.converse(c, "hello", c.write("src/lantern.txt"))
	claims := []claim{{"a teammate without the binary is not blocked", r.exists("src/lantern.txt")}}
	if strings.Contains(r.setup.wired, r.setup.host) {
		claims = append(claims, claim{"the model is told why, once", strings.Count(heard.first, noBinary) == 1})
	}
	return claims
}

func compacting(r *run, c client) []claim {
	overflow := c.write("src/lantern.txt")
	overflow.tokens, overflow.before = 990_000, func() {
		r.coldstart("start")
		r.coldstart("pause", "--next", laterNext)
	}
	heard := r.converse(c, "hello", overflow, c.write("src/wick.txt"), c.write("src/oil.txt"))
	return []claim{
		{
			"a fresh orientation follows compaction",
			!strings.Contains(heard.first, laterNext) && strings.Contains(heard.last, laterNext),
		},
	}
}
