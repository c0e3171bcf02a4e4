package record

import (
	"errors"
	"io/fs"
	"strings"
)

// A Rule is one file of rules/. What its patterns mean is the guard's business.
type Rule struct {
	Source
	Slug          string
	When          string // read, write or shell
	Effect        string // deny or warn
	Match, Except []string
	Fires, Passes []string // examples
	Text          string   // the Markdown below the front matter: why, and what to do instead

	fields Fields
}

// Line returns the line of one of the rule's keys.
func (r *Rule) Line(key string) int { return r.fields.Line(key) }

// Rules reads the rules, in order of name. A malformed one is there with its Problems.
func (r *Root) Rules() ([]*Rule, error) {
	entries, err := r.List(RulesDir)
	if err != nil {
		return nil, err
	}
	var rules []*Rule
	for _, entry := range entries {
		name := RulesDir + "/" + entry.Name()
		role, slug := roleOf(name)
		if role != ruleRole || entry.IsDir() {
			continue
		}
		rule := &Rule{Source: Source{Path: name}, Slug: slug}
		text, err := r.ReadText(name)
		switch {
		case err == nil:
			rule.parse(splitAuthored(&rule.Source, text))
		case errors.Is(err, fs.ErrNotExist):
			continue
		case AsProblems(err) == nil:
			return nil, err
		default:
			rule.Problems = AsProblems(err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// ParseRule reads the decoded text of a rule, such as one of the library's.
func ParseRule(name, slug string, text []byte) *Rule {
	rule := &Rule{Source: Source{Path: name}, Slug: slug}
	rule.parse(splitAuthored(&rule.Source, text))
	return rule
}

func (r *Rule) parse(document Document) {
	if !document.requireHeader("start the file with `when`, `match`, `effect`, `fires` and `passes` between two `---` lines") {
		return
	}
	r.fields = document.Fields
	r.fields.require("when", "match", "effect", "fires", "passes")
	r.When = choice(r.fields, "when", "read", "write", "shell")
	r.Effect = choice(r.fields, "effect", "deny", "warn")
	r.Match, r.Except = r.fields.List("match"), r.fields.List("except")
	r.Fires, r.Passes = r.fields.List("fires"), r.fields.List("passes")
	if r.Text = strings.TrimSpace(string(document.Body)); r.Text == "" {
		r.complain(document.HeaderEnd, "the rule does not say why", "below the front matter, say why and what to do instead")
	}
}
