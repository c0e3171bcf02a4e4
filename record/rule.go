package record

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// An Effect is what happens to a tool call that a rule matches.
type Effect string

// The effects.
const (
	Deny Effect = "deny" // it is stopped
	Ask  Effect = "ask"  // it runs only if a person approves
	Warn Effect = "warn" // it runs, and the agent is told
)

// A Rule is one file of rules/. What its patterns mean is the guard's business.
type Rule struct {
	problem.Source
	Slug          string
	When          string // read, write or shell
	Effect        Effect
	Match, Except []string
	Fires, Passes []string // examples
	Text          string   // the Markdown below the front matter and any title: why, and what to do instead

	fields frontmatter.Fields
}

// Line returns the line of one of the rule's keys.
func (r *Rule) Line(key string) int { return r.fields.Line(key) }

// ReadRules reads the rules, in order of name. A malformed one is there with its Problems.
func ReadRules(r *store.Root) ([]*Rule, error) {
	entries, err := r.List(layout.RulesDir)
	if err != nil {
		return nil, err
	}
	var rules []*Rule
	for _, entry := range entries {
		name := layout.RulesDir + "/" + entry.Name()
		role, slug := layout.RoleOf(name)
		if role != layout.RuleRole || entry.IsDir() {
			continue
		}
		rule := &Rule{Source: problem.Source{Path: name}, Slug: slug}
		text, err := r.ReadText(name)
		switch {
		case err == nil:
			rule.parse(frontmatter.SplitAuthored(&rule.Source, text))
		case errors.Is(err, fs.ErrNotExist):
			continue
		case problem.From(err) == nil:
			return nil, err
		default:
			rule.Problems = problem.From(err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// ParseRule reads the decoded text of a rule, such as one of the library's.
func ParseRule(name, slug string, text []byte) *Rule {
	rule := &Rule{Source: problem.Source{Path: name}, Slug: slug}
	rule.parse(frontmatter.SplitAuthored(&rule.Source, text))
	return rule
}

func (r *Rule) parse(document frontmatter.Document) {
	const fix = "start the file with `when`, `match`, `effect`, `fires` and `passes` between two `---` lines"
	if !document.RequireHeader(fix) {
		return
	}
	r.fields = document.Fields
	r.fields.Require("when", "match", "effect", "fires", "passes")
	r.When = frontmatter.Choice(r.fields, "when", "read", "write", "shell")
	r.Effect = frontmatter.Choice(r.fields, "effect", Deny, Ask, Warn)
	r.Match, r.Except = r.fields.List("match"), r.fields.List("except")
	r.Fires, r.Passes = r.fields.List("fires"), r.fields.List("passes")
	r.Text = strings.TrimSpace(string(document.Body))
	title, rest, _ := strings.Cut(r.Text, "\n")
	if _, _, pasted := document.CutPastedTitle(); (pasted || strings.HasPrefix(title, "# ")) && rest != "" {
		r.Text = strings.TrimSpace(rest)
	}
	if r.Text == "" {
		r.Add(document.HeaderEnd, "the rule does not say why", "below the front matter, say why and what to do instead")
	}
}
