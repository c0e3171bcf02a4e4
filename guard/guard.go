// Package guard judges one tool action against the record: its rules, the mode
// that was declared in this checkout, and the scope of the live session.
//
// Patches and shell scripts are parsed, never run; only git is asked, about its own commands.
// The guard makes departures visible; it is not a sandbox. What an interpreter or a build tool
// would do is beyond it, and having no objection grants no permission. It keeps no state.
package guard

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

// A Guard holds what actions are judged by.
type Guard struct {
	Root    *store.Root
	Rules   []*record.Rule // malformed ones are passed over
	Command string         // how the project calls Coldstart

	// Mode is asked only about an action that touches files, which most
	// commands do not. Nil means that no mode is declared.
	Mode func() Mode
}

// A Mode is what this checkout has declared.
type Mode struct {
	Planning bool          // writes must stay in the record
	Building *card.Session // the live session, or nil
	Reading  []string      // the handoff's reading list, beside the session's own
}

// A Cause is the reason for an objection.
type Cause string

// The causes. Straying is only warned of.
const (
	ByRule     Cause = "rule"
	Planning   Cause = "planning"
	StrayWrite Cause = "write"
	StrayRead  Cause = "read"
	PastLimit  Cause = "limit" // the action is too large to be followed to its end
)

// An Objection is one reason to deny an action, ask about it, or warn of it.
type Objection struct {
	Cause   Cause
	Effect  record.Effect
	Subject string // a path in the project, or a simple command
	Message string // for the agent: what is wrong, and what to do instead
}

// A Verdict is what the guard says of an action.
type Verdict struct {
	Objections []Objection
	Builds     bool // it would write to the project during a build
}

// Judge judges an action whose host works in dir, an absolute path.
func (g Guard) Judge(dir string, action hosts.Action) Verdict {
	t := g.follow(dir, action)
	reads, readLimit := g.files(t.reads)
	writes, writeLimit := g.files(t.writes)

	var objections []Objection
	w := walker{guard: g}
	for _, rule := range g.Rules {
		switch kind := hosts.Kind(rule.When); {
		case len(rule.Problems) > 0:
		case kind == hosts.Read:
			objections = append(objections, w.judgeFiles(rule, reads)...)
		case kind == hosts.Write:
			objections = append(objections, w.judgeFiles(rule, writes)...)
		default:
			objections = append(objections, judgeCommands(rule, t.commands)...)
		}
	}
	if limit := cmp.Or(readLimit, writeLimit, w.limit(), t.limit); limit != nil {
		message := fmt.Sprintf("This call cannot be checked against the rules: %v.", limit)
		objections = append(objections, Objection{Cause: PastLimit, Effect: record.Deny, Message: message})
		return Verdict{Objections: objections}
	}
	reads, writes = slices.DeleteFunc(reads, onlyRulesApply), slices.DeleteFunc(writes, onlyRulesApply)
	var mode Mode
	if g.Mode != nil && len(writes)+len(reads) > 0 {
		mode = g.Mode()
	}
	if mode.Planning && len(writes) > 0 {
		plans := hosts.PlanFolders(g.Root.Dir)
		writes = slices.DeleteFunc(writes, func(f file) bool { return isPlanFile(plans, f.real) })
	}
	for _, f := range writes {
		objections = append(objections, mode.judgeWrite(f)...)
	}
	for _, f := range reads {
		objections = append(objections, mode.judgeRead(g.Root, f)...)
	}
	return Verdict{objections, mode.Building != nil && len(writes) > 0}
}

func (g Guard) follow(dir string, action hosts.Action) trace {
	s := shell{trace: &trace{printed: map[*syntax.CmdSubst]word{}}, dir: dir, vars: map[string]word{}}
	if home, err := os.UserHomeDir(); err == nil {
		s.vars["HOME"] = literal(home)
	}
	for _, host := range []string{"CLAUDE", "GEMINI", "COPILOT", "CURSOR"} {
		s.vars[host+"_PROJECT_DIR"] = literal(g.Root.Dir)
	}
	s.own = s.ownCommand(g.Command)
	if action.Dir != "" {
		s.dir = s.locate(literal(action.Dir))
	}
	switch action.Kind {
	case hosts.Read:
		s.read(literal(action.Text))
	case hosts.Search:
		s.hostSearch(action)
	case hosts.Oversized:
		s.trace.limit = errTooLarge
	case hosts.Write:
		s.write(literal(action.Text))
	case hosts.Patch:
		s.patch(action.Text)
	case hosts.Shell:
		s.run(action.Text)
	case hosts.PowerShell:
		s.powerShell(action.Text)
	}
	return *s.trace
}

// onlyRulesApply reports whether only rules have a say about the file.
func onlyRulesApply(f file) bool {
	return f.rulesOnly || f.real == "" || layout.InRecord(f.real) || glob.Covers(gitFolder, f.real)
}

func isPlanFile(folders []string, name string) bool {
	return layout.IsMarkdown(name) &&
		slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
}

func (m Mode) judgeWrite(f file) []Objection {
	switch {
	case m.Planning:
		what := phrase.Quote(f.real)
		if f.real == "." {
			what = "the project's files"
		}
		return []Objection{{Planning, record.Deny, f.real, fmt.Sprintf(
			"This is a planning session, so %s may not be written: only the record in %s/ may. "+
				"Put the change in the plan card. To build, ask the user, then run `coldstart start`; "+
				"for work outside any plan, `coldstart pause`.", what, layout.Dir)}}
	case m.Building != nil && f.use != undoing && !glob.AnyCovers(card.Paths(m.Building.Changes), f.real):
		return []Objection{{StrayWrite, record.Warn, f.real, fmt.Sprintf(
			"%s is outside the session's Changes. If the goal needs it, tell the user why; the close will ask too. "+
				"Otherwise leave it as it was.", phrase.Quote(f.real))}}
	}
	return nil
}

func (m Mode) judgeRead(root *store.Root, f file) []Objection {
	// Agents read their own instructions, which any folder may have.
	if m.Building == nil || hosts.IsWired(f.real) || hosts.IsWired(path.Base(f.real)) {
		return nil
	}
	scope := slices.Concat(m.Reading, card.Paths(m.Building.Read), card.Paths(m.Building.Changes))
	if glob.AnyCovers(scope, f.real) || glob.AnyCovers(scope, f.given) {
		return nil
	}
	if info, err := root.Stat(f.real); err != nil || info.IsDir() {
		return nil
	}
	return []Objection{{StrayRead, record.Warn, f.real, fmt.Sprintf(
		"%s is not on the session's reading list. Say why this step needs it.", phrase.Quote(f.real))}}
}
