// Package hook answers an agent host's events with the guard's verdict and the announcement.
package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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

// How much one reply says.
const (
	mostObjections = 5
	mostFaults     = 3
	faultBytes     = 400
	strayReads     = 3 // files of one conversation whose reading is remarked on
)

// Answer answers one event of a host, whose call.Dir must be absolute.
//
// It runs before every tool call, so it reads only the config, the rules, the
// pointer's walk and local state, and takes no lock. It has no error to return:
// a broken record is described at open, and otherwise blocks nothing.
func Answer(root *store.Root, host hosts.Host, event hosts.Event, call hosts.Call) hosts.Reply {
	fired := host.Name
	if call.ViaCopilot {
		copilot, _ := hosts.Lookup(hosts.Copilot)
		if _, err := root.Stat(copilot.HookFile); err == nil {
			return hosts.Reply{} // it runs its own hook for this event too
		}
		fired = copilot.Name
	}
	root.Stamp(layout.FiredMark(fired))

	h := hook{root: root, call: call, memory: memory{root, call.Conversation}}
	h.config, h.configErr = record.ReadConfig(root)
	var reply hosts.Reply
	switch event {
	case hosts.Open:
		h.memory.forgetOld()
		h.memory.take(compacted)
		reply.Context = h.orientation()
	case hosts.Compact:
		h.memory.first(compacted)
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
	announcement, err := session.Look(h.root)
	if err == nil {
		lines = append(lines, announcement.Lines(h.spell)...)
	}
	if announcement.Mode == record.Plan && record.ReadCheckout(h.root).Mode == record.Plan {
		lines = append(lines, "Mode: planning, so only "+layout.Dir+"/ may be written.")
	}

	failures := []error{err, h.configErr}
	if errors.Is(h.configErr, fs.ErrNotExist) && announcement.State == session.NoRecord {
		failures = nil // the announcement has said so
	}
	rules, err := record.ReadRules(h.root)
	failures = append(failures, err)
	for _, rule := range rules {
		if faults := guard.Malformed(rule); len(faults) > 0 {
			failures = append(failures, faults[:1])
		}
	}
	if err := problem.Join(failures); err != nil {
		faults := strings.Split(err.Error(), "\n")
		for _, fault := range faults[:min(len(faults), mostFaults)] {
			lines = append(lines, "Broken: "+phrase.Clip(h.spell(fault), faultBytes))
		}
		lines = append(lines, h.spell("Tell the user; `coldstart verify` lists every fault."))
	}
	return strings.Join(lines, "\n")
}

// reorientation is the orientation, once, after a compaction that no open followed.
func (h hook) reorientation() string {
	if h.memory.take(compacted) {
		return h.orientation()
	}
	return ""
}

func (h hook) judge() hosts.Reply {
	if h.call.Action == (hosts.Action{}) {
		return hosts.Reply{}
	}
	g := guard.Guard{Root: h.root}
	g.Rules, _ = record.ReadRules(h.root) // open has said why, if they cannot be read
	work := ""
	g.Stance = func() guard.Stance {
		planning, build := session.Live(h.root)
		if build == nil {
			return guard.Stance{Planning: planning}
		}
		work = record.BaselineFile(build.Section, build.Session.Number)
		return guard.Stance{Building: build.Session, Reading: build.Reading}
	}

	objections := g.Judge(h.call.Dir, h.call.Action)
	denied := slices.ContainsFunc(objections, func(o guard.Objection) bool { return o.Deny })
	var messages []string
	for _, o := range objections {
		if len(messages) < mostObjections && o.Deny == denied && h.isNews(o, work) {
			messages = append(messages, "Coldstart: "+h.spell(o.Message))
		}
	}
	if denied {
		return hosts.Reply{Refusal: strings.Join(messages, "\n")}
	}
	return hosts.Reply{Context: strings.Join(messages, "\n")}
}

// isNews keeps remarks on scope rare, so that they are read. Rules always speak.
func (h hook) isNews(o guard.Objection, work string) bool {
	slot := func(n int) string { return fmt.Sprint(work, " stray read ", n) }
	switch o.Cause {
	case guard.StrayWrite:
		return h.memory.first(work + " write " + o.Subject)
	case guard.StrayRead:
		if h.memory.has(slot(strayReads-1)) || !h.memory.first(work+" read "+o.Subject) {
			return false
		}
		for n := range strayReads {
			if h.memory.first(slot(n)) {
				return true
			}
		}
		return false
	default:
		return true
	}
}

// reminder speaks once for a session's terms, in whichever conversation finishes its steps.
func (h hook) reminder() string {
	_, build := session.Live(h.root)
	if h.call.Continuing || build == nil || len(build.Session.Lacks()) > 0 || build.Session.Ticked() < len(build.Session.Steps) {
		return ""
	}
	if everyone := (memory{root: h.root}); !everyone.first(fmt.Sprint("reminded ", build.Section, build.Session.Number, build.Session.Terms().Digest())) {
		return ""
	}
	return h.spell("Coldstart: Every step is ticked, but the session is not closed. Run `coldstart close`, " +
		"or `coldstart pause --next \"what is left\"` if it is not done.")
}
