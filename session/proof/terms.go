package proof

import (
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
)

// A termKind is one letter, with which a published term begins.
type termKind string

const (
	goalTerm         termKind = "g"
	stepTerm         termKind = "s"
	commandTerm      termKind = "c"
	manualTerm       termKind = "m"
	laterTerm        termKind = "l" // one for each later session
	gateTerm         termKind = "v" // what the config adds to verification
	changeTerm       termKind = "p"
	noProofTerm      termKind = "n"
	changesTestsTerm termKind = "t"
	copyTerm         termKind = "x" // a setting that can hide a test from the proof
)

func (k termKind) name() string {
	switch k {
	case goalTerm:
		return "goal"
	case stepTerm:
		return "step"
	case commandTerm:
		return "command check"
	case manualTerm:
		return "manual check"
	case laterTerm:
		return "later session"
	case changeTerm:
		return "entry of Changes"
	case noProofTerm:
		return "new line `No proof`"
	case changesTestsTerm:
		return "new line `Changes tests`"
	default:
		return "setting in " + layout.ConfigFile
	}
}

// excuses reports whether it is adding such a term, not removing it, that asks less of the work.
func (k termKind) excuses() bool {
	return k == noProofTerm || k == changesTestsTerm || k == copyTerm
}

func (k termKind) isOnCard() bool { return k != gateTerm && k != copyTerm }

// A Term is one thing that was agreed.
type Term struct {
	ID        string `json:"id"`        // its kind, and a short hash
	Text      string `json:"text"`      // empty if only the hash is known
	Committed bool   `json:"committed"` // the text is in git's history, so a record may repeat it
}

func newTerm(kind termKind, text string) Term {
	return Term{ID: string(kind) + store.Digest([]byte(text))[:8], Text: text}
}

func (t Term) kind() termKind { return termKind(t.ID[:min(len(t.ID), 1)]) }

func (t Term) String() string {
	if t.Text == "" {
		return t.kind().name()
	}
	return t.kind().name() + ": " + t.Text
}

// published is String for a record, which must not keep text that was taken out before any commit.
func (t Term) published() string {
	if !t.Committed {
		t.Text = ""
	}
	return t.String()
}

// Terms are all that was agreed for a session.
type Terms []Term

// TermsOf returns the terms of a session as they stand on its card and in the config.
func TermsOf(plan *card.Card, session *card.Session, config record.Config) Terms {
	terms := blockTerms(session.Terms())
	for range len(plan.Sessions) - 1 - slices.Index(plan.Sessions, session) {
		terms.add(laterTerm, "")
	}
	if config.Shape == record.Harness {
		terms.add(gateTerm, "shape: "+string(config.Shape))
	}
	for _, class := range config.Classes {
		terms.add(gateTerm, "class "+class.Name+": "+class.Run)
	}
	for _, projection := range config.Projections {
		terms.add(gateTerm, "projection "+projection.File+": "+projection.Run)
	}
	if config.Setup != "" {
		terms.add(copyTerm, "setup: "+config.Setup)
	}
	for _, name := range config.Link {
		terms.add(copyTerm, "link: "+name)
	}
	for _, pattern := range config.Tests {
		if strings.HasPrefix(pattern, "!") {
			terms.add(copyTerm, "tests: "+pattern)
		} else {
			terms.add(gateTerm, "tests: "+pattern)
		}
	}
	return terms
}

func blockTerms(block card.Terms) Terms {
	var terms Terms
	if block.Goal != "" {
		terms.add(goalTerm, block.Goal)
	}
	terms.add(stepTerm, block.Steps...)
	terms.add(changeTerm, block.Changes...)
	for _, check := range block.Checks {
		switch {
		case check.Kind == card.CommandCheck:
			terms.add(commandTerm, check.Text)
		case check.Meant != "": // it must be rewritten, and to make commands of it eases nothing
			terms.add(commandTerm, lists.Trimmed(strings.Split(check.Meant, "\n"))...)
		default:
			terms.add(manualTerm, check.Text)
		}
	}
	if block.NoProof != "" {
		terms.add(noProofTerm, "")
	}
	if block.ChangesTests != "" {
		terms.add(changesTestsTerm, "")
	}
	return terms
}

func (t *Terms) add(kind termKind, texts ...string) {
	for _, text := range texts {
		*t = append(*t, newTerm(kind, text))
	}
}

// without returns the terms that others lacks, counting repeats.
func (t Terms) without(others Terms) Terms {
	spare := make(map[string]int, len(others))
	for _, term := range others {
		spare[term.ID]++
	}
	return slices.DeleteFunc(slices.Clone(t), func(term Term) bool {
		spare[term.ID]--
		return spare[term.ID] >= 0
	})
}

