package card

import (
	"fmt"
	"slices"

	"github.com/coldstart/coldstart/record/store"
)

// Terms are what a session's block promises.
type Terms struct {
	Goal    string   `json:"goal"`
	Steps   []string `json:"steps"`
	Changes []string `json:"changes"`
	Checks  []Check  `json:"checks"`

	NoProof      string `json:"no_proof,omitempty"`
	ChangesTests string `json:"changes_tests,omitempty"`
}

// Terms returns what the block promises, without its ticks and line numbers.
func (s *Session) Terms() Terms {
	terms := Terms{
		Goal: s.Goal, Steps: s.stepTexts(), Changes: Paths(s.Changes), NoProof: s.NoProof, ChangesTests: s.ChangesTests,
	}
	for _, check := range s.Checks {
		terms.Checks = append(terms.Checks, Check{Kind: check.Kind, Text: check.Text, Meant: check.Meant})
	}
	return terms
}

func (s *Session) stepTexts() []string {
	texts := slices.Grow([]string(nil), len(s.Steps))
	for _, step := range s.Steps {
		texts = append(texts, step.Text)
	}
	return texts
}

// Digest returns a short hash of the terms. Records keep it, so what is hashed
// is fixed: for each term a line with its kind, its length in bytes and its text.
func (t Terms) Digest() string {
	var lines []byte
	add := func(kind string, texts ...string) {
		for _, text := range texts {
			lines = fmt.Appendf(lines, "%s %d %s\n", kind, len(text), text)
		}
	}
	add("goal", t.Goal)
	add("step", t.Steps...)
	add("change", t.Changes...)
	for _, check := range t.Checks {
		add(string(check.Kind), check.Text)
	}
	if t.NoProof != "" {
		add("no-proof", t.NoProof)
	}
	if t.ChangesTests != "" {
		add("changes-tests", t.ChangesTests)
	}
	return store.Digest(lines)
}
