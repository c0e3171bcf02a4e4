// Package hook answers an agent host's events with the guard's verdict and the announcement.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

// How much an orientation says of what is broken.
const (
	mostFaults = 3
	faultBytes = 400
)

// Answer answers one event of a host, whose call.Dir must be absolute.
//
// It runs before every tool call, so it reads only the config, the rules, the
// pointer, the active section and local state, and takes no lock. It has no error to return:
// a broken record is described at open, and otherwise blocks nothing.
func Answer(root *store.Root, host hosts.Host, event hosts.Event, call hosts.Call) hosts.Reply {
	fired := host.Name
	if call.RunBy != "" {
		// Copilot understands Claude's replies, so they serve where it has no hooks of its own.
		copilot, _ := hosts.Lookup(hosts.Copilot)
		if _, err := root.Stat(copilot.HookFile); err == nil || call.RunBy != copilot.Name {
			return hosts.Reply{}
		}
		fired = copilot.Name
	}
	root.Stamp(layout.FiredMark(fired))

	h := hook{root: root, project: root, call: call, memory: memory{root, call.Conversation}}
	if dir := guard.Enclosing(root.Dir); dir != root.Dir {
		if project, err := store.Locate(dir); err == nil {
			defer project.Close() //nolint:errcheck // a folder's handle
			h.project = project
		}
	}
	h.config, h.configErr = record.ReadConfig(root)
	var reply hosts.Reply
	switch event {
	case hosts.Open:
		h.memory.forgetOld()
		h.memory.unmark(compacted)
		reply.Context = h.orientation()
	case hosts.Compact:
		h.memory.markOnce(compacted)
	case hosts.Stop:
		reply.Refusal = h.reminder()
	case hosts.Tool:
		if reply = h.judge(); reply.Refusal != "" {
			break
		}
		if host.TakesContext(event) {
			reply.Context = paragraphs(h.reorientation(), reply.Context)
		} else {
			h.memory.keepNote(reply.Context)
		}
	case hosts.After:
		reply.Context = paragraphs(append(h.memory.takeNotes(), h.reorientation())...)
	}
	return reply
}

type hook struct {
	root      *store.Root
	project   *store.Root // the checkout that root is a worktree in, or else root
	call      hosts.Call
	memory    memory
	config    record.Config // the defaults, if it cannot be read
	configErr error
}

func (h hook) spell(text string) string { return projections.Respell(text, h.config) }

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// orientation is what look prints, and what else the agent would trip over.
func (h hook) orientation() string {
	lines := []string{"Coldstart says where the planned work stands. Take it up only if the user asks."}
	ruleFaults := meanwhile(h.ruleFaults)
	announcement, build, err := session.LookAtBuild(context.Background(), h.root)
	if err == nil {
		lines = append(lines, announcement.Lines(h.spell)...)
	}
	if build == nil && h.mode().planning {
		lines = append(lines, "Mode: planning, so only "+layout.Dir+"/ may be written.")
	} else if build != nil && session.LeftUnpaused(h.root, build) {
		lines = append(lines,
			"This session was left with edits and no pause, so Next may be behind: see `git status` first.")
	}

	failures := []error{err, h.configErr}
	if errors.Is(h.configErr, fs.ErrNotExist) && announcement.State == session.NoRecord {
		failures = nil // the announcement has said so
	}
	if err := problem.Join(append(failures, ruleFaults()...)); err != nil {
		faults := strings.Split(err.Error(), "\n")
		for _, fault := range faults[:min(len(faults), mostFaults)] {
			lines = append(lines, "Broken: "+phrase.Clip(h.spell(fault), faultBytes))
		}
		lines = append(lines, h.spell("Tell the user; `coldstart verify` lists every fault."))
	}
	return strings.Join(lines, "\n")
}

// ruleFaults returns the first fault of each rule.
func (h hook) ruleFaults() []error {
	rules, err := record.ReadRules(h.root)
	failures := []error{err}
	for _, rule := range rules {
		if faults := guard.Malformed(rule); len(faults) > 0 {
			failures = append(failures, faults[:1])
		}
	}
	return failures
}

// meanwhile starts work on another processor, and returns what waits for its result.
func meanwhile[T any](work func() T) (wait func() T) {
	wait = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }() // wait panics again, where the hook can still exit 0
		wait()
	}()
	return wait
}

// reorientation is the orientation, once, after a compaction that no open followed.
func (h hook) reorientation() string {
	if h.memory.unmark(compacted) {
		return h.orientation()
	}
	return ""
}

// A mode is what a checkout has declared.
type mode struct {
	root     *store.Root
	planning bool
	build    *session.Build
}

// mode returns the mode that binds the agent. It follows one into a nested worktree that has none of its own.
func (h hook) mode() mode {
	m := mode{root: h.root}
	if m.planning, m.build = session.Live(h.root); !m.planning && m.build == nil && h.project != h.root {
		m.root = h.project
		m.planning, m.build = session.Live(h.project)
	}
	return m
}

// reminder says once, in whichever conversation ticks the last step, that the session is not closed.
func (h hook) reminder() string {
	build := h.mode().build
	if h.call.Continuing || build == nil || len(build.Session.Lacks()) > 0 ||
		build.Session.Ticked() < len(build.Session.Steps) {
		return ""
	}
	reminded := fmt.Sprint("reminded ", build.Section, build.Session.Number, build.Session.Terms().Digest())
	if everyone := (memory{root: h.root}); !everyone.markOnce(reminded) {
		return ""
	}
	return h.spell("Coldstart: Every step is ticked, but the session is not closed. Run `coldstart close`, " +
		"or `coldstart pause --next \"what is left\"` if it is not done.")
}
