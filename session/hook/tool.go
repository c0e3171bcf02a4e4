package hook

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/session"
)

// How much the reply to a tool call says.
const (
	mostObjections = 5
	strayReads     = 3    // files of one conversation whose reading is remarked on
	longestScript  = 2000 // bytes that are repeated for a person to run
)

// judge returns the guard's verdict on a tool call. A denial outranks a question, and is said alone.
func (h hook) judge() hosts.Reply {
	if len(h.call.Actions) == 0 {
		return hosts.Reply{}
	}
	declared := sync.OnceValue(h.mode)
	g := guard.Guard{Root: h.project, Rules: h.rules(), Command: h.config.Command, Mode: func() guard.Mode {
		if build := declared().build; build != nil {
			return guard.Mode{Building: build.Session, Reading: build.Reading}
		}
		return guard.Mode{Planning: declared().planning}
	}}
	writes := false
	var objections []guard.Objection
	for _, action := range h.call.Actions {
		verdict := g.Judge(h.call.Dir, action)
		objections, writes = append(objections, verdict.Objections...), writes || verdict.Builds
	}
	say := func(effect record.Effect) string {
		var messages []string
		for _, o := range objections {
			if len(messages) < mostObjections && o.Effect == effect && h.shouldSay(o, declared) {
				messages = append(messages, "Coldstart: "+h.spell(o.Message)+h.whereDeclared(o, declared))
			}
		}
		return strings.Join(slices.Compact(messages), "\n")
	}

	if denial := say(record.Deny); denial != "" {
		return hosts.Reply{Refusal: denial}
	}
	question := say(record.Ask)
	if question != "" && !h.call.CanAsk {
		return hosts.Reply{Refusal: question + "\n" + handOverText(h.call.Actions[0])}
	}
	if writes {
		session.MarkEdit(declared().root)
	}
	return hosts.Reply{Question: question, Context: say(record.Warn)}
}

// rules returns the project's rules, and any more that a nested worktree has.
func (h hook) rules() []*record.Rule {
	rules, _ := record.ReadRules(h.project) // the open hook has said why, if they cannot be read
	if h.root == h.project {
		return rules
	}
	nested, _ := record.ReadRules(h.root)
	return append(rules, slices.DeleteFunc(nested, func(rule *record.Rule) bool {
		return slices.ContainsFunc(rules, func(known *record.Rule) bool { return known.Slug == rule.Slug })
	})...)
}

// whereDeclared makes the remedies for planning work from inside a nested worktree.
func (h hook) whereDeclared(o guard.Objection, declared func() mode) string {
	if o.Cause != guard.Planning || declared().root == h.root {
		return ""
	}
	return " The planning began outside this worktree, so pause it with --root " + phrase.ShellWord(h.project.Dir) + "."
}

// handOverText is said in place of a question that nobody would see.
func handOverText(action hosts.Action) string {
	const cannot = "This host cannot ask for that approval, so do not try another way. "
	if isScript := action.Kind == hosts.Shell || action.Kind == hosts.PowerShell; !isScript {
		return cannot + "Tell the user why it is needed, and leave it to them."
	}
	script := action.Text
	if len(script) > longestScript {
		script = "the command that you tried"
	}
	return cannot + "Tell the user why it is needed, and give them this to run themselves:\n" + script
}

// shouldSay keeps remarks on scope rare, so that they are read. What a rule says is always said.
func (h hook) shouldSay(o guard.Objection, declared func() mode) bool {
	if o.Cause != guard.StrayWrite && o.Cause != guard.StrayRead {
		return true
	}
	work := fmt.Sprint(declared().build.Section, " ", declared().build.Session.Number)
	if o.Cause == guard.StrayWrite {
		return h.memory.markOnce(work + " write " + o.Subject)
	}
	slot := func(n int) string { return fmt.Sprint(work, " stray read ", n) }
	if h.memory.isMarked(slot(strayReads-1)) || !h.memory.markOnce(work+" read "+o.Subject) {
		return false
	}
	for n := range strayReads {
		if h.memory.markOnce(slot(n)) {
			return true
		}
	}
	return false
}
