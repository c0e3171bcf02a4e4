package guard

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// maxReason is how much of a rule's text the agent is given.
const maxReason = 1500

// matcher returns the test of whether a rule matches a subject and does not except it.
func matcher(rule *record.Rule) func(subject string) bool {
	// Most calls are no rule's business, so nothing is compiled until it is needed.
	match := sync.OnceValue(func() patterns { return compile(rule, rule.Match) })
	except := sync.OnceValue(func() patterns { return compile(rule, rule.Except) })
	return func(subject string) bool { return match().any(subject) && !except().any(subject) }
}

// judgeCommands returns a rule's objection to the first of the commands that it matches.
func judgeCommands(rule *record.Rule, commands []string) []Objection {
	if i := slices.IndexFunc(commands, matcher(rule)); i >= 0 {
		return []Objection{ruleObjection(rule, commands[i])}
	}
	return nil
}

// judgeFiles returns a rule's objection to the first file that it matches, whether named or reached in a folder.
func (w *walker) judgeFiles(rule *record.Rule, files []file) []Objection {
	matches := matcher(rule)
	globs := sync.OnceValue(func() (globs []string) {
		for _, text := range rule.Match {
			globs = append(globs, foldCase(glob.Clean(text)))
		}
		return globs
	})
	for _, f := range files {
		if i := slices.IndexFunc(f.names(), matches); i >= 0 && f.use != undoing {
			return []Objection{ruleObjection(rule, f.names()[i])}
		}
		if f.below == nil {
			continue
		}
		if name := w.firstBelow(f, globs(), matches); name != "" {
			objection := ruleObjection(rule, name)
			objection.Message += f.below.advice(name)
			return []Objection{objection}
		}
	}
	return nil
}

type patterns []func(subject string) bool

func (p patterns) any(subject string) bool {
	return slices.ContainsFunc(p, func(matches func(string) bool) bool { return matches(subject) })
}

// compile passes over a pattern that is malformed. Faults reports it, and the others still hold.
func compile(rule *record.Rule, texts []string) (compiled patterns) {
	for _, text := range texts {
		if hosts.Kind(rule.When) != hosts.Shell {
			pattern := foldCase(glob.Clean(text))
			if fault, _ := glob.Fault(pattern); fault == "" {
				compiled = append(compiled, func(name string) bool { return glob.Covers(pattern, foldCase(name)) })
			}
		} else if expression, err := regexp.Compile(text); err == nil {
			compiled = append(compiled, expression.MatchString)
		}
	}
	return compiled
}

// patternFault says what is wrong with one of a rule's patterns, if anything is.
func patternFault(rule *record.Rule, text string) (message, fix string) {
	if hosts.Kind(rule.When) != hosts.Shell {
		return glob.Fault(foldCase(glob.Clean(text)))
	}
	if strings.Contains(text, "\u00a0") {
		return phrase.Quote(text) + " has a no-break space, which does not match a space",
			`type a plain space, or write \xa0 to match that character`
	}
	if _, err := syntax.Parse(text, syntax.Perl); err != nil {
		cause := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
		return phrase.Quote(text) + " is not a regular expression: " + cause,
			"write it in Go's syntax, between single quotes"
	}
	return "", ""
}

func ruleObjection(rule *record.Rule, subject string) Objection {
	reason := rule.Text
	if len(reason) > maxReason {
		reason = strings.ToValidUTF8(reason[:maxReason], "") + "… (the rest is in " + rule.Path + ")"
	}
	verb := map[record.Effect]string{
		record.Deny: "forbids",
		record.Ask:  "needs a person to approve",
		record.Warn: "warns of",
	}
	doing := map[string]string{"read": "reading", "write": "writing", "shell": "running"}
	return Objection{ByRule, rule.Effect, subject, fmt.Sprintf("The rule %s %s %s %s. %s",
		rule.Slug, verb[rule.Effect], doing[rule.When], phrase.Quote(subject), reason)}
}

// Malformed returns what keeps a rule from being applied: its form, or a pattern.
func Malformed(rule *record.Rule) problem.List {
	if len(rule.Problems) > 0 {
		return rule.Problems
	}
	source := problem.Source{Path: rule.Path}
	check := func(key string, texts []string) {
		for _, text := range texts {
			if message, fix := patternFault(rule, text); message != "" {
				source.Add(rule.Line(key), message, fix)
			}
		}
	}
	check("match", rule.Match)
	check("except", rule.Except)
	return source.Problems
}

// Faults is Malformed or else each example that does not behave as promised
// when the guard judges it.
func Faults(root *store.Root, rule *record.Rule) problem.List {
	faults := Malformed(rule)
	if len(faults) > 0 {
		return faults
	}

	kind := hosts.Kind(rule.When)
	try := func(key, example string, shouldFire bool, surprise, fix string) {
		action := hosts.Action{Kind: kind, Text: example}
		if kind != hosts.Shell {
			action.Text = glob.Clean(example)
		}
		g := Guard{Root: root, Rules: []*record.Rule{rule}}
		objections := g.Judge(root.Dir, action).Objections
		fired := slices.ContainsFunc(objections, func(o Objection) bool { return o.Cause == ByRule })
		if t := g.follow(root.Dir, action); cmp.Or(t.syntaxErr, t.limit) != nil {
			surprise = fmt.Sprintf("does not parse as a shell command (%v)", cmp.Or(t.syntaxErr, t.limit))
			fix = "write it as you would type it"
		} else if fired == shouldFire {
			return
		}
		message := "the example " + phrase.Quote(example) + " " + surprise
		faults = append(faults, problem.Problem{Path: rule.Path, Line: rule.Line(key), Message: message, Fix: fix})
	}
	for _, example := range rule.Fires {
		try("fires", example, true, "does not fire the rule", "widen match, narrow except, or correct the example")
	}
	for _, example := range rule.Passes {
		try("passes", example, false, "fires the rule, but should pass",
			"narrow match, add to except, or correct the example")
	}
	return faults
}