func (t Terms) only(keep func(termKind) bool) Terms {
	return slices.DeleteFunc(slices.Clone(t), func(term Term) bool { return !keep(term.kind()) })
}

func (t Terms) scope() Terms { return t.only(func(kind termKind) bool { return kind == changeTerm }) }

// Weakened returns what makes the terms ask less now than they did.
func (t Terms) Weakened(now Terms) Terms {
	// Changes may narrow, but a session with none at all has no scope.
	hasScope := len(now.scope()) > 0
	lost := t.without(now).only(func(kind termKind) bool {
		return !kind.excuses() && (kind != changeTerm || !hasScope)
	})
	return append(lost, now.without(t).only(termKind.excuses)...)
}

// Widened returns the entries that Changes has gained.
func (t Terms) Widened(now Terms) []string {
	if len(t.scope()) == 0 {
		return nil
	}
	return now.without(t).scope().describe(func(term Term) string { return term.Text })
}

func (t Terms) describe(how func(Term) string) []string {
	var texts []string
	for _, term := range t {
		texts = append(texts, how(term))
	}
	return texts
}

// learn fills in the texts that committed terms know, and marks them as fit to publish.
func (t Terms) learn(committed Terms) {
	texts := make(map[string]string, len(committed))
	for _, term := range committed {
		texts[term.ID] = term.Text
	}
	for i, term := range t {
		if text, known := texts[term.ID]; known {
			t[i].Text, t[i].Committed = text, true
		}
	}
}

func (t Terms) hashes() string {
	return strings.Join(t.describe(func(term Term) string { return term.ID }), " ")
}

func termsFromHashes(hashes string) Terms {
	var terms Terms
	for id := range strings.FieldsSeq(hashes) {
		terms = append(terms, Term{ID: id})
	}
	return terms
}

// committedTerms returns a session's terms, apart from the config's, as a commit has them.
func committedTerms(ctx context.Context, snapshots *git.Snapshots, commit string, s Subject) Terms {
	if snapshots == nil || commit == "" {
		return nil
	}
	raw, err := snapshots.Content(ctx, commit+":"+s.Root.GitPrefix()+s.Section.Path)
	if err != nil {
		return nil
	}
	return termsIn(sessionIn(raw, s))
}

// replanned returns what was weakened since the planning ended or, failing that, since the card was committed.
func replanned(ctx context.Context, s Subject, committed Terms) Terms {
	planned := plannedTerms(ctx, s)
	if planned == nil {
		planned = committed
	}
	if planned == nil {
		return nil
	}
	weakened := planned.Weakened(TermsOf(s.Section.Card, s.Session, record.Config{}))
	weakened.learn(committed)
	return weakened
}

// sessionIn finds the subject's session in another version of its card. A stub agreed to nothing, and counts as none.
func sessionIn(raw []byte, s Subject) (*card.Card, *card.Session) {
	plan, err := card.Parse(s.Section.Slug, raw)
	if err != nil {
		return nil, nil
	}
	session := plan.Find(s.Session.Key(), s.Session.Number)
	if session == nil || len(session.Lacks()) > 0 || s.Section.Find(session.Key(), session.Number) != s.Session {
		return nil, nil
	}
	return plan, session
}

func termsIn(plan *card.Card, session *card.Session) Terms {
	if session == nil {
		return nil
	}
	return TermsOf(plan, session, record.Config{})
}

func plannedFile(slug string) string       { return "planned/" + slug + ".md" }
func plannedBranchFile(slug string) string { return "planned/" + slug + ".branch" }

// Planned keeps a card as the planning left it, so that a later start can tell whether it was reworded.
func Planned(root *store.Root, slug string, content []byte) error {
	if err := root.WritePrivate(plannedBranchFile(slug), []byte(root.Branch())); err != nil {
		return err
	}
	return root.WritePrivate(plannedFile(slug), content)
}

// plannedTerms returns the session's terms on the card that Planned has kept, if there is one.
func plannedTerms(ctx context.Context, s Subject) Terms {
	raw, err := s.Root.ReadPrivate(plannedFile(s.Section.Slug))
	if err != nil {
		return nil
	}
	plan, session := sessionIn(raw, s)
	branch, _ := s.Root.ReadPrivate(plannedBranchFile(s.Section.Slug))
	if session == nil || s.isFromOtherBranch(ctx, session.Key(), string(branch), "") {
		return nil
	}
	return termsIn(plan, session)
}

// ForgetPlans deletes every card that Planned has kept.
func ForgetPlans(root *store.Root) { root.RemovePrivate("planned") }
